"""Assignment 06b: `add_merges`."""

from functools import partial
from itertools import pairwise, takewhile
from typing import Any
from unicodedata import normalize

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, same, variants

is_wrong, is_valid = partial(wrong, "add_merges"), valid("add_merges")
Vocab = dict[str, int]
Merges = list[tuple[str, str]]
Sequences = list[tuple[str, ...]]


def steps(sequences: Sequences) -> Merges:
    return [("".join(own[:end]), own[end]) for own in sequences for end in range(1, len(own))]


def table(vocab: Vocab, merges: Merges, pairs: Merges, first: int = 0) -> tuple[Vocab, Merges]:
    tokens = dict.fromkeys(left + right for left, right in pairs if left + right not in vocab)
    new = {token: i for i, token in enumerate(tokens, len(vocab) + first)}
    return vocab | new, list(dict.fromkeys(merges + pairs))


@is_valid
def all_steps_first(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, steps(sequences))


@is_valid
def by_setdefault(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    vocab = dict(vocab)
    for left, right in steps(sequences):
        vocab.setdefault(left + right, max(vocab.values()) + 1)
    return vocab, list(dict.fromkeys(merges + steps(sequences)))


@is_wrong("no-steps")
def no_steps(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, [("".join(own[:-1]), own[-1]) for own in sequences if len(own) > 1])


@is_wrong("neighbours")
def neighbours(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, [pair for own in sequences for pair in pairwise(own)])


@is_wrong("from-the-right")
def from_the_right(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    pairs = [(own[i - 1], "".join(own[i:])) for own in sequences for i in range(len(own) - 1, 0, -1)]
    return table(vocab, merges, pairs)


@is_wrong("order", "swapped")
def in_front(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, steps(sequences))[0], list(dict.fromkeys(steps(sequences) + merges))


@is_wrong("next-id", "off-by-one")
def skips_an_id(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, steps(sequences), first=1)


@is_wrong("new-id-again")
def new_id_again(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    vocab = dict(vocab)
    for left, right in steps(sequences):
        vocab[left + right] = len(vocab)
    return vocab, list(dict.fromkeys(merges + steps(sequences)))


@is_wrong("merge-again")
def merge_again(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, steps(sequences))[0], merges + steps(sequences)


@is_wrong("separately")
def no_merge_for_old_token(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, [pair for pair in steps(sequences) if "".join(pair) not in vocab])


@is_wrong("result")
def only_new(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    whole, all_merges = table(vocab, merges, steps(sequences))
    return {token: i for token, i in whole.items() if token not in vocab}, all_merges[len(merges) :]


@is_wrong("changes-argument")
def in_place(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    whole, merges[:] = table(vocab, merges, steps(sequences))
    return whole, merges


def template(
    vocab: Vocab,
    merges: Merges,
    sequences: Sequences,
    *,
    order: Step = same,
    pieces: Step = same,
    join: Step = lambda left, right: left + right,
    merge: Step = lambda left, right, previous: (left, right),
    adds_merge: Step = lambda pair, merges, old: pair not in merges,
    adds_token: Step = lambda token, vocab, is_new_merge, is_last: token not in vocab,
    next_id: Step = lambda vocab, old, merges: len(vocab),
    goes_on: Step = lambda left, joined, is_new_merge: joined,
    result: Step = lambda vocab, merges, old_vocab, old_merges: (vocab, merges),
) -> Any:
    new_vocab, new_merges = dict(vocab), list(merges)
    for sequence in map(pieces, order(sequences)):
        left = sequence[0]
        for i, (previous, right) in enumerate(pairwise(sequence), 2):
            pair, joined = merge(left, right, previous), join(left, right)
            if is_new := adds_merge(pair, new_merges, merges):
                new_merges.append(pair)
            if adds_token(joined, new_vocab, is_new, i == len(sequence)):
                new_vocab[joined] = next_id(new_vocab, vocab, new_merges)
            left = goes_on(left, joined, is_new)
    return result(new_vocab, new_merges, vocab, merges)


def numbered(tokens: list[str]) -> Vocab:
    return {token: i for i, token in enumerate(tokens)}


variant = variants("add_merges", template)
variant("sorted_sequences", "order", order=sorted)
variant("longest_first", "order", order=lambda sequences: sorted(sequences, key=len, reverse=True))
variant("sorted_merges", "order", result=lambda vocab, merges, *old: (vocab, sorted(merges)))
variant("first_sequence_only", "skips-sequences", order=lambda sequences: sequences[:1])
variant("last_sequence_only", "skips-sequences", order=lambda sequences: sequences[-1:])
variant("stops_at_one_piece", "skips-sequences", order=partial(takewhile, lambda own: len(own) > 1))
variant("pairs_only", "no-steps", order=lambda sequences: [own for own in sequences if len(own) == 2])
variant("one_long_sequence", "first-piece", order=lambda sequences: [sum(sequences, ())] if sequences else [])
variant("first_step_only", "no-steps", pieces=lambda own: own[:2])
variant("no_last_piece", "no-steps", pieces=lambda own: own[:-1] or own)
variant("last_token_only", "no-steps", adds_token=lambda token, vocab, _, last: last and token not in vocab)
variant("from_the_empty_text", "first-piece", pieces=lambda own: ("", *own))
variant("first_piece_twice", "first-piece", pieces=lambda own: (own[0], *own))
variant("by_characters", "characters", pieces="".join)
variant("neighbours_as_merges", "neighbours", merge=lambda left, right, previous: (previous, right))
variant("left_side_stays", "neighbours", goes_on=lambda left, joined, is_new: left)
variant("stays_at_an_old_merge", "neighbours", goes_on=lambda left, joined, new: joined if new else left)
variant("merge_after_joining", "merge", merge=lambda left, right, previous: (left + right, right))
variant("merge_reversed", "merge", merge=lambda left, right, previous: (right, left))
variant("merge_as_a_token", "merge", merge=lambda left, right, previous: left + right)
variant("merge_as_a_line", "merge", merge=lambda left, right, previous: f"{left} {right}")
variant("token_reversed", "token", join=lambda left, right: right + left)
variant("token_with_a_space", "token", join=lambda left, right: f"{left} {right}")
variant("normalized", "text.changed", join=lambda left, right: normalize("NFC", left + right))
variant("stripped", "text.changed", join=lambda left, right: (left + right).strip())
variant("tests_the_old_merges", "merge-again", adds_merge=lambda pair, merges, old: pair not in old)
variant("token_needs_merge", "separately", adds_token=lambda token, vocab, new, _: new and token not in vocab)
variant("new_id_with_a_merge", "new-id-again", adds_token=lambda token, vocab, is_new, is_last: is_new)
variant("id_0_is_missing", "new-id-again", adds_token=lambda token, vocab, *_: not vocab.get(token))
variant("id_too_low", "next-id", next_id=lambda vocab, old, merges: len(vocab) - 1)
variant("highest_id", "next-id", next_id=lambda vocab, old, merges: max(vocab.values()))
variant("one_id_for_all", "next-id", next_id=lambda vocab, old, merges: len(old))
variant("ids_from_0", "next-id", next_id=lambda vocab, old, merges: len(vocab) - len(old))
variant("id_of_the_merge", "next-id", next_id=lambda vocab, old, merges: len(merges))
variant("after_the_last_entry", "next-id", next_id=lambda vocab, old, merges: [*vocab.values()][-1] + 1)
variant("merges_first", "result", result=lambda vocab, merges, *old: (merges, vocab))
variant("only_the_vocabulary", "result", result=lambda vocab, merges, *old: vocab)
variant("old_vocabulary", "unchanged", result=lambda vocab, merges, old, _: (old, merges))
variant("old_merges", "unchanged", result=lambda vocab, merges, _, old: (vocab, old))
variant("old_table", "unchanged", result=lambda vocab, merges, *old: old)
variant("only_new_merges", "result", result=lambda vocab, merges, _, old: (vocab, merges[len(old) :]))
variant("only_new_tokens", "result", result=lambda v, m, old, _: (dict(list(v.items())[len(old) :]), m))
variant("from_an_empty_vocabulary", "result", result=lambda v, m, old, _: (numbered(list(v)[len(old) :]), m))
variant("ids_as_keys", "entry", result=lambda v, m, old, _: (old | {v[t]: t for t in v if t not in old}, m))


@is_wrong("no-steps")
def whole_sequences(vocab: Vocab, merges: Merges, sequences: Sequences) -> Any:
    whole = [own for own in sequences if len(own) > 1 and own not in merges]
    return no_steps(vocab, merges, sequences)[0], [*merges, *dict.fromkeys(whole)]


@is_wrong("separately")
def skips_old_tokens(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, [p for p in steps(sequences) if "".join(p) not in vocab and p not in merges])


@is_wrong("result")
def from_no_merges(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, [], steps(sequences))


@is_wrong("changes-argument")
def removes_single_pieces(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    sequences[:] = [own for own in sequences if len(own) > 1]
    return all_steps_first(vocab, merges, sequences)


@is_wrong("separately")
def merges_only_for_new_tokens(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    vocab, merges = dict(vocab), list(merges)
    for left, right in steps(sequences):
        if left + right not in vocab:
            vocab[left + right] = len(vocab)
            merges.append((left, right))
    return vocab, merges
