"""Assignment 01: `count_pairs`."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations, pairwise, product
from typing import Any

from autograder.answers import valid, wrong
from autograder.answers.tokens.merge_pair import Pair, by_skipping
from autograder.answers.variants import variants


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


@wrong("count_pairs", "steps-of-two")
def in_steps_of_two(ids: list[int]) -> dict[Pair, int]:
    return Counter(zip(ids[::2], ids[1::2], strict=False))


@wrong("count_pairs", "no-overlaps")
def skips_overlaps(ids: list[int]) -> dict[Pair, int]:
    return {pair: len(ids) - len(by_skipping(ids, pair, -1)) for pair in pairwise(ids)}


@wrong("count_pairs", "misses-last")
def misses_the_last_pair(ids: list[int]) -> dict[Pair, int]:
    return by_index(ids[:-1])


@wrong("count_pairs", "wraps-around")
def wraps_around(ids: list[int]) -> dict[Pair, int]:
    return by_index(ids[-1:] + ids)


@wrong("count_pairs", "always-one")
def presence(ids: list[int]) -> dict[Pair, int]:
    return dict.fromkeys(pairwise(ids), 1)


@wrong("count_pairs", "unordered")
def unordered(ids: list[int]) -> dict[Pair, int]:
    return Counter((min(pair), max(pair)) for pair in pairwise(ids))


@wrong("count_pairs", "leaves-out")
def takes_zero_for_nothing(ids: list[int]) -> dict[Pair, int]:
    return Counter(pair for pair in pairwise(ids) if pair[0])


@wrong("count_pairs", "tokenizing.empty-input")
def fails_when_empty(ids: list[int]) -> dict[Pair, int]:
    return by_index([ids[0], *ids[1:]])


def tally(
    ids: list[int],
    pairs: Callable[[list[int]], Iterable[Any]] = pairwise,
    count: Callable[[int], int] = int,
    result: Callable[[dict[Any, int]], Any] = dict,
) -> Any:
    return result({pair: count(times) for pair, times in Counter(pairs(ids)).items()})


mistake = variants("count_pairs", tally)
mistake("starts_at_zero", "one-too-few", count=lambda times: times - 1)
mistake("starts_at_two", "too-high", count=lambda times: times + 1)
mistake("never_adds", "always-zero", count=lambda times: 0)
mistake("counts_twice", "too-high", count=lambda times: 2 * times)
mistake("nothing_stored", "nothing-counted", pairs=lambda ids: [])
mistake("misses_the_first_pair", "misses-first", pairs=lambda ids: pairwise(ids[1:]))
mistake("first_pair_only", "one-pair", pairs=lambda ids: pairwise(ids[:2]))
mistake("last_pair_only", "one-pair", pairs=lambda ids: pairwise(ids[-2:]))
mistake("later_id_first", "reversed", pairs=lambda ids: pairwise(ids[::-1]))
mistake("both_orders", "unordered", pairs=lambda ids: [*pairwise(ids), *pairwise(ids[::-1])])
mistake("every_later_id", "not-adjacent", pairs=lambda ids: combinations(ids, 2))
mistake("every_id_with_every_id", "not-adjacent", pairs=lambda ids: product(ids, ids))
mistake("one_id_between", "not-adjacent", pairs=lambda ids: zip(ids, ids[2:], strict=False))
mistake("each_id_with_itself", "not-adjacent", pairs=lambda ids: zip(ids, ids, strict=True))
mistake("each_but_the_last_with_itself", "not-adjacent", pairs=lambda ids: [(i, i) for i in ids[:-1]])
mistake("each_id_with_one_more", "not-adjacent", pairs=lambda ids: [(i, i + 1) for i in ids[:-1]])
mistake("first_id_never_moves", "not-adjacent", pairs=lambda ids: [(ids[0], i) for i in ids[1:]])
mistake("positions", "not-adjacent", pairs=lambda ids: pairwise(range(len(ids))))
mistake("by_index_of", "not-adjacent", pairs=lambda ids: [(i, ids[ids.index(i) + 1]) for i in ids[:-1]])
mistake("unequal_ids_only", "leaves-out", pairs=lambda ids: [(a, b) for a, b in pairwise(ids) if a != b])
mistake("equal_ids_only", "leaves-out", pairs=lambda ids: [(a, b) for a, b in pairwise(ids) if a == b])
mistake("single_ids", "not-pairs", pairs=list)
mistake("sorts_first", "not-adjacent", pairs=lambda ids: pairwise(sorted(ids)))
mistake("starts_with_none", "not-adjacent", pairs=lambda ids: pairwise([None, *ids]))
mistake("starts_with_zero", "not-adjacent", pairs=lambda ids: pairwise([0, *ids]))
mistake("short_slice_at_the_end", "not-pairs", pairs=lambda x: [tuple(x[i : i + 2]) for i in range(len(x))])
mistake("slices_of_one", "not-pairs", pairs=lambda ids: [(i,) for i in ids[:-1]])
mistake("repeated_only", "leaves-out", result=lambda counts: {p: n for p, n in counts.items() if n > 1})
mistake("commonest_only", "one-pair", result=lambda counts: dict(Counter(counts).most_common(1)))
mistake(
    "shares", "wrong-values", result=lambda counts: {p: n / sum(counts.values()) for p, n in counts.items()}
)
mistake("repeats_removed", "not-adjacent", pairs=lambda ids: pairwise(dict.fromkeys(ids)))
mistake("text_keys", "not-pairs", pairs=lambda ids: [f"{a},{b}" for a, b in pairwise(ids)])
mistake("with_the_reversed_list", "not-adjacent", pairs=lambda ids: zip(ids, ids[::-1], strict=True))
mistake("number_of_pairs", "not-a-dict", result=len)
mistake("commonest_pair_alone", "not-a-dict", result=lambda counts: max(counts, key=counts.get))
mistake("as_items", "not-a-dict", result=lambda counts: list(counts.items()))
mistake("most_common", "not-a-dict", result=lambda counts: Counter(counts).most_common())
mistake("none_for_no_pairs", "not-a-dict", result=lambda counts: counts or None)


@wrong("count_pairs", "wrong-values")
def counts_the_first_id(ids: list[int]) -> dict[Pair, int]:
    return {pair: ids.count(pair[0]) for pair in pairwise(ids)}


@wrong("count_pairs", "wrong-values")
def one_counter_for_all(ids: list[int]) -> dict[Pair, int]:
    return {pair: total for total, pair in enumerate(pairwise(ids), 1)}


@wrong("count_pairs", "absent-pairs")
def zeros_for_the_rest(ids: list[int]) -> dict[Pair, int]:
    return dict.fromkeys(product(ids, ids), 0) | by_index(ids)


@wrong("count_pairs", "not-a-dict")
def uncounted(ids: list[int]) -> list[Pair]:
    return list(pairwise(ids))


@wrong("count_pairs", "missing-key", "slip.missing-key")
def adds_to_a_missing_key(ids: list[int]) -> dict[Pair, int]:
    counts: dict[Pair, int] = {}
    for pair in pairwise(ids):
        counts[pair] += 1
    return counts
