"""What the checks of this assignment share."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from course_utils.checks.failure import Diagnosis
from course_utils.checks.generated import Draw

Ids = tuple[int, ...]

# As text, they sort in another order. Those above 256 are not one object each, as smaller ints are.
TOKENS = (1, 2, 0, 10, 9, 300, 50256)


def often(draw: Draw, aspect: str) -> bool:
    """`draw.maybe`, but three times in four."""
    return draw.maybe(aspect) or draw.maybe(aspect)


def tokens(draw: Draw, number: int) -> list[int]:
    """All different."""
    left = list(TOKENS)
    return [left.pop(draw.integer(0, len(left) - 1)) for _ in range(number)]


def sequences(draw: Draw, number: int) -> list[Ids]:
    """All different, though some begin alike and some are the start of another."""
    made: list[Ids] = []
    for _ in range(number):
        start = draw.one_of([(), *made])[: draw.integer(1, 2)]
        ids = (*start, *(draw.one_of(TOKENS) for _ in range(1 if start else draw.one_of([2, 2, 3, 1]))))
        while ids in made:
            ids = (*ids[:-1], ids[-1] + 1)
        made.append(ids)
    return made


@contextmanager
def telling_errors(causes: Mapping[str, str]) -> Iterator[None]:
    """An error that matches a cause's pattern proves that cause, in this case of this exercise."""
    try:
        yield
    except Diagnosis as failure:
        error = failure.__cause__
        for cause, pattern in causes.items():
            if error and failure.trial and re.search(pattern, f"{type(error).__name__}: {error}"):
                told = failure.trial.fault(cause, **failure.rows)
                told.seen = cause  # So that its signature is not that of every other error.
                raise told from error
        raise
