"""Step 1: count the sequences of tokens with which words begin."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from course_utils.adaptive.counting.chunks import can_split_into_chunks
from course_utils.adaptive.counting.cluster import count_on_cluster
from course_utils.adaptive.counting.fast import count_fast
from course_utils.adaptive.tokenizers import tokenizer_kind
from course_utils.adaptive.tokenizers.backend import AnyTokenizer, Ids, line_batches, plain_encoder
from course_utils.data.corpus import Corpus, Paths
from course_utils.errors import CourseError


def tokenize_words(texts: Iterable[str], tokenizer: AnyTokenizer) -> Iterator[Ids]:
    """Yield the ids of each word. The words are the parts into which the pre-tokenizer splits a line."""
    encoder = plain_encoder(tokenizer)
    for lines in line_batches(texts):
        for line in encoder.encode_batch(lines):
            for _, word in groupby(zip(line.word_ids, line.ids, strict=True), lambda pair: pair[0]):
                yield tuple(i for _, i in word)


def count_simply(texts: Iterable[str], tokenizer: AnyTokenizer, max_len: int = 10) -> Counter[Ids]:
    """Count each prefix of each word. `count_fast` gives the same counts, but not for every tokenizer."""
    counts: Counter[Ids] = Counter()
    for word, times in Counter(word[:max_len] for word in tokenize_words(texts, tokenizer)).items():
        for end in range(1, len(word) + 1):
            counts[word[:end]] += times
    return counts


def count_texts(
    texts: Iterable[str], tokenizer: AnyTokenizer, max_len: int = 10, *, scheduler: str | None = None
) -> Counter[Ids]:
    """Count how many words begin with each sequence of 1 to `max_len` ids.

    If " ob" has id 7 and "oe" has id 9, then [" oboe oboe"] gives {(7,): 2, (7, 9): 2}.
    `scheduler` is the address of a Dask cluster to count on.
    """
    tokenizer_kind(tokenizer)  # This raises an error if the tokenizer is not supported.
    encoder = plain_encoder(tokenizer)
    if max_len < 1:
        raise CourseError(f"max_len must be at least 1, not {max_len}.")
    texts = [texts] if isinstance(texts, str) else texts
    count = count_fast if can_split_into_chunks(encoder) else count_simply
    if scheduler:
        return count_on_cluster(count, texts, encoder, max_len, scheduler)
    return count(texts, encoder, max_len)


def count_corpus(
    paths: Paths,
    tokenizer: AnyTokenizer,
    max_len: int = 10,
    *,
    column: str | None = None,
    scheduler: str | None = None,
) -> Counter[Ids]:
    """Apply `count_texts` to the text of these files and folders."""
    return count_texts(Corpus(paths, column), tokenizer, max_len, scheduler=scheduler)
