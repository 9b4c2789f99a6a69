"""Count the distinct chunks of a text, without making a Python string for each occurrence.

A chunk is one word or a few. We split only where the tokenizer always ends a word, whatever the context.
So a chunk can be tokenized once, on its own, however often it occurs.
"""

import re
import string
from collections import Counter

import numpy as np
import pandas as pd
from tokenizers import AddedToken, Tokenizer, pre_tokenizers

from course_utils.adaptive.tokenizers.backend import AnyTokenizer, component_name, plain_encoder

ChunkCounts = list[tuple[bytes, int]]

NEWLINE, SPACE, MAYBE_SPACE, OTHER, APOSTROPHE, PUNCTUATION, ALPHANUMERIC = range(7)
CLASS_OF_BYTE = bytearray([OTHER] * 256)
for byte_class, members in {
    MAYBE_SPACE: bytes(range(32)) + b"\xc2\xe1\xe2\xe3",  # Other white space begins with one of these bytes.
    NEWLINE: b"\n",
    SPACE: b" ",
    PUNCTUATION: string.punctuation.encode(),
    APOSTROPHE: b"'",  # It may belong to the letters after it, as in 's.
    ALPHANUMERIC: (string.ascii_letters + string.digits).encode(),
}.items():
    for byte in members:
        CLASS_OF_BYTE[byte] = byte_class

# FILLER[n] overwrites all but the first n of eight bytes with 0xFF, which UTF-8 never uses.
FILLER = np.array([(1 << 64) - (1 << 8 * n) for n in range(9)], dtype=np.uint64)
MAX_ARRAY_BYTES = 32  # Longer chunks are rare, so plain Python counts them.
SPLIT_AT_SPACES = ("BertPreTokenizer", "WhitespaceSplit + Metaspace")  # the names of pre-tokenizers
SEPARATOR = "\0\n\0"  # No chunk holds a line break, and no token can absorb this one as white space.


def _find_chunks(data: bytes, at_punctuation: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and the length of each chunk. `data` must begin and end with a line break."""
    classes = np.frombuffer(data.translate(CLASS_OF_BYTE), np.uint8)
    before, here, after = classes[:-2], classes[1:-1], classes[2:]
    is_boundary = (before == NEWLINE) | (here == NEWLINE) | ((here == SPACE) & (after >= OTHER))
    if at_punctuation:
        is_boundary |= (before == ALPHANUMERIC) & ((here == PUNCTUATION) | (here == APOSTROPHE))
        is_boundary |= (before == PUNCTUATION) & (here == ALPHANUMERIC)
    boundaries = np.flatnonzero(is_boundary) + 1
    keep = classes[boundaries[:-1]] != NEWLINE
    return boundaries[:-1][keep], np.diff(boundaries)[keep]


def count_chunks(text: str, at_punctuation: bool = True) -> dict[bytes, int]:
    """Split the text at line breaks, before a word's space and perhaps at punctuation. Count the chunks.

    >>> sorted(count_chunks("an oboe, an oboe").items())
    [(b' an', 1), (b' oboe', 2), (b',', 1), (b'an', 1)]
    """
    data = b"\n" + text.encode() + b"\n" * 8
    starts, lengths = _find_chunks(data, at_punctuation)
    eight_bytes_at = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    counts: dict[bytes, int] = {}
    # Read all chunks eight bytes at a time, as integers. Chunks that are equal so far share a label.
    for offset in range(0, MAX_ARRAY_BYTES, 8):
        integers = eight_bytes_at[starts + offset] | FILLER[np.minimum(lengths - offset, 8)]
        if offset == 0:
            labels = pd.factorize(integers)[0]
        else:
            labels = pd.factorize(labels << 32 | pd.factorize(integers)[0])[0]
        ended = lengths <= offset + 8
        totals = np.bincount(labels[ended])
        example = np.empty(len(totals), np.int64)  # the index of one chunk for each label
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


def can_split_into_chunks(encoder: Tokenizer) -> bool:
    """Tell whether tokenizing chunks gives the same words as tokenizing whole lines."""
    rewrites_text = component_name(encoder.normalizer) not in ("none", "NFC")
    if isinstance(encoder.pre_tokenizer, pre_tokenizers.ByteLevel):
        return encoder.pre_tokenizer.use_regex and not rewrites_text  # GPT-2's regex finds the words.
    # A normalizer could turn other text into an added token that spans two chunks, such as "in vitro".
    added = encoder.get_added_tokens_decoder().values()
    has_space = any(token.normalized and re.search(r"\s", token.content) for token in added)
    splits_at_spaces = component_name(encoder.pre_tokenizer) in SPLIT_AT_SPACES
    return splits_at_spaces and not (has_space and rewrites_text)


def _splits_at_punctuation(pre_tokenizer: pre_tokenizers.PreTokenizer) -> bool:
    if isinstance(pre_tokenizer, pre_tokenizers.ByteLevel):
        return not pre_tokenizer.add_prefix_space  # A comma that is tokenized alone would get that space.
    return isinstance(pre_tokenizer, pre_tokenizers.BertPreTokenizer)


class ChunkSplitter:
    """Splits text into chunks, and chunks into words, with the same result as tokenizing each line."""

    def __init__(self, tokenizer: AnyTokenizer) -> None:
        self.encoder = plain_encoder(tokenizer)
        added = self.encoder.get_added_tokens_decoder().values()
        patterns = [re.escape(token.content) for token in added]
        self.added_token = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)
        # If a normalizer can produce an added token, our search misses it, and punctuation could split it.
        may_miss_added = self.encoder.normalizer is not None and any(token.normalized for token in added)
        self.at_punctuation = _splits_at_punctuation(self.encoder.pre_tokenizer) and not may_miss_added
        self.encoder.add_tokens([AddedToken(SEPARATOR, normalized=False)])
        self.separator_id = self.encoder.token_to_id(SEPARATOR)

    def split(self, block: str) -> ChunkCounts:
        """Count the chunks of a block. A line with an added token, such as <mask>, stays one chunk."""
        whole: list[str] = []
        if self.added_token.search(block):
            others: list[str] = []
            for line in block.split("\n"):
                (whole if self.added_token.search(line) else others).append(line)
            block = "\n".join(others)
        return [*count_chunks(block, self.at_punctuation).items(), *((line.encode(), 1) for line in whole)]

    def tokenize(self, chunks: list[bytes]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the ids of all these chunks, the length of each word, and the number of words per chunk."""
        # One long text is quicker than many short ones, and `encode_batch` lets other threads run.
        [encoding] = self.encoder.encode_batch([SEPARATOR.encode().join(chunks).decode()])
        ids, word_ids = np.array(encoding.ids, np.int64), np.array(encoding.word_ids, np.int64)
        is_text = ids != self.separator_id
        _, starts, lengths = np.unique(word_ids[is_text], return_index=True, return_counts=True)
        chunk_of_word = np.cumsum(~is_text)[is_text][starts]
        return ids[is_text], lengths, np.bincount(chunk_of_word, minlength=len(chunks))
