"""Assignment 06b: `add_merges`."""

from functools import partial
from itertools import pairwise

from autograder.answers import valid, wrong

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


@is_wrong("in-front", "swapped")
def in_front(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, steps(sequences))[0], list(dict.fromkeys(steps(sequences) + merges))


@is_wrong("skips-an-id", "off-by-one")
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


@is_wrong("no-merge-for-old-token")
def no_merge_for_old_token(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    return table(vocab, merges, [pair for pair in steps(sequences) if "".join(pair) not in vocab])


@is_wrong("only-new")
def only_new(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    whole, all_merges = table(vocab, merges, steps(sequences))
    return {token: i for token, i in whole.items() if token not in vocab}, all_merges[len(merges) :]


@is_wrong("changes-argument")
def in_place(vocab: Vocab, merges: Merges, sequences: Sequences) -> tuple[Vocab, Merges]:
    whole, merges[:] = table(vocab, merges, steps(sequences))
    return whole, merges
