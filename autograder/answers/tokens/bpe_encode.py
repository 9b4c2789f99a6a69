"""Assignment 01: `bpe_encode`."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Any

from autograder.answers import valid, wrong
from autograder.answers.tokens import variants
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


def replay(ids: list[int], merges: list[Pair], choose: Callable[[list[Pair]], Pair]) -> list[int]:
    """Merge the pair that `choose` takes from those that can be merged, until there is none."""
    while possible := [pair for pair in pairwise(ids) if pair in merges]:
        pair = choose(possible)
        ids = by_skipping(ids, pair, 256 + merges.index(pair))
    return ids


@valid("bpe_encode")
def by_lowest_rank(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: min(pairs, key=merges.index))


@wrong("bpe_encode", "leftmost-first")
def leftmost_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: pairs[0])


@wrong("bpe_encode", "youngest-first")
def youngest_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: max(pairs, key=merges.index))


@wrong("bpe_encode", "commonest-first")
def commonest_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(
        list(text.encode()), merges, lambda pairs: max(sorted(pairs, key=merges.index), key=pairs.count)
    )


@wrong("bpe_encode", "code-points")
def code_points(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(map(ord, text)), merges, lambda pairs: min(pairs, key=merges.index))


@wrong("bpe_encode", "strips")
def strips_the_text(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text.strip(), merges)


@wrong("bpe_encode", "no-nesting")
def no_merges_of_merges(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text, [pair if max(pair) < 256 else (-1, -1) for pair in merges])


@wrong("bpe_encode", "skips-numbers")
def numbers_only_used_merges(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text, [pair for pair in merges if spelled(list(pair), merges) in text.encode()])


@wrong("bpe_encode", "from-the-right")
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
mistake("end_stripped", "strips", start=lambda text: list(text.rstrip().encode()))
mistake("start_stripped", "strips", start=lambda text: list(text.lstrip().encode()))
mistake("last_spaces_stripped", "strips", start=lambda text: list(text.rstrip(" ").encode()))
mistake("last_newline_stripped", "strips", start=lambda text: list(text.rstrip("\n").encode()))
mistake("spaces_removed", "whitespace", start=lambda text: list(text.replace(" ", "").encode()))
mistake("spaces_tidied", "whitespace", start=lambda text: list(" ".join(text.split()).encode()))
mistake("lowercased", "lower-case", start=lambda text: list(text.lower().encode()))
mistake("normalized", "normalizes", start=lambda text: list(unicodedata.normalize("NFC", text).encode()))
mistake("ascii_only", "other-encoding", start=lambda text: list(text.encode("ascii")))
mistake("ascii_or_nothing", "other-encoding", start=lambda text: list(text.encode("ascii", "ignore")))
mistake("latin_1", "other-encoding", start=lambda text: list(text.encode("latin-1")))
mistake("utf_16", "other-encoding", start=lambda text: list(text.encode("utf-16")))
mistake("first_byte_of_each", "one-byte-each", start=lambda text: [c.encode()[0] for c in text])
mistake("on_characters", "characters", start=list)
mistake("bytes_not_listed", "bytes-object", start=str.encode)
mistake("ids_from_255", "numbering", new_id=lambda number: 255 + number)
mistake("ids_from_257", "numbering", new_id=lambda number: 257 + number)
mistake("ids_from_0", "numbering", new_id=lambda number: number)
mistake("always_256", "same-id", new_id=lambda number: 256)
mistake("result_dropped", "never-merges", order=lambda merges: [])
mistake("first_merge_only", "first-merge-only", order=lambda merges: merges[:1])
mistake("last_merge_only", "last-merge-only", order=lambda merges: merges[-1:])
mistake("all_but_the_last", "misses-last-merge", order=lambda merges: merges[:-1])
mistake("all_but_the_first", "misses-first-merge", order=lambda merges: merges[1:])
mistake("backwards", "youngest-first", order=reversed)
mistake("by_their_ids", "reordered", order=lambda merges: sorted(merges, key=lambda merge: merge[1]))
mistake("sorted_first", "reordered", order=lambda merges: enumerate(sorted(pair for _, pair in merges)))
mistake("one_occurrence", "merges-once", merge=first_only)
mistake("loses_the_last", "loses-last", merge=loses_the_last_id)
mistake("adds_the_last", "adds-last", merge=partial(walk, margin=1, adds_the_last=True))
mistake("stops_short", "never-at-the-end", merge=never_at_the_end)
mistake("keeps_the_second", "keeps-second", merge=keeps_the_second_id)
mistake("short_for_loop", "keeps-second", merge=partial(walk, skip=1, margin=1))
mistake("skips_three", "skips-after", merge=partial(walk, skip=3))
mistake("in_twos", "misses-some", merge=partial(walk, step=2, other=list))
mistake("moves_on_too_far", "misses-some", merge=moves_on_in_a_shorter_list)
mistake("overlapping", "overlaps", merge=merges_overlaps_twice)
mistake("past_the_end", "past-the-end", merge=looks_past_the_end)
mistake("shrinking_list", "past-the-end", merge=range_of_the_old_length)
mistake("shrinking_list_in_pairs", "past-the-end", merge=pairs_up_to_the_old_length)


@wrong("bpe_encode", "one-pass")
def one_pass(text: str, merges: list[Pair]) -> list[int]:
    ids, left = [], list(text.encode())
    while left:
        is_pair = len(left) > 1 and (left[0], left[1]) in merges
        ids.append(256 + merges.index((left[0], left[1])) if is_pair else left[0])
        left = left[1 + is_pair :]
    return ids


@wrong("bpe_encode", "longest")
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


@wrong("bpe_encode", "whitespace")
def word_by_word(text: str, merges: list[Pair]) -> list[int]:
    return [token for word in text.split() for token in in_turn(word, merges)]


@wrong("bpe_encode", "no-merges")
def nothing_without_merges(text: str, merges: list[Pair]) -> list[int]:
    return in_turn(text, merges) if merges else []


@wrong("bpe_encode", "empty-text")
def fails_when_empty(text: str, merges: list[Pair]) -> list[int]:
    return in_turn(text[0] + text[1:], merges)
