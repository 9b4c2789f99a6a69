"""Cutting long texts and joining short ones, into parts of a size that is safe to hold and to tokenize."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

MAX_PASSAGE = 1 << 20  # characters
# A passage ends at a line break, or else before a space or a punctuation mark. No token crosses these.
ENDINGS = [re.compile(rf"(?s).*{end}") for end in (r"\n", r"\w(?= \w)", r"[^\W_](?=[,.;:、。，])")]


def split_into_passages(blocks: Iterable[str], size: int = MAX_PASSAGE) -> Iterator[str]:
    """Join the blocks of one text, and cut it between words into parts of at most `size` characters.

    >>> list(split_into_passages(["an ob", "oe plays"], size=9))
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


def split_each(texts: Iterable[str], size: int = MAX_PASSAGE) -> Iterator[str]:
    """Split each text into passages, without joining one text to the next."""
    return (passage for text in texts for passage in split_into_passages([text], size))


def batch_by_size(items: Iterable[T], size: int, length: Callable[[T], int]) -> Iterator[list[T]]:
    """Group consecutive items into lists. A list is full once its items' lengths add up to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += length(item)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def join_into_blocks(texts: Iterable[str], size: int) -> Iterator[str]:
    """Join or cut texts into blocks of about `size` characters, with a line feed between two texts."""
    for batch in batch_by_size(split_each(texts), size, len):
        yield "\n".join(batch).replace("\r", "\n")
