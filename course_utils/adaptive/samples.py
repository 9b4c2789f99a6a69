"""Parts of a corpus: short passages to measure or to learn on, and the corpus without the measured ones.

A place in a corpus is a number of characters, with one line break counted after each of `passages`.
"""

import heapq
import random
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from course_utils.data.passages import passages

SHORT = 300  # characters


class Passage(NamedTuple):
    start: int
    text: str


def short_passages(text: str, start: int = 0) -> Iterator[Passage]:
    """Each line that is not blank, with long ones cut between words.

    >>> list(short_passages("one\\n\\ntwo", 10))
    [Passage(start=10, text='one'), Passage(start=15, text='two')]
    """
    for line in re.finditer(r"[^\r\n]+", text):
        place = start + line.start()
        for part in passages([line[0]], SHORT):
            if part.strip():
                yield Passage(place, part)
            place += len(part)


def without(texts: Iterable[str], left_out: Iterable[Passage]) -> Iterator[str]:
    """The corpus, with a line break in the place of each of these passages."""
    spans = sorted(((start, start + len(text)) for start, text in left_out), reverse=True)
    place = 0
    for passage in (passage for text in texts for passage in passages([text])):
        kept, done, end = [], 0, place + len(passage)
        while spans and spans[-1][0] < end:
            first, last = spans[-1]
            kept.append(passage[done : max(first - place, 0)])
            done = max(last - place, 0)
            if last > end:
                break
            spans.pop()
        yield "\n".join([*kept, passage[done:]])
        place = end + 1


def draw(texts: Iterable[str], size: int, seed: int = 0) -> list[str]:
    """About `size` characters, from all over the corpus; or all of it, if it is smaller."""
    chance, total = random.Random(seed), 0
    kept: list[tuple[float, str]] = []
    for part in (part for text in texts for part in passages([text], 5_000)):
        heapq.heappush(kept, (chance.random(), part))
        total += len(part)
        while total - len(kept[0][1]) >= size:
            total -= len(heapq.heappop(kept)[1])
    return [part for _, part in sorted(kept)]
