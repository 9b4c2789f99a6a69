"""Assignment 01: `train_bpe`, `bpe_encode` and `bpe_decode`."""

from collections.abc import Callable
from itertools import pairwise

from autograder.answers import valid, wrong
from autograder.answers.tokens.pairs import Pair, by_index, by_skipping, from_the_right, skips_overlaps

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


def replay(ids: list[int], merges: list[Pair], choose: Callable[[list[Pair]], Pair]) -> list[int]:
    """Merge the pair that `choose` takes from those that can be merged, until there is none."""
    while possible := [pair for pair in pairwise(ids) if pair in merges]:
        pair = choose(possible)
        ids = by_skipping(ids, pair, 256 + merges.index(pair))
    return ids


def spelled(ids: list[int], merges: list[Pair]) -> bytes:
    return b"".join(bytes([i]) if i < 256 else spelled(list(merges[i - 256]), merges) for i in ids)


@valid("train_bpe")
def on_lists(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds)


@wrong("train_bpe")
def on_characters(text: str, rounds: int) -> list[Pair]:
    return train(list(map(ord, text)), rounds)


@wrong("train_bpe")
def ties_to_the_first_seen(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, pick=lambda counts: max(counts, key=counts.__getitem__))


@wrong("train_bpe")
def ties_to_the_last_seen(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()), rounds, pick=lambda counts: max(reversed(counts), key=counts.__getitem__)
    )


@wrong("train_bpe")
def ties_to_the_larger(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()), rounds, pick=lambda counts: max(counts, key=lambda pair: (counts[pair], pair))
    )


@wrong("train_bpe")
def ties_by_the_first_id(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()),
        rounds,
        pick=lambda counts: min(counts, key=lambda pair: (-counts[pair], pair[0])),
    )


@wrong("train_bpe")
def counts_without_overlaps(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, count=skips_overlaps)


@wrong("train_bpe")
def merges_from_the_right(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, merge=from_the_right)


@wrong("train_bpe")
def ids_from_257(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()), rounds, merge=lambda ids, pair, new_id: by_skipping(ids, pair, new_id + 1)
    )


@wrong("train_bpe")
def merges_single_occurrences(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, least=1)


@wrong("train_bpe")
def needs_three_occurrences(text: str, rounds: int) -> list[Pair]:
    return train(list(text.encode()), rounds, least=3)


@wrong("train_bpe")
def splits_at_spaces(text: str, rounds: int) -> list[Pair]:
    return train(
        list(text.encode()),
        rounds,
        count=lambda ids: {pair: n for pair, n in by_index(ids).items() if 32 not in pair},
    )


@wrong("train_bpe")
def counts_only_once(text: str, rounds: int) -> list[Pair]:
    counts = by_index(list(text.encode()))
    return sorted((pair for pair in counts if counts[pair] > 1), key=lambda pair: (-counts[pair], pair))[
        :rounds
    ]


@wrong("train_bpe")
def one_round_too_many(text: str, rounds: int) -> list[Pair]:
    return on_lists(text, rounds + 1)


@valid("bpe_encode")
def by_lowest_rank(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: min(pairs, key=merges.index))


@wrong("bpe_encode")
def leftmost_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: pairs[0])


@wrong("bpe_encode")
def youngest_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(text.encode()), merges, lambda pairs: max(pairs, key=merges.index))


@wrong("bpe_encode")
def commonest_first(text: str, merges: list[Pair]) -> list[int]:
    return replay(
        list(text.encode()), merges, lambda pairs: max(sorted(pairs, key=merges.index), key=pairs.count)
    )


@wrong("bpe_encode")
def code_points(text: str, merges: list[Pair]) -> list[int]:
    return replay(list(map(ord, text)), merges, lambda pairs: min(pairs, key=merges.index))


@wrong("bpe_encode")
def strips_the_text(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text.strip(), merges)


@wrong("bpe_encode")
def no_merges_of_merges(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text, [pair if max(pair) < 256 else (-1, -1) for pair in merges])


@wrong("bpe_encode")
def numbers_only_used_merges(text: str, merges: list[Pair]) -> list[int]:
    return by_lowest_rank(text, [pair for pair in merges if spelled(list(pair), merges) in text.encode()])


@wrong("bpe_encode")
def encodes_from_the_right(text: str, merges: list[Pair]) -> list[int]:
    ids = list(text.encode())
    for new_id, pair in enumerate(merges, 256):
        ids = from_the_right(ids, pair, new_id)
    return ids


@valid("bpe_decode")
def by_recursion(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode("utf-8", "replace")


@wrong("bpe_decode")
def token_by_token(ids: list[int], merges: list[Pair]) -> str:
    return "".join(by_recursion([token], merges) for token in ids)


@wrong("bpe_decode")
def as_latin_1(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode("latin-1")


@wrong("bpe_decode")
def fails_on_broken_bytes(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode()


@wrong("bpe_decode")
def drops_broken_bytes(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode(errors="ignore")


@wrong("bpe_decode")
def one_level_only(ids: list[int], merges: list[Pair]) -> str:
    return bytes(b for i in ids for b in (merges[i - 256] if i > 255 else [i])).decode(errors="replace")


@wrong("bpe_decode")
def swaps_the_pair(ids: list[int], merges: list[Pair]) -> str:
    return by_recursion(ids, [(right, left) for left, right in merges])


@wrong("bpe_decode")
def strips_the_result(ids: list[int], merges: list[Pair]) -> str:
    return by_recursion(ids, merges).strip()


@wrong("train_bpe")
def trains_on_stripped_text(text: str, rounds: int) -> list[Pair]:
    return on_lists(text.strip(), rounds)


@wrong("train_bpe")
def trains_on_lower_case(text: str, rounds: int) -> list[Pair]:
    return on_lists(text.lower(), rounds)
