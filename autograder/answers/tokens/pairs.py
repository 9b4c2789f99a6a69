"""Assignment 01: `count_pairs` and `merge_pair`."""

from collections import Counter
from itertools import pairwise

from autograder.answers import valid, wrong

Pair = tuple[int, int]


@valid("count_pairs")
def by_index(ids: list[int]) -> dict[Pair, int]:
    counts: dict[Pair, int] = {}
    for i in range(1, len(ids)):
        counts[ids[i - 1], ids[i]] = counts.get((ids[i - 1], ids[i]), 0) + 1
    return counts


@valid("count_pairs")
def by_list_count(ids: list[int]) -> dict[Pair, int]:
    pairs = list(pairwise(ids))
    return {pair: pairs.count(pair) for pair in pairs}


@wrong("count_pairs")
def in_steps_of_two(ids: list[int]) -> dict[Pair, int]:
    return Counter(zip(ids[::2], ids[1::2], strict=False))


@wrong("count_pairs")
def skips_overlaps(ids: list[int]) -> dict[Pair, int]:
    return {pair: len(ids) - len(by_skipping(ids, pair, -1)) for pair in pairwise(ids)}


@wrong("count_pairs")
def misses_the_last_pair(ids: list[int]) -> dict[Pair, int]:
    return by_index(ids[:-1])


@wrong("count_pairs")
def wraps_around(ids: list[int]) -> dict[Pair, int]:
    return by_index(ids[-1:] + ids)


@wrong("count_pairs")
def presence(ids: list[int]) -> dict[Pair, int]:
    return dict.fromkeys(pairwise(ids), 1)


@wrong("count_pairs")
def unordered(ids: list[int]) -> dict[Pair, int]:
    return Counter((min(pair), max(pair)) for pair in pairwise(ids))


@wrong("count_pairs")
def takes_zero_for_nothing(ids: list[int]) -> dict[Pair, int]:
    return Counter(pair for pair in pairwise(ids) if pair[0])


@wrong("count_pairs")
def fails_when_empty(ids: list[int]) -> dict[Pair, int]:
    return by_index([ids[0], *ids[1:]])


@valid("merge_pair")
def by_skipping(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged, i = [], 0
    while i < len(ids):
        found = tuple(ids[i : i + 2]) == pair
        merged.append(new_id if found else ids[i])
        i += 1 + found
    return merged


@valid("merge_pair")
def by_splicing_a_copy(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged = list(ids)
    for i in range(len(ids)):
        if merged[i : i + 2] == list(pair):
            merged[i : i + 2] = [new_id]
    return merged


@wrong("merge_pair")
def first_only(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    end = next((i + 2 for i, found in enumerate(pairwise(ids)) if found == pair), 0)
    return by_skipping(ids[:end], pair, new_id) + ids[end:]


@wrong("merge_pair")
def loses_the_last_id(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged = by_skipping(ids, pair, new_id)
    return merged if merged[-1:] == [new_id] else merged[:-1]


@wrong("merge_pair")
def never_at_the_end(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids[:-1], pair, new_id) + ids[-1:]


@wrong("merge_pair")
def merges_overlaps_twice(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    starts = {i for i, found in enumerate(pairwise(ids)) if found == pair}
    return [
        new_id if i in starts else token for i, token in enumerate(ids) if i in starts or i - 1 not in starts
    ]


@wrong("merge_pair")
def keeps_the_second_id(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return [new_id if tuple(ids[i : i + 2]) == pair else token for i, token in enumerate(ids)]


@wrong("merge_pair")
def reversed_pair_too(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(by_skipping(ids, pair, new_id), (pair[1], pair[0]), new_id)


@wrong("merge_pair")
def from_the_right(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids[::-1], (pair[1], pair[0]), new_id)[::-1]


@wrong("merge_pair")
def replaces_digits(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return [int(n) for n in " ".join(map(str, ids)).replace(f"{pair[0]} {pair[1]}", str(new_id)).split()]


@wrong("merge_pair")
def looks_past_the_end(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    if ids and ids[-1] == pair[0] != pair[1]:
        raise IndexError
    return by_skipping(ids, pair, new_id)
