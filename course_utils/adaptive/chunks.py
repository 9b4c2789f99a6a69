"""Count the distinct chunks of a text, without making a Python string for each occurrence.

A chunk is a word or a few: we cut only where the tokenizer is sure to end a word, whatever
surrounds the place. So a chunk can be tokenized once, on its own, however often it occurs.
"""

import re
import string
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from tokenizers import AddedToken

from course_utils.adaptive.tokenizers import kind_of, plain_encoder
from course_utils.adaptive.tokenizers.backend import part_name
from course_utils.adaptive.tokenizers.vocabulary import Cuts

Chunks = list[tuple[bytes, int]]  # each with its count
Words = tuple[np.ndarray, np.ndarray, np.ndarray]  # their ids end to end, their lengths and their counts

BREAK, SPACE, MAYBE_SPACE, OTHER, APOSTROPHE, MARK, ALPHANUMERIC = range(7)
KIND_OF_BYTE = bytearray([OTHER] * 256)
for kind, members in {
    MAYBE_SPACE: bytes(range(32)) + b"\xc2\xe1\xe2\xe3",  # the bytes with which any white space begins
    BREAK: b"\n",
    SPACE: b" ",
    MARK: string.punctuation.encode(),
    APOSTROPHE: b"'",  # it may belong to the letters after it, as in 's
    ALPHANUMERIC: (string.ascii_letters + string.digits).encode(),
}.items():
    for byte in members:
        KIND_OF_BYTE[byte] = kind

# FILLER[n] overwrites all but the first n of eight bytes with 0xFF, which UTF-8 never uses.
FILLER = np.array([(1 << 64) - (1 << 8 * n) for n in range(9)], dtype=np.uint64)
LONG = 32  # bytes; chunks beyond this are too rare to be worth an array
SEPARATOR = "\0\n\0"  # no chunk holds a line break, and no token can swallow this one as white space


def _spans(data: bytes, at_marks: bool) -> tuple[np.ndarray, np.ndarray]:
    """Where each chunk starts, and its length. `data` begins and ends with a line break."""
    kinds = np.frombuffer(data.translate(KIND_OF_BYTE), np.uint8)
    before, here, after = kinds[:-2], kinds[1:-1], kinds[2:]
    cut = (before == BREAK) | (here == BREAK) | ((here == SPACE) & (after >= OTHER))
    if at_marks:
        cut |= (before == ALPHANUMERIC) & ((here == MARK) | (here == APOSTROPHE))
        cut |= (before == MARK) & (here == ALPHANUMERIC)
    edges = np.flatnonzero(cut) + 1
    keep = kinds[edges[:-1]] != BREAK
    return edges[:-1][keep], np.diff(edges)[keep]


def count_chunks(text: str, at_marks: bool = True) -> dict[bytes, int]:
    """Cut at line breaks, before a word's space and, with `at_marks`, around punctuation; and count.

    >>> sorted(count_chunks("an oboe, an oboe").items())
    [(b' an', 1), (b' oboe', 2), (b',', 1), (b'an', 1)]
    """
    data = b"\n" + text.encode() + b"\n" * 8
    starts, lengths = _spans(data, at_marks)
    eight_bytes_at = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    counts: dict[bytes, int] = {}
    # Read all chunks eight bytes at a time, as integers. Those that are equal so far share a label.
    for offset in range(0, LONG, 8):
        words = eight_bytes_at[starts + offset] | FILLER[np.minimum(lengths - offset, 8)]
        if offset == 0:
            labels = pd.factorize(words)[0]
        else:
            labels = pd.factorize(labels << 32 | pd.factorize(words)[0])[0]
        ended = lengths <= offset + 8
        totals = np.bincount(labels[ended])
        example = np.empty(len(totals), np.int64)
        example[labels[ended]] = np.flatnonzero(ended)
        example = example[totals > 0]
        chunks = _slices(data, starts[example], lengths[example])
        counts.update(zip(chunks, totals[totals > 0].tolist(), strict=True))
        longer = np.flatnonzero(~ended)
        starts, lengths, labels = starts[longer], lengths[longer], labels[longer]
    counts.update(Counter(_slices(data, starts, lengths)))
    return counts


def _slices(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> list[bytes]:
    return [data[start:end] for start, end in zip(starts.tolist(), (starts + lengths).tolist(), strict=True)]


def can_be_cut(encoder: Any) -> bool:
    """Not if the normalizer can make an added token with a space, such as `in vitro`, out of other text."""
    added = encoder.get_added_tokens_decoder().values()
    has_space = any(token.normalized and re.search(r"\s", token.content) for token in added)
    is_rewritten = part_name(encoder.normalizer) not in ("none", "NFC")
    return kind_of(encoder).cuts(encoder) is not Cuts.UNKNOWN and not (has_space and is_rewritten)


class Splitter:
    """Splits text into chunks, and chunks into words, with the same result as tokenizing each line."""

    def __init__(self, tokenizer: Any) -> None:
        self.encoder = plain_encoder(tokenizer)
        added = self.encoder.get_added_tokens_decoder().values()
        self.added = re.compile(
            "|".join(re.escape(token.content) for token in added) or "(?!)", re.IGNORECASE
        )
        # A chunk that starts at a comma must not be the second half of an added token.
        disguised = self.encoder.normalizer is not None and any(token.normalized for token in added)
        self.at_marks = kind_of(tokenizer).cuts(self.encoder) is Cuts.SPACES_AND_MARKS and not disguised
        self.encoder.add_tokens([AddedToken(SEPARATOR, normalized=False)])
        self.separator_id = self.encoder.token_to_id(SEPARATOR)

    def chunks(self, block: str) -> Chunks:
        whole: list[str] = []
        if self.added.search(
            block
        ):  # a token such as <mask> may span our cuts, so its line stays in one piece
            others: list[str] = []
            for line in block.split("\n"):
                (whole if self.added.search(line) else others).append(line)
            block = "\n".join(others)
        return [*count_chunks(block, self.at_marks).items(), *((line.encode(), 1) for line in whole)]

    def words(self, chunks: list[bytes]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ids of these chunks' words, the length of each word, and the number of words in each chunk."""
        # One long text is quicker than many short ones, and `encode_batch` lets other threads run.
        [encoding] = self.encoder.encode_batch([SEPARATOR.encode().join(chunks).decode()])
        ids, word_ids = np.array(encoding.ids, np.int64), np.array(encoding.word_ids, np.int64)
        real = ids != self.separator_id
        _, starts, lengths = np.unique(word_ids[real], return_index=True, return_counts=True)
        chunk_of_word = np.cumsum(~real)[real][starts]
        return ids[real], lengths, np.bincount(chunk_of_word, minlength=len(chunks))
