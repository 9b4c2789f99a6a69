"""Known mistakes, recognized by their results on many inputs.

A signature holds a short hash of what one known wrong answer gave at each step of the check. So the checks
know a mistake's results without holding its code, which would be all but a solution. `course audit --record`
writes the files.
"""

import functools
import json
import math
import zlib
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from torch import Tensor

from course_utils.checks.failure import Diagnosis
from course_utils.checks.register import Survey

FOLDER = Path(__file__).with_name("signatures")
PASSED, RAISED, STEPS = "-", "!", 64
MIN_ALIKE, MIN_SHARE = 3, 0.8
MAX_ITEMS = 60


def signature(found: Survey) -> list[str]:
    return [_outcome(failure) if failure else PASSED for failure in list(found.values())[:STEPS]]


def _outcome(failure: Diagnosis) -> str:
    given = [failure.trial.given, list(failure.trial.given_by_name.values())] if failure.trial else []
    digest = f"{zlib.crc32(repr(_sketch([given, failure.seen])).encode()) % 16**4:04x}"
    return RAISED + digest if failure.__cause__ else digest


def _sketch(value: Any, depth: int = 6) -> Any:
    """What two ways of making one mistake have in common: not the last digits, nor the kind of dict."""
    if isinstance(value, Tensor):
        return [tuple(value.shape), _sketch(value.detach().flatten()[:MAX_ITEMS].tolist())]
    if isinstance(value, Integral | str | bytes):
        return int(value) if isinstance(value, Integral) else value[:MAX_ITEMS]
    if isinstance(value, Real):
        rounded = float(f"{round(float(value), 3):.3g}") if math.isfinite(value) else float(value)
        return int(rounded) if rounded.is_integer() else rounded
    if isinstance(value, Mapping) and depth:
        return sorted(repr(_sketch(item, depth - 1)) for item in value.items())
    if isinstance(value, list | tuple) and depth:
        return [len(value), *(_sketch(item, depth - 1) for item in value[:MAX_ITEMS])]
    return "error" if isinstance(value, BaseException) else value is None


@functools.cache
def recorded(exercise: str) -> list[tuple[str, list[str]]]:
    """Each known mistake's cause and signature."""
    path = FOLDER / f"{exercise}.json"
    lines = json.loads(path.read_bytes()).values() if path.is_file() else []
    return [(cause, outcomes) for cause, *outcomes in map(str.split, lines)]


def known_mistake(found: Sequence[str], known: Sequence[tuple[str, Sequence[str]]]) -> str:
    """The one cause whose signature fits best, or "" if none fits or several fit as well.

    >>> known = [("bits", "a b c -".split()), ("sign", "a x y z".split())]
    >>> [known_mistake(found.split(), known) for found in ("a b c -", "a b c d", "a b - -", "a q r s")]
    ['bits', 'bits', '', '']
    """
    fits = [(_unlike(found, theirs), cause) for cause, theirs in known if _explains(theirs, found)]
    best = {cause for unlike, cause in fits if unlike == min(fits)[0]}
    return best.pop() if len(best) == 1 else ""


def _explains(theirs: Sequence[str], found: Sequence[str]) -> bool:
    """It gives the failure that is shown, and nearly all else. The answer may have other faults as well.

    That an error was raised says little, so errors count only where the two fail on just the same steps.
    """
    first = next((i for i, outcome in enumerate(found) if outcome != PASSED), None)
    if len(theirs) != len(found) or first is None or theirs[first] != found[first]:
        return False
    wrong = [(a, b) for a, b in zip(theirs, found, strict=True) if a != PASSED]
    alike = [a for a, b in wrong if a == b]
    values_alike = sum(not outcome.startswith(RAISED) for outcome in alike)
    return not _unlike(found, theirs) or (values_alike >= MIN_ALIKE and len(alike) >= MIN_SHARE * len(wrong))


def _unlike(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(a != b for a, b in zip(one, other, strict=True))
