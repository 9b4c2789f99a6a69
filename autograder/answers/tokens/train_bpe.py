"""Assignment 01: `train_bpe`."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.tokens import with_changed_text
from autograder.answers.tokens.count_pairs import by_index, in_steps_of_two, skips_overlaps
from autograder.answers.tokens.merge_pair import (
    Pair,
    by_skipping,
    first_only,
    from_the_right,
    keeps_the_second_id,
    loses_the_last_id,
    merges_overlaps_twice,
    moves_on_in_a_shorter_list,
    never_at_the_end,
    range_of_the_old_length,
    walk,
)
from autograder.answers.variants import variants

Counts = dict[Pair, int]


def train(
    ids: list[int],
    rounds: int,
    count: Callable[[list[int]], Counts] = by_index,
    pick: Callable[[Counts], Pair] = lambda counts: max(sorted(counts), key=counts.__getitem__),
    merge: Callable[[list[int], Pair, int], list[int]] = by_skipping,
    least: int = 2,
) -> list[Pair]:
    """Training whose parts can be swapped for wrong ones."""
    merges: list[Pair] = []
    while len(merges) < rounds and max((counts := count(ids)).values(), default=0) >= least:
        merges.append(pick(counts))
        ids = merge(ids, merges[-1], 255 + len(merges))
    return merges


@valid("train_bpe")
def on_lists(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds)


@wrong("train_bpe", "tokenizing.not-utf8")
def on_characters(text: str, rounds: int) -> list[Pair]:
    return train(list(map(ord, text)), rounds)


@wrong("train_bpe", "ties")
def ties_to_the_first_seen(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, pick=lambda counts: max(counts, key=counts.__getitem__))


@wrong("train_bpe", "ties")
def ties_to_the_last_seen(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()), rounds, pick=lambda counts: max(reversed(counts), key=counts.__getitem__)
    )


@wrong("train_bpe", "ties")
def ties_to_the_larger(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()), rounds, pick=lambda counts: max(counts, key=lambda pair: (counts[pair], pair))
    )


@wrong("train_bpe", "ties")
def ties_by_the_first_id(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()),
        rounds,
        pick=lambda counts: min(counts, key=lambda pair: (-counts[pair], pair[0])),
    )


@wrong("train_bpe", "count_pairs.no-overlaps")
def counts_without_overlaps(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, count=skips_overlaps)


@wrong("train_bpe", "merge_pair.from-the-right")
def merges_from_the_right(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, merge=from_the_right)


@wrong("train_bpe", "tokenizing.numbering", "off-by-one")
def ids_from_257(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()), rounds, merge=lambda ids, pair, new_id: by_skipping(ids, pair, new_id + 1)
    )


@wrong("train_bpe", "never-stops")
def merges_single_occurrences(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, least=1)


@wrong("train_bpe", "stops-too-soon")
def needs_three_occurrences(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, least=3)


@wrong("train_bpe", "tokenizing.whitespace")
def splits_at_spaces(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()),
        rounds,
        count=lambda ids: {pair: n for pair, n in by_index(ids).items() if 32 not in pair},
    )


@wrong("train_bpe", "stale-counts")
def counts_only_once(text: str, rounds: int) -> list[Pair]:
    counts = by_index(list(text.encode()))
    return sorted((pair for pair in counts if counts[pair] > 1), key=lambda pair: (-counts[pair], pair))[
        :rounds
    ]


@wrong("train_bpe", "too-many", "off-by-one")
def one_round_too_many(text: str, rounds: int) -> list[Pair]:
    return on_lists(text, rounds + 1)


def learn(
    text: str,
    rounds: int,
    start: Callable[[str], Iterable[int]] = str.encode,
    new_id: Callable[[int, list[int]], int] = lambda number, ids: 256 + number,
    count: Callable[[list[int]], Counts] = by_index,
    rank: Callable[[Pair, int], Any] = lambda pair, times: (-times, pair),
    stop: Callable[[Counts], bool] = lambda counts: max(counts.values(), default=0) < 2,
    merge: Callable[[list[int], Pair, int], list[int]] = by_skipping,
    stopped: Callable[[list[Pair]], Any] = list,
    result: Callable[[list[Pair]], Any] = list,
    forgets: bool = True,
    goes_on: bool = True,
) -> Any:
    ids, counts = list(start(text)), Counter[Pair]()
    merges: list[Pair] = []
    for number in range(rounds):
        if forgets:
            counts.clear()
        counts.update(count(ids))
        if stop(counts):
            return result(stopped(merges))
        merges.append(min(counts, key=lambda pair: rank(pair, counts[pair])))
        ids = merge(ids if goes_on else list(start(text)), merges[-1], new_id(number, ids))
    return result(merges)


mistake = variants("train_bpe", learn)
mistake("ties_by_the_sum", "ties", rank=lambda pair, times: (-times, sum(pair)))
mistake("ties_by_the_sum_first", "ties", rank=lambda pair, times: (-times, sum(pair), pair))
mistake("ties_as_text", "ties", rank=lambda pair, times: (-times, str(pair)))
mistake("ties_backwards", "ties", rank=lambda pair, times: (-times, pair[::-1]))
mistake("ties_by_the_second_id", "ties", rank=lambda pair, times: (-times, pair[1]))
mistake("ties_half_turned", "ties", rank=lambda pair, times: (-times, pair[0], -pair[1]))
mistake("rarest_pair", "not-most-frequent", rank=lambda pair, times: (times, pair))
mistake("rarest_repeated_pair", "not-most-frequent", rank=lambda pair, times: (times < 2, times, pair))
mistake("greatest_pair", "not-most-frequent", rank=lambda pair, times: (-pair[0], -pair[1]))
mistake("smallest_pair", "not-most-frequent", rank=lambda pair, times: pair)
mistake("smallest_repeated_pair", "not-most-frequent", rank=lambda pair, times: (times < 2, pair))
mistake("always_256", "tokenizing.numbering", new_id=lambda number, ids: 256)
mistake("ids_from_255", "tokenizing.numbering", new_id=lambda number, ids: 255 + number)
mistake("ids_from_0", "tokenizing.numbering", new_id=lambda number, ids: number)
mistake("ids_from_1", "tokenizing.numbering", new_id=lambda number, ids: number + 1)
mistake("id_after_the_largest", "tokenizing.numbering", new_id=lambda number, ids: max(ids) + 1)
mistake("result_of_the_merge_dropped", "stale-counts", merge=lambda ids, pair, new_id: ids)
mistake("merges_the_original", "stale-counts", goes_on=False)
mistake("counts_pile_up", "stale-counts", forgets=False)
mistake("merges_one_occurrence", "merge_pair.one-occurrence", merge=first_only)
mistake("merge_keeps_the_second_id", "merge_pair.keeps-second", merge=keeps_the_second_id)
mistake(
    "merge_in_a_short_for_loop",
    "merge_pair.keeps-second",
    TWO_MISTAKES,
    merge=partial(walk, skip=1, margin=1),
)
mistake("merge_loses_the_last_id", "last-pair", merge=loses_the_last_id)
mistake("merge_stops_short", "last-pair", merge=never_at_the_end)
mistake("last_pair_not_counted", "last-pair", count=lambda ids: by_index(ids[:-1]))
mistake("merge_overlaps", "merge_pair.overlaps", merge=merges_overlaps_twice)
mistake("merge_skips_three", "merge_pair.skips-after", merge=partial(walk, skip=3))
mistake("merge_in_twos", "merge_pair.misses-some", merge=partial(walk, step=2, other=list))
mistake("merge_moves_on_too_far", "merge_pair.misses-some", merge=moves_on_in_a_shorter_list)
mistake("merge_adds_the_last", "merge_pair.adds-last", merge=partial(walk, margin=1, adds_the_last=True))
mistake("merge_in_a_shrinking_list", "merge_pair.past-the-end", merge=range_of_the_old_length)
mistake(
    "merge_tests_one_id",
    "merge_pair.one-id-tested",
    merge=partial(walk, found=lambda x, p: len(x) == 2 and x[0] == p[0]),
)
mistake("id_from_the_length", "tokenizing.numbering", new_id=lambda number, ids: len(ids))
mistake("stops_at_the_rarest_pair", "stops-too-soon", stop=lambda counts: min(counts.values(), default=0) < 2)
mistake("counts_in_twos", "count_pairs.steps-of-two", count=in_steps_of_two)
mistake(
    "merge_looks_past_the_end",
    "merge_pair.past-the-end",
    merge=partial(walk, found=lambda two, pair: two[0] == pair[0] and two[1] == pair[1]),
)
mistake("max_of_no_counts", "no-pairs", stop=lambda counts: max(counts.values()) < 2)
mistake("no_stop_at_all", "never-stops", stop=lambda counts: False)
mistake("stops_by_the_number_of_pairs", "never-stops", stop=lambda counts: len(counts) < 2)
mistake("stops_at_once", "learns-nothing", stop=lambda counts: True)
mistake("stops_with_nothing", "stop-loses-merges", "return-in-loop", stopped=lambda merges: [])
mistake("one_round_only", "too-few", result=lambda merges: merges[:1])
mistake("last_merge_only", "too-few", result=lambda merges: merges[-1:])
mistake("sorted_merges", "reordered", result=sorted)
mistake("newest_first", "reordered", result=lambda merges: merges[::-1])
mistake("as_a_dict", "not-pairs", result=lambda merges: {p: i for i, p in enumerate(merges, 256)})
mistake("with_their_ids", "not-pairs", result=lambda merges: [(p, i) for i, p in enumerate(merges, 256)])
mistake("pairs_of_characters", "not-pairs", result=lambda merges: [tuple(map(chr, pair)) for pair in merges])
mistake("new_ids", "not-pairs", result=lambda merges: list(range(256, 256 + len(merges))))
mistake("pairs_taken_apart", "not-pairs", result=lambda merges: [token for pair in merges for token in pair])
mistake("characters_as_symbols", "tokenizing.not-utf8", start=list)
mistake("ascii_only", "tokenizing.not-utf8", start=lambda text: text.encode("ascii"))
mistake("ascii_or_nothing", "tokenizing.not-utf8", start=lambda text: text.encode("ascii", "ignore"))
mistake("latin_1", "tokenizing.not-utf8", start=lambda text: text.encode("latin-1"))
mistake("bytes_of_code_points", "tokenizing.not-utf8", start=lambda text: bytes(map(ord, text)))


@wrong("train_bpe", "too-few", "off-by-one")
def one_round_too_few(text: str, rounds: int) -> list[Pair]:
    return on_lists(text, rounds - 1)


@wrong("train_bpe", "too-many", "hard-coded")
def ignores_the_limit(text: str, rounds: int) -> list[Pair]:
    return on_lists(text, len(text))


@wrong("train_bpe", "too-many")
def tests_the_limit_afterwards(text: str, rounds: int) -> list[Pair]:
    return on_lists(text, rounds or len(text))


@wrong("train_bpe", "too-many")
def at_least_one_merge(text: str, rounds: int) -> list[Pair]:
    return on_lists(text, rounds or 1)


@wrong("train_bpe", "never-stops")
def records_before_it_stops(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), min(rounds, len(on_lists(text, rounds)) + 1), least=1)


@wrong("train_bpe", "stop-loses-merges")
def bare_return(text: str, rounds: int) -> list[Pair] | None:
    merges = on_lists(text, rounds)
    return merges if len(merges) == rounds else None


@wrong("train_bpe", "not-pairs")
def returns_the_ids(text: str, rounds: int) -> list[int]:
    ids = list(text.encode())
    for new_id, pair in enumerate(on_lists(text, rounds), 256):
        ids = by_skipping(ids, pair, new_id)
    return ids


@wrong("train_bpe", "not-pairs")
def returns_the_ids_too(text: str, rounds: int) -> tuple[list[Pair], list[int]]:
    return on_lists(text, rounds), returns_the_ids(text, rounds)


with_changed_text("train_bpe", on_lists)


def step_by_step(
    text: str,
    rounds: int,
    start: Callable[[str], Iterable[Any]] = str.encode,
    pick: Callable[[Counts], Pair] = lambda counts: min(counts, key=lambda pair: (-counts[pair], pair)),
    record: Callable[[Pair, int], Any] = lambda pair, times: pair,
) -> list[Any]:
    """Train, and stop by the count of the chosen pair."""
    ids, merges = list(start(text)), []
    for new_id in range(256, 256 + rounds):
        counts = by_index(ids)
        if not counts or counts[pair := pick(counts)] < 2:
            break
        merges.append(record(pair, counts[pair]))
        ids = by_skipping(ids, pair, new_id)
    return merges


mistake = variants("train_bpe", step_by_step)
mistake("max_of_the_keys", "not-most-frequent", pick=max)
mistake("min_of_the_keys", "not-most-frequent", pick=min)
mistake("with_their_counts", "not-pairs", record=lambda pair, times: (pair, times))
mistake("characters_left_as_text", "tokenizing.not-utf8", start=list)
