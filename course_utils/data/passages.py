"""Text of any length, in parts of a size that is safe to hold and to tokenize."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

PASSAGE = 1 << 20  # characters

# Where to end a passage, best first. A tokenizer ends a word at each of these anyway.
ENDINGS = [re.compile(rf"(?s).*{end}") for end in (r"\n", r"\w(?= \w)", r"[^\W_](?=[,.;:、。，])")]


def passages(blocks: Iterable[str], size: int = PASSAGE) -> Iterator[str]:
    """One text, which arrives in arbitrary blocks, cut again between words into parts of at most `size`.

    >>> list(passages(["an ob", "oe plays"], size=9))
    ['an oboe', ' plays']
    """
    text = ""
    for block in blocks:
        text += block
        start = 0
        while len(text) - start > size:
            matches = (ending.match(text, start, start + size) for ending in ENDINGS)
            end = next((match.end() for match in matches if match), start + size)
            yield text[start:end]
            start = end
        text = text[start:]
    if text:
        yield text


def batches(items: Iterable[T], size: int, length: Callable[[T], int]) -> Iterator[list[T]]:
    """Consecutive items, in lists that close once their lengths add up to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += length(item)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def blocks_of_lines(texts: Iterable[str], size: int) -> Iterator[str]:
    """Many texts, long or short, as blocks of about `size` characters whose lines end in line feeds."""
    parts = (part for text in texts for part in passages([text]))
    for batch in batches(parts, size, len):
        yield "\n".join(batch).replace("\r", "\n")
