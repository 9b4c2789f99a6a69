"""Assignment 01: `merge_pair`."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import variants

Pair = tuple[int, int]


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


@wrong("merge_pair", "one-occurrence")
def first_only(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    end = next((i + 2 for i, found in enumerate(pairwise(ids)) if found == pair), 0)
    return by_skipping(ids[:end], pair, new_id) + ids[end:]


@wrong("merge_pair", "loses-last")
def loses_the_last_id(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged = by_skipping(ids, pair, new_id)
    return merged if merged[-1:] == [new_id] else merged[:-1]


@wrong("merge_pair", "never-at-the-end")
def never_at_the_end(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids[:-1], pair, new_id) + ids[-1:]


@wrong("merge_pair", "overlaps")
def merges_overlaps_twice(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    starts = {i for i, found in enumerate(pairwise(ids)) if found == pair}
    return [
        new_id if i in starts else token for i, token in enumerate(ids) if i in starts or i - 1 not in starts
    ]


@wrong("merge_pair", "keeps-second")
def keeps_the_second_id(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return [new_id if tuple(ids[i : i + 2]) == pair else token for i, token in enumerate(ids)]


@wrong("merge_pair", "other-order")
def reversed_pair_too(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(by_skipping(ids, pair, new_id), (pair[1], pair[0]), new_id)


@wrong("merge_pair", "from-the-right")
def from_the_right(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids[::-1], (pair[1], pair[0]), new_id)[::-1]


@wrong("merge_pair", "digits")
def replaces_digits(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return [int(n) for n in " ".join(map(str, ids)).replace(f"{pair[0]} {pair[1]}", str(new_id)).split()]


@wrong("merge_pair", "past-the-end")
def looks_past_the_end(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return walk(ids, pair, new_id, found=lambda two, pair: two[0] == pair[0] and two[1] == pair[1])


def walk(
    ids: list[int],
    pair: Pair,
    new_id: int,
    found: Callable[[list[int], Pair], bool] = lambda two, pair: tuple(two) == pair,
    merged: Callable[[Pair, int], list[Any]] = lambda pair, new_id: [new_id],
    other: Callable[[list[int]], list[int]] = lambda two: two[:1],
    skip: int = 2,
    step: int = 1,
    margin: int = 0,
    adds_the_last: bool = False,
) -> list[Any]:
    result: list[Any] = []
    at = 0
    while at < len(ids) - margin:
        is_pair = found(ids[at : at + 2], pair)
        result += merged(pair, new_id) if is_pair else other(ids[at : at + 2])
        at += skip if is_pair else step
    return result + ids[-1:] if adds_the_last else result


mistake = variants("merge_pair", walk)
mistake("never_equal", "never-merges", found=lambda two, pair: False)
mistake("never_equal_and_short", "never-merges", TWO_MISTAKES, found=lambda two, pair: False, margin=1)
mistake("first_id_is_enough", "one-id-tested", found=lambda two, pair: len(two) == 2 and two[0] == pair[0])
mistake("first_id_even_at_the_end", "one-id-tested", found=lambda two, pair: two[0] == pair[0])
mistake("second_id_is_enough", "one-id-tested", found=lambda two, pair: two[1:] == [pair[1]])
mistake("either_id", "one-id-tested", found=lambda x, p: len(x) == 2 and (x[0] == p[0] or x[1] == p[1]))
mistake("both_in_the_pair", "other-order", found=lambda two, pair: len(two) == 2 and set(two) <= set(pair))
mistake("as_sets", "other-order", found=lambda two, pair: len(two) == 2 and set(two) == set(pair))
mistake("the_reversed_pair", "other-order", found=lambda two, pair: tuple(two[::-1]) == pair)
mistake("each_id_of_the_pair", "one-id-tested", TWO_MISTAKES, found=lambda two, pair: two[0] in pair, skip=1)
mistake("always_adds_the_last", "adds-last", margin=1, adds_the_last=True)
mistake("adds_the_last_again", "adds-last", adds_the_last=True)
mistake("for_loop_that_ends_early", "keeps-second", TWO_MISTAKES, skip=1, margin=1)
mistake("skips_three", "skips-after", skip=3)
mistake("in_twos", "misses-some", step=2, other=list)
mistake("always_moves_by_two", "drops-others", step=2)
mistake("new_ids_alone", "drops-others", other=lambda two: [])
mistake("copies_both", "copies-twice", other=list)
mistake("copies_both_and_ends_early", "copies-twice", TWO_MISTAKES, other=list, margin=1)
mistake("deletes_the_pair", "not-new-id", merged=lambda pair, new_id: [])
mistake("new_id_for_both", "not-new-id", merged=lambda pair, new_id: [new_id, new_id])
mistake("keeps_the_first_id", "keeps-first", merged=lambda pair, new_id: [pair[0], new_id])
mistake("first_id_after_the_new", "keeps-first", merged=lambda pair, new_id: [new_id, pair[0]])
mistake("keeps_both_ids", "keeps-first", merged=lambda pair, new_id: [new_id, *pair])
mistake("always_256", "not-new-id", merged=lambda pair, new_id: [256])
mistake("sum_of_the_pair", "not-new-id", merged=lambda pair, new_id: [sum(pair)])
mistake("default_for_id_zero", "not-new-id", "truthiness", merged=lambda pair, new_id: [new_id or 256])
mistake("new_id_after_the_pair", "keeps-first", merged=lambda pair, new_id: [*pair, new_id])
mistake("writes_the_pair", "not-new-id", merged=lambda pair, new_id: [pair])
mistake("one_round", "stops-early", skip=1000, step=1000)
mistake("stops_at_the_pair", "stops-early", skip=1000)


@wrong("merge_pair", "misses-some")
def moves_on_in_a_shorter_list(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged, at = list(ids), 0
    while at < len(merged):
        if tuple(merged[at : at + 2]) == pair:
            merged[at : at + 2] = [new_id]
            at += 1
        at += 1
    return merged


@wrong("merge_pair", "past-the-end")
def range_of_the_old_length(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged = list(ids)
    for i in range(len(merged) - 1):
        if merged[i] == pair[0] and merged[i + 1] == pair[1]:
            merged[i : i + 2] = [new_id]
    return merged


@wrong("merge_pair", "past-the-end")
def pairs_up_to_the_old_length(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged = list(ids)
    for i in range(len(merged) - 1):
        if (merged[i], merged[i + 1]) == pair:
            merged[i : i + 2] = [new_id]
    return merged


@wrong("merge_pair", "old-positions")
def splices_at_the_old_positions(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    merged = list(ids)
    for i, two in enumerate(pairwise(ids)):
        if two == pair:
            merged[i : i + 2] = [new_id]
    return merged


@wrong("merge_pair", "never-at-the-start")
def starts_at_one(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return ids[:1] + by_skipping(ids[1:], pair, new_id)


@wrong("merge_pair", "loses-first")
def loses_the_first_id(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids[1:], pair, new_id)


@wrong("merge_pair", "tokenizing.empty-input")
def fails_when_empty(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping([ids[0], *ids[1:]], pair, new_id)


@wrong("merge_pair", "drops-others")
def nothing_for_one_id(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids, pair, new_id) if len(ids) > 1 else []


@wrong("merge_pair", "one-occurrence")
def last_only(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return first_only(ids[::-1], (pair[1], pair[0]), new_id)[::-1]


@wrong("merge_pair", "not-new-id")
def id_after_the_largest(ids: list[int], pair: Pair, new_id: int) -> list[int]:
    return by_skipping(ids, pair, max(ids, default=0) + 1)
