"""Recognize a known wrong answer by its results on many inputs.

A signature has a short hash of a wrong answer's result on each subtest. So students get no wrong answer's
code, which would nearly be a solution. `course audit --record` writes the files in signatures/.
"""

import functools
import json
import math
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from operator import ne
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from course_utils.checks.failure import Diagnosis
from course_utils.checks.subtests import Outcomes

FOLDER = Path(__file__).with_name("signatures")
PASSED, RAISED = "-", "!"
AND_MORE = "+"  # In a file, this follows the cause of an answer that has a second mistake too.
MAX_SUBTESTS, MAX_ITEMS = 64, 60  # Later subtests, and later items of a result, are not hashed.
MIN_RESULTS = 3  # A match on fewer different wrong results than this could be a coincidence.
MIN_SHARE = 0.3  # A second mistake may change a known mistake's results, but it must leave this share.
RESULTS_PER_DIFFERENCE = 15  # A signature with this many different results matches despite one difference.
Known = Sequence[tuple[str, Sequence[str]]]  # The cause and the signature of each known wrong answer.


def signature_of(outcomes: Outcomes) -> list[str]:
    """Return an answer's signature, with `PASSED` or a hash for each subtest."""
    return [hash_outcome(failure) for failure in list(outcomes.values())[:MAX_SUBTESTS]]


def hash_outcome(failure: Diagnosis | None) -> str:
    """Return `PASSED`, or a hash of a wrong result. The hash of an error starts with `RAISED`."""
    if not failure:
        return PASSED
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
def read_lines(exercise: str) -> list[list[str]]:
    """Read an exercise's file. Each line has a cause, and then a signature."""
    path = FOLDER / f"{exercise}.json"
    return [line.split() for line in json.loads(path.read_bytes()).values()] if path.is_file() else []


def load_signatures(exercise: str) -> Known:
    """Return the cause and the signature of each known wrong answer to an exercise."""
    return [(cause.removesuffix(AND_MORE), hashes) for cause, *hashes in read_lines(exercise)]


def has_two_mistakes(exercise: str, found: Sequence[str]) -> bool:
    """Tell whether this signature belongs only to known answers that have a second mistake."""
    alike = [cause for cause, *hashes in read_lines(exercise) if hashes == list(found)]
    return bool(alike) and all(cause.endswith(AND_MORE) for cause in alike)


def match_exactly(found: Sequence[str], known: Known) -> str:
    """Return the cause of the known mistake that has this signature, or "" if that proves nothing.

    Many programs fail every input with one error, or with one value such as nan. So those match nothing.

    >>> known = [("bits", "a b c -".split()), ("crash", "!a !a !a !a".split())]
    >>> [match_exactly(found.split(), known) for found in ("a b c -", "a b c d", "!a !a !a !a")]
    ['bits', '', '']
    """
    if PASSED not in found and len(_results(found)) < MIN_RESULTS:
        return ""
    # Processors round differently, which can turn a wrong value into another wrong value.
    pattern = _pattern(found)
    candidates = [(cause, mistake) for cause, mistake in known if _pattern(mistake) == pattern]
    for allowed in range(1 + len(_results(found)) // RESULTS_PER_DIFFERENCE):
        if causes := {cause for cause, mistake in candidates if sum(map(ne, mistake, found)) == allowed}:
            return causes.pop() if len(causes) == 1 else ""
    return ""


def _pattern(signature: Sequence[str]) -> list[str]:
    """Keep a signature's passes and errors, and blank out its values."""
    return [outcome if outcome.startswith((PASSED, RAISED)) else "" for outcome in signature]


class PartialMatch(NamedTuple):
    """A known mistake that explains some of an answer's failures."""

    cause: str
    alike: list[int]  # The positions of the subtests that it explains.
    share: float  # The share of the mistake's failures that the answer has too.


def match_in_part(found: Sequence[str], known: Known) -> PartialMatch | None:
    """Return the known mistake that explains most of the failures, unless another explains them as well.

    A mistake is ruled out if the answer passes a subtest that the mistake fails.

    >>> known = [("bits", "a b c d -".split()), ("sign", "a x y z z".split())]
    >>> match_in_part("a b c q r".split(), known), match_in_part("a b c - r".split(), known)
    (PartialMatch(cause='bits', alike=[0, 1, 2], share=0.75), None)
    """
    matches = []
    for cause, mistake in (pair for pair in known if len(pair[1]) == len(found)):
        wrong = [i for i, outcome in enumerate(mistake) if outcome != PASSED]
        alike = [i for i in wrong if mistake[i] == found[i]]
        elsewhere = {found[i] for i, outcome in enumerate(mistake) if outcome == PASSED}
        shared, share = {found[i] for i in alike}, len(alike) / len(wrong)
        if any(found[i] == PASSED for i in wrong):
            continue
        # A mistake at an edge has few results. Then the answer must have them all, and have them only there.
        is_at_an_edge = share == 1 and len(alike) > 1 and len(elsewhere) > 0 and not shared & elsewhere
        if is_at_an_edge or (len(_results(shared)) >= MIN_RESULTS and share >= MIN_SHARE):
            matches.append(PartialMatch(cause, alike, share))
    best = max(matches, key=_strength, default=None)
    rivals = [match for match in matches if best and match.alike == best.alike and match.share == best.share]
    return best if len({match.cause for match in rivals}) == 1 else None


def _strength(match: PartialMatch) -> float:
    return len(match.alike) * match.share


def _results(outcomes: Iterable[str]) -> set[str]:
    return {outcome for outcome in outcomes if outcome != PASSED and not outcome.startswith(RAISED)}
