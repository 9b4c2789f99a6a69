"""Compute the same counts as `count.count_simply`, but tokenize each distinct chunk (a word or two) once."""

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pandas as pd

from course_utils.adaptive.counting.chunks import ChunkCounts, ChunkSplitter
from course_utils.adaptive.tokenizers.backend import AnyTokenizer, Ids
from course_utils.data.passages import batch_by_size, join_into_blocks

BLOCK_CHARACTERS = 4_000_000  # A thread splits this much text into chunks at once.
BATCH_BYTES = 50_000  # A thread tokenizes this many bytes of chunks at once.
MAX_TABLE_BYTES = 10_000_000  # When the distinct chunks take more, we add up their counts and forget them.
THREADS = min(4, os.cpu_count() or 1)  # Only numpy and tokenizers release the GIL, so more would not help.

Words = tuple[np.ndarray, np.ndarray, np.ndarray]  # all their ids in one array, their lengths, their counts


def count_fast(texts: Iterable[str], tokenizer: AnyTokenizer, max_len: int = 10) -> Counter[Ids]:
    """Count each prefix of each word. The tokenizer must pass `can_split_into_chunks`."""
    splitter = ChunkSplitter(tokenizer)
    counts: Counter[Ids] = Counter()
    with ThreadPoolExecutor(THREADS) as pool:
        blocks = _split_blocks(pool, splitter, texts)
        while words := _tokenize_blocks(pool, splitter, blocks):
            counts.update(_count_prefixes(words, max_len))
    return counts


def _split_blocks(pool: Executor, splitter: ChunkSplitter, texts: Iterable[str]) -> Iterator[ChunkCounts]:
    """Yield the chunks of each block of text. Unlike `pool.map`, read only a few blocks ahead."""
    running: deque[Future[ChunkCounts]] = deque()
    for block in join_into_blocks(texts, BLOCK_CHARACTERS):
        running.append(pool.submit(splitter.split, block))
        if len(running) >= THREADS:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _tokenize_blocks(pool: Executor, splitter: ChunkSplitter, blocks: Iterator[ChunkCounts]) -> Words | None:
    """Tokenize each chunk when it is first seen, until the blocks end or the table of chunks is full."""
    seen: dict[bytes, int] = {}
    jobs, size = [], 0
    for chunks in blocks:
        unseen = []
        for chunk, times in chunks:
            if chunk in seen:
                seen[chunk] += times
            else:
                seen[chunk] = times
                unseen.append(chunk)
        jobs += [pool.submit(splitter.tokenize, batch) for batch in batch_by_size(unseen, BATCH_BYTES, len)]
        size += sum(map(len, unseen))
        if size > MAX_TABLE_BYTES:
            break
    if not seen:
        return None
    ids, lengths, words_per_chunk = map(np.concatenate, zip(*(job.result() for job in jobs), strict=True))
    return ids, lengths, np.repeat(list(seen.values()), words_per_chunk)


def _count_prefixes(words: Words, max_len: int) -> dict[Ids, int]:
    """Count the prefixes of all words, one length at a time. Words with the same prefix share a label."""
    ids, lengths, times = words
    counts: dict[Ids, int] = {}
    starts, labels = np.cumsum(lengths) - lengths, np.zeros_like(lengths)
    for length in range(1, min(max_len, lengths.max(initial=0)) + 1):
        long_enough = lengths >= length
        starts, lengths, times = starts[long_enough], lengths[long_enough], times[long_enough]
        labels, distinct = pd.factorize(labels[long_enough] << 32 | ids[starts + length - 1])
        example = np.empty(len(distinct), np.int64)  # the start of one word for each label
        example[labels] = starts
        sequences = zip(*(ids[example + i].tolist() for i in range(length)), strict=True)
        counts.update(zip(sequences, np.bincount(labels, times).astype(np.int64).tolist(), strict=True))
    return counts
