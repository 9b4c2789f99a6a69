"""Recognize a known wrong answer by its results on many inputs.

A signature has a short hash of a wrong answer's result on each subtest. So students get no wrong answer's
code, which would nearly be a solution. `course audit --record` writes the files in signatures/.
"""

import functools
import json
import math
import re
import zlib
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from torch import Tensor

from course_utils.checks.failure import Diagnosis
from course_utils.checks.subtests import Outcomes

FOLDER = Path(__file__).with_name("signatures")
PASSED, RAISED = "-", "!"
MAX_SUBTESTS, MAX_ITEMS = 64, 60  # Later subtests, and later items of a result, are not hashed.
MIN_ALIKE, MIN_SHARE = 3, 0.8  # A partial match needs this many equal wrong results, and this share of them.


def signature_of(outcomes: Outcomes) -> list[str]:
    """Return an answer's signature, with `PASSED` or a hash for each subtest."""
    failures = list(outcomes.values())[:MAX_SUBTESTS]
    return [_hash_failure(failure) if failure else PASSED for failure in failures]


def _hash_failure(failure: Diagnosis) -> str:
    digest = f"{zlib.crc32(repr(_normalize(failure.evidence)).encode()) % 16**4:04x}"
    return RAISED + digest if failure.__cause__ else digest


def _normalize(value: Any, depth: int = 6) -> Any:
    """Drop what may differ between two versions of one mistake, such as last digits or the kind of dict."""
    if isinstance(value, Tensor):
        return [tuple(value.shape), _normalize(value.detach().flatten()[:MAX_ITEMS].tolist())]
    if isinstance(value, Integral | str | bytes):
        return int(value) if isinstance(value, Integral) else value[:MAX_ITEMS]
    if isinstance(value, Real):
        rounded = float(f"{round(float(value), 3):.3g}") if math.isfinite(value) else float(value)
        return int(rounded) if rounded.is_integer() else rounded
    if isinstance(value, Mapping) and depth:
        return sorted(repr(_normalize(item, depth - 1)) for item in value.items())
    if isinstance(value, list | tuple) and depth:
        return [len(value), *(_normalize(item, depth - 1) for item in value[:MAX_ITEMS])]
    if isinstance(value, BaseException):
        # The words of a message change between versions. The sizes that torch reports in it do not.
        has_sizes = isinstance(value, RuntimeError | LookupError)
        return [type(value).__name__, re.findall(r"\d+", str(value)[:300]) if has_sizes else []]
    return value is None


@functools.cache
def load_signatures(exercise: str) -> list[tuple[str, list[str]]]:
    """Read the cause and the signature of each known wrong answer to an exercise."""
    path = FOLDER / f"{exercise}.json"
    lines = json.loads(path.read_bytes()).values() if path.is_file() else []
    return [(cause, hashes) for cause, *hashes in map(str.split, lines)]


def match_signature(found: Sequence[str], known: Sequence[tuple[str, Sequence[str]]]) -> str:
    """Return the cause whose signature fits best, or "" if none fits or several fit equally well.

    >>> known = [("bits", "a b c -".split()), ("sign", "a x y z".split())]
    >>> [match_signature(found.split(), known) for found in ("a b c -", "a b c d", "a b - -", "a q r s")]
    ['bits', 'bits', '', '']
    """
    fits = [(_distance(found, mistake), cause) for cause, mistake in known if _fits(mistake, found)]
    best = {cause for distance, cause in fits if distance == min(fits)[0]}
    return best.pop() if len(best) == 1 else ""


def _fits(mistake: Sequence[str], found: Sequence[str]) -> bool:
    """Tell whether the answer shares its first failure with a known mistake, and most of that one's others.

    The answer may have more faults. An exception says little, so exceptions suffice only in an exact match.
    """
    first = next((i for i, outcome in enumerate(found) if outcome != PASSED), None)
    if len(mistake) != len(found) or first is None or mistake[first] != found[first]:
        return False
    wrong = [(a, b) for a, b in zip(mistake, found, strict=True) if a != PASSED]
    alike = [a for a, b in wrong if a == b]
    values_alike = sum(not outcome.startswith(RAISED) for outcome in alike)
    is_exact = not _distance(found, mistake)
    return is_exact or (values_alike >= MIN_ALIKE and len(alike) >= MIN_SHARE * len(wrong))


def _distance(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(a != b for a, b in zip(one, other, strict=True))
