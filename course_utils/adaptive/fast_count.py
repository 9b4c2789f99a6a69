"""The counts of `count.count_plainly`, found by tokenizing each distinct word once."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from course_utils.adaptive.chunks import Chunks, Splitter, Words
from course_utils.adaptive.tokenizers import Ids
from course_utils.data.passages import batches, blocks_of_lines

BLOCK = 4_000_000  # characters that a thread cuts into chunks at once
BATCH = 50_000  # bytes of chunks that a thread tokenizes at once
MAX_TABLE = 10_000_000  # bytes of distinct chunks to remember; past that, we add them up and start afresh
THREADS = min(4, os.cpu_count() or 1)  # numpy and tokenizers release the GIL; the rest does not


def count_quickly(texts: Iterable[str], tokenizer: Any, max_len: int = 10) -> Counter[Ids]:
    """For a tokenizer whose text `can_be_cut`."""
    splitter = Splitter(tokenizer)
    counts: Counter[Ids] = Counter()
    with ThreadPoolExecutor(THREADS) as pool:
        blocks = _map_lazily(pool, splitter.chunks, blocks_of_lines(texts, BLOCK))
        while words := _next_words(pool, splitter, blocks):
            counts.update(_count_beginnings(*words, max_len))
    return counts


def _next_words(pool: Executor, splitter: Splitter, blocks: Iterator[Chunks]) -> Words | None:
    """Tokenize each chunk when it is first seen, until the blocks end or the table of chunks is full."""
    seen: dict[bytes, int] = {}
    jobs, size = [], 0
    for chunks in blocks:
        fresh = []
        for chunk, times in chunks:
            if chunk in seen:
                seen[chunk] += times
            else:
                seen[chunk] = times
                fresh.append(chunk)
        jobs += [pool.submit(splitter.words, batch) for batch in batches(fresh, BATCH, len)]
        size += sum(map(len, fresh))
        if size > MAX_TABLE:
            break
    if not seen:
        return None
    ids, lengths, words_a_chunk = map(np.concatenate, zip(*(job.result() for job in jobs), strict=True))
    return ids, lengths, np.repeat(list(seen.values()), words_a_chunk)


def _count_beginnings(
    ids: np.ndarray, lengths: np.ndarray, times: np.ndarray, max_len: int
) -> dict[Ids, int]:
    counts: dict[Ids, int] = {}
    starts, labels = np.cumsum(lengths) - lengths, np.zeros_like(lengths)
    for length in range(1, min(max_len, lengths.max(initial=0)) + 1):
        reach = lengths >= length
        starts, lengths, times = starts[reach], lengths[reach], times[reach]
        labels, distinct = pd.factorize(labels[reach] << 32 | ids[starts + length - 1])  # equal so far
        example = np.empty(len(distinct), np.int64)
        example[labels] = starts
        sequences = zip(*(ids[example + i].tolist() for i in range(length)), strict=True)
        counts.update(zip(sequences, np.bincount(labels, times).astype(np.int64).tolist(), strict=True))
    return counts


def _map_lazily(pool: Executor, function: Callable[[str], Chunks], blocks: Iterable[str]) -> Iterator[Chunks]:
    """Like `pool.map`, but it reads only a few blocks ahead."""
    running: deque[Future[Chunks]] = deque()
    for block in blocks:
        running.append(pool.submit(function, block))
        if len(running) >= THREADS:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
