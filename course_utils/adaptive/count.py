"""Step 1: count the sequences of tokens with which words begin."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from course_utils.adaptive.chunks import can_be_cut
from course_utils.adaptive.cluster import count_on_cluster
from course_utils.adaptive.fast_count import count_quickly
from course_utils.adaptive.tokenizers import Ids, plain_encoder, tokenizer_kind
from course_utils.data.corpus import Corpus, Paths
from course_utils.data.passages import blocks_of_lines
from course_utils.errors import CourseError


def words_in(texts: Iterable[str], tokenizer: Any) -> Iterator[Ids]:
    """Each word's ids. A word is what the pre-tokenizer makes of a line."""
    encoder = plain_encoder(tokenizer)
    for block in blocks_of_lines(texts, 500_000):
        for line in encoder.encode_batch(block.split("\n")):
            for _, word in groupby(zip(line.word_ids, line.ids, strict=True), lambda pair: pair[0]):
                yield tuple(i for _, i in word)


def count_plainly(texts: Iterable[str], tokenizer: Any, max_len: int = 10) -> Counter[Ids]:
    """The reference, which works for any tokenizer. `count_quickly` must give the same counts."""
    counts: Counter[Ids] = Counter()
    for word, times in Counter(word[:max_len] for word in words_in(texts, tokenizer)).items():
        for end in range(1, len(word) + 1):
            counts[word[:end]] += times
    return counts


def count_texts(
    texts: Iterable[str], tokenizer: Any, max_len: int = 10, *, scheduler: str | None = None
) -> Counter[Ids]:
    """How many words begin with each sequence of 1 to `max_len` ids.

    One " oboe", cut as " ob" and "oe", adds one to the count of (" ob",) and one to that of (" ob", "oe").
    `scheduler` is the address of a Dask cluster.
    """
    tokenizer_kind(tokenizer)
    encoder = plain_encoder(tokenizer)
    if max_len < 1:
        raise CourseError(f"max_len must be at least 1, not {max_len}.")
    texts = [texts] if isinstance(texts, str) else texts
    count = count_quickly if can_be_cut(encoder) else count_plainly
    if scheduler:
        return count_on_cluster(count, texts, encoder, max_len, scheduler)
    return count(texts, encoder, max_len)


def count_corpus(
    paths: Paths,
    tokenizer: Any,
    max_len: int = 10,
    *,
    column: str | None = None,
    scheduler: str | None = None,
) -> Counter[Ids]:
    """`count_texts`, for files and folders."""
    return count_texts(Corpus(paths, column), tokenizer, max_len, scheduler=scheduler)
