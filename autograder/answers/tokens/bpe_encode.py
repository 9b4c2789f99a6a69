"""Assignment 01: `bpe_encode`."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.tokens import with_changed_text
from autograder.answers.tokens.bpe_decode import spelled
from autograder.answers.tokens.longest_match import by_slices
from autograder.answers.tokens.merge_pair import (
    Pair,
    by_skipping,
    first_only,
    from_the_right,
    keeps_the_second_id,
    looks_past_the_end,
    loses_the_last_id,
    merges_overlaps_twice,
    moves_on_in_a_shorter_list,
    never_at_the_end,
    pairs_up_to_the_old_length,
    range_of_the_old_length,
    walk,
)
from autograder.answers.variants import variants


def replay(ids: list[int], merges: list[Pair], choose: Callable[[list[Pair]], Pair]) -> list[int]:
    """Merge the pair that `choose` takes from those that can be merged, until there is none."""
    while possible := [pair for pair in pairwise(ids) if pair in merges]:
        pair = choose(possible)
        ids = by_skipping(ids, pair, 256 + merges.index(pair))
    return ids


@valid("bpe_encode")
def by_lowest_rank(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: min(pairs, key=merges.index))


@wrong("bpe_encode", "by-position")
def leftmost_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: pairs[0])


@wrong("bpe_encode", "reordered")
def youngest_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: max(pairs, key=merges.index))


@wrong("bpe_encode", "reordered")
def commonest_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(
        list(text.encode()), merges, lambda pairs: max(sorted(pairs, key=merges.index), key=pairs.count)
    )


@wrong("bpe_encode", "tokenizing.not-utf8")
def code_points(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(map(ord, text)), merges, lambda pairs: min(pairs, key=merges.index))


@wrong("bpe_encode", "no-nesting")
def no_merges_of_merges(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text, [pair if max(pair) < 256 else (-1, -1) for pair in merges])


@wrong("bpe_encode", "skips-numbers")
def numbers_only_used_merges(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text, [pair for pair in merges if spelled(list(pair), merges) in text.encode()])


@wrong("bpe_encode", "merge_pair.from-the-right")
def encodes_from_the_right(text: str, merges: list[Pair]) -> list[int]:
    ids = list(text.encode())
    for new_id, pair in enumerate(merges, 256):
        ids = from_the_right(ids, pair, new_id)
    return ids


def in_turn(
    text: str,
    merges: list[Pair],
    start: Callable[[str], Any] = lambda text: list(text.encode()),
    order: Callable[[list[tuple[int, Pair]]], Iterable[tuple[int, Pair]]] = list,
    new_id: Callable[[int], int] = lambda number: 256 + number,
    merge: Callable[[list[int], Pair, int], list[int]] = by_skipping,
) -> Any:
    ids = start(text)
    for number, pair in order(list(enumerate(merges))):
        ids = merge(ids, pair, new_id(number))
    return ids


mistake = variants("bpe_encode", in_turn)
mistake("last_spaces_stripped", "tokenizing.whitespace", start=lambda text: list(text.rstrip(" ").encode()))
mistake("last_newline_stripped", "tokenizing.whitespace", start=lambda text: list(text.rstrip("\n").encode()))
mistake("ascii_only", "tokenizing.not-utf8", start=lambda text: list(text.encode("ascii")))
mistake("ascii_or_nothing", "tokenizing.not-utf8", start=lambda text: list(text.encode("ascii", "ignore")))
mistake("latin_1", "tokenizing.not-utf8", start=lambda text: list(text.encode("latin-1")))
mistake("byte_order_mark", "tokenizing.not-utf8", start=lambda text: list(text.encode("utf-8-sig")))
mistake("utf_16", "tokenizing.not-utf8", start=lambda text: list(text.encode("utf-16")))
mistake("first_byte_of_each", "tokenizing.not-utf8", start=lambda text: [c.encode()[0] for c in text])
mistake("on_characters", "tokenizing.not-utf8", start=list)
mistake("bytes_not_listed", "bytes-object", start=str.encode)
mistake("ids_from_255", "tokenizing.numbering", new_id=lambda number: 255 + number)
mistake("ids_from_257", "tokenizing.numbering", new_id=lambda number: 257 + number)
mistake("ids_from_0", "tokenizing.numbering", new_id=lambda number: number)
mistake("ids_from_512", "tokenizing.numbering", new_id=lambda number: 512 + number)
mistake("renumbered_backwards", "reordered", order=lambda merges: enumerate(pair for _, pair in merges[::-1]))
mistake(
    "id_after_the_last_merge",
    "tokenizing.numbering",
    order=lambda merges: [(len(merges), p) for _, p in merges],
)
mistake("writes_the_pair", "merge_pair.not-new-id", merge=partial(walk, merged=lambda pair, new_id: [pair]))
mistake("always_256", "tokenizing.numbering", new_id=lambda number: 256)
mistake("result_dropped", "never-merges", order=lambda merges: [])
mistake("first_merge_only", "first-merge-only", order=lambda merges: merges[:1])
mistake("last_merge_only", "last-merge-only", order=lambda merges: merges[-1:])
mistake("all_but_the_last", "misses-a-merge", order=lambda merges: merges[:-1])
mistake("all_but_the_first", "misses-a-merge", order=lambda merges: merges[1:])
mistake("backwards", "reordered", order=reversed)
mistake("by_their_ids", "reordered", order=lambda merges: sorted(merges, key=lambda merge: merge[1]))
mistake("sorted_first", "reordered", order=lambda merges: enumerate(sorted(pair for _, pair in merges)))
mistake("one_occurrence", "merge_pair.one-occurrence", merge=first_only)
mistake("loses_the_last", "merge_pair.loses-last", merge=loses_the_last_id)
mistake("adds_the_last", "merge_pair.adds-last", merge=partial(walk, margin=1, adds_the_last=True))
mistake("stops_short", "merge_pair.never-at-the-end", merge=never_at_the_end)
mistake("keeps_the_second", "merge_pair.keeps-second", merge=keeps_the_second_id)
mistake("short_for_loop", "merge_pair.keeps-second", TWO_MISTAKES, merge=partial(walk, skip=1, margin=1))
mistake("skips_three", "merge_pair.skips-after", merge=partial(walk, skip=3))
mistake("in_twos", "merge_pair.misses-some", merge=partial(walk, step=2, other=list))
mistake("moves_on_too_far", "merge_pair.misses-some", merge=moves_on_in_a_shorter_list)
mistake(
    "one_id_tested",
    "merge_pair.one-id-tested",
    merge=partial(walk, found=lambda x, p: len(x) == 2 and x[0] == p[0]),
)
mistake(
    "pair_reversed", "merge_pair.other-order", merge=partial(walk, found=lambda x, p: tuple(x[::-1]) == p)
)
mistake("new_ids_alone", "merge_pair.drops-others", merge=partial(walk, other=lambda two: []))
mistake("overlapping", "merge_pair.overlaps", merge=merges_overlaps_twice)
mistake("past_the_end", "merge_pair.past-the-end", merge=looks_past_the_end)
mistake("shrinking_list", "merge_pair.past-the-end", merge=range_of_the_old_length)
mistake("shrinking_list_in_pairs", "merge_pair.past-the-end", merge=pairs_up_to_the_old_length)


@wrong("bpe_encode", "by-position")
def one_pass(text: str, merges: list[Pair]) -> list[int]:
    ids, left = [], list(text.encode())
    while left:
        is_pair = len(left) > 1 and (left[0], left[1]) in merges
        ids.append(256 + merges.index((left[0], left[1])) if is_pair else left[0])
        left = left[1 + is_pair :]
    return ids


@wrong("bpe_encode", "reordered")
def longest_token(text: str, merges: list[Pair]) -> list[int]:
    vocab = [spelled([token], merges).decode("latin-1") for token in range(256 + len(merges))]
    return [vocab.index(token) for token in by_slices(text.encode().decode("latin-1"), vocab)]


def lazily(text: str, merges: list[Pair], stops: bool = False) -> list[int]:
    ids, new_id = list(text.encode()), 256
    for pair in merges:
        if pair in pairwise(ids):
            ids, new_id = by_skipping(ids, pair, new_id), new_id + 1
        elif stops:
            break
    return ids


mistake = variants("bpe_encode", lazily)
mistake("counts_only_merges_that_apply", "skips-numbers")
mistake("stops_at_an_unused_merge", "stops-at-unused", stops=True)


@wrong("bpe_encode", "tokenizing.whitespace")
def word_by_word(text: str, merges: list[Pair]) -> list[int]:
    return [token for word in text.split() for token in in_turn(word, merges)]


@wrong("bpe_encode", "no-merges")
def nothing_without_merges(text: str, merges: list[Pair]) -> list[int]:
    return in_turn(text, merges) if merges else []


@wrong("bpe_encode", "tokenizing.empty-input")
def fails_when_empty(text: str, merges: list[Pair]) -> list[int]:
    return in_turn(text[0] + text[1:], merges)


@wrong("bpe_encode", "tokenizing.numbering")
def id_after_the_largest(text: str, merges: list[Pair]) -> list[int]:
    return list(
        in_turn(text, merges, merge=lambda ids, pair, _: by_skipping(ids, pair, max(ids, default=0) + 1))
    )


with_changed_text("bpe_encode", in_turn)


@wrong("bpe_encode", "any-pair")
def any_known_pair(text: str, merges: list[Pair]) -> Any:
    return in_turn(text, merges, merge=partial(walk, found=lambda two, pair: tuple(two) in merges))
