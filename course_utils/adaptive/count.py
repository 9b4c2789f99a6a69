"""Step 1: count the sequences of tokens with which words begin."""

import os
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from tokenizers import AddedToken

from course_utils.adaptive.chunks import count_chunks
from course_utils.adaptive.kinds import Ids, plain_encoder, tokenizer_kind
from course_utils.data.corpus import Corpus, Paths
from course_utils.data.passages import batches, blocks_of_lines
from course_utils.errors import CourseError

T = TypeVar("T")
R = TypeVar("R")

BLOCK = 4_000_000  # characters that a thread cuts into chunks at once
MAX_PENDING = 20_000_000  # bytes of distinct chunks that may wait to be tokenized
THREADS = min(4, os.cpu_count() or 1)  # numpy and tokenizers release the GIL; the rest does not
SEPARATOR = "\0\n\0"  # no chunk holds a line break, and no token can swallow this one as white space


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


def count_texts(
    texts: Iterable[str], tokenizer: Any, max_len: int = 10, *, scheduler: str | None = None
) -> Counter[Ids]:
    """How many words begin with each sequence of 1 to `max_len` ids.

    A word is what the pre-tokenizer makes of a line. One " oboe", cut as " ob" and "oe", adds one to the
    count of (" ob",) and one to that of (" ob", "oe"). `scheduler` is the address of a Dask cluster.
    """
    tokenizer_kind(tokenizer)
    if max_len < 1:
        raise CourseError(f"max_len must be at least 1, not {max_len}.")
    texts = [texts] if isinstance(texts, str) else texts
    if scheduler:
        from course_utils.adaptive.cluster import count_on_cluster

        return count_on_cluster(texts, plain_encoder(tokenizer), max_len, scheduler)

    splitter = Splitter(tokenizer)
    counts: dict[Ids, int] = {}
    for chunks in _distinct_chunks(splitter, texts):
        for words in _in_threads(splitter.words, batches(chunks.items(), 100_000, lambda item: len(item[0]))):
            for word, times in words:
                for end in range(1, min(len(word), max_len) + 1):
                    sequence = word[:end]
                    counts[sequence] = counts.get(sequence, 0) + times
    return Counter(counts)


class Splitter:
    """Splits text into chunks, and chunks into words, with the same result as tokenizing each line."""

    def __init__(self, tokenizer: Any) -> None:
        self.encoder = plain_encoder(tokenizer)
        added = self.encoder.get_added_tokens_decoder().values()
        self.added = re.compile(
            "|".join(re.escape(token.content) for token in added) or "(?!)", re.IGNORECASE
        )
        # A chunk that starts at a comma must not be given a space, nor be the second half of an added token.
        disguised = self.encoder.normalizer is not None and any(token.normalized for token in added)
        self.at_marks = not disguised and not getattr(self.encoder.pre_tokenizer, "add_prefix_space", False)
        self.encoder.add_tokens([AddedToken(SEPARATOR, normalized=False)])
        self.separator_id = self.encoder.token_to_id(SEPARATOR)

    def chunks(self, block: str) -> list[tuple[bytes, int]]:
        whole: list[str] = []
        if self.added.search(
            block
        ):  # a token such as <mask> may span our cuts, so its line stays in one piece
            others: list[str] = []
            for line in block.split("\n"):
                (whole if self.added.search(line) else others).append(line)
            block = "\n".join(others)
        return [*count_chunks(block, self.at_marks).items(), *((line.encode(), 1) for line in whole)]

    def words(self, chunks: list[tuple[bytes, int]]) -> list[tuple[Ids, int]]:
        """The words in these chunks, each with its chunk's count. One long call beats many short ones."""
        text = SEPARATOR.encode().join(chunk for chunk, _ in chunks).decode()
        [encoding] = self.encoder.encode_batch([text])
        ids = tuple(encoding.ids)
        edges = np.flatnonzero(np.diff(np.array(encoding.word_ids), prepend=-1, append=-2)).tolist()
        words, chunk = [], 0
        for start, end in pairwise(edges):
            if ids[start] == self.separator_id:
                chunk += 1
            else:
                words.append((ids[start:end], chunks[chunk][1]))
        return words


def _distinct_chunks(splitter: Splitter, texts: Iterable[str]) -> Iterator[dict[bytes, int]]:
    """The chunks' counts: in one table or, if that would grow too large, in several."""
    pending: dict[bytes, int] = {}
    size = 0
    for chunks in _in_threads(splitter.chunks, blocks_of_lines(texts, BLOCK)):
        for chunk, times in chunks:
            if chunk in pending:
                pending[chunk] += times
            else:
                pending[chunk] = times
                size += len(chunk)
        if size > MAX_PENDING:
            yield pending
            pending, size = {}, 0
    yield pending


def _in_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `Executor.map`, but it reads only a few items ahead."""
    running: deque[Future[R]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
