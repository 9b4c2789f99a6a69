"""Sample a corpus, and split text into short passages to train or to measure on."""

import heapq
import random
import re
from collections.abc import Iterable

from course_utils.data.passages import split_each

PASSAGE_CHARACTERS = 300


def short_passages(text: str) -> list[str]:
    r"""List the lines that are not blank, and split the long ones between words.

    >>> short_passages("one\r\n\ntwo")
    ['one', 'two']
    """
    lines = re.findall(r"[^\r\n]+", text)
    return [passage for passage in split_each(lines, PASSAGE_CHARACTERS) if passage.strip()]


def shuffled_passages(text: str) -> list[str]:
    """List the text's short passages, in a fixed random order."""
    shuffled = short_passages(text)
    random.Random(0).shuffle(shuffled)
    return shuffled


def sample_text(texts: Iterable[str], size: int, seed: int = 0) -> list[str]:
    """Draw about `size` characters from all over the corpus, in one pass. A smaller corpus is kept whole."""
    generator, total = random.Random(seed), 0
    heap: list[tuple[float, str]] = []
    for part in split_each(texts, 5_000):
        heapq.heappush(heap, (generator.random(), part))
        total += len(part)
        while total - len(heap[0][1]) >= size:
            total -= len(heapq.heappop(heap)[1])
    return [part for _, part in sorted(heap)]
