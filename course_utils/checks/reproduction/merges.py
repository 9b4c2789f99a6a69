"""Checks for `add_merges`."""

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

VOCAB = {"a": 0, "b": 1, "c": 2}
# Three pieces each. In the second set, normalizing or stripping a joined token would change it.
PIECES = [["a", "b", "c"], ["e", "\u0301", " "]]
LONG_PIECES = ["th", "e", "##s"]


@checks("add_merges")
def two_pieces(probe: Probe) -> None:
    probe(VOCAB, [], [("a", "b")]).gives((VOCAB | {"ab": 3}, [("a", "b")]))


@checks("add_merges")
def steps(probe: Probe) -> None:
    probe(VOCAB, [], [("a", "b", "c")]).gives((VOCAB | {"ab": 3, "abc": 4}, [("a", "b"), ("ab", "c")]))


@checks("add_merges")
def after_the_old(probe: Probe) -> None:
    old = VOCAB | {"cc": 3}
    expected = old | {"ba": 4, "ab": 5}, [("c", "c"), ("b", "a"), ("a", "b")]
    probe(old, [("c", "c")], [("b", "a"), ("a", "b")]).gives(expected)


@checks("add_merges")
def shared_steps(probe: Probe) -> None:
    expected = VOCAB | {"ab": 3, "abc": 4, "aba": 5}, [("a", "b"), ("ab", "c"), ("ab", "a")]
    probe(VOCAB, [], [("a", "b", "c"), ("a", "b", "a")]).gives(expected)


@checks("add_merges")
def an_old_token_by_a_new_way(probe: Probe) -> None:
    old, merges = VOCAB | {"ab": 3, "bc": 4, "abc": 5}, [("a", "b"), ("b", "c"), ("ab", "c")]
    probe(old, merges, [("a", "bc")]).gives((old, [*merges, ("a", "bc")]))


@checks("add_merges")
def nothing_to_join(probe: Probe) -> None:
    probe(VOCAB, [], [("a",)]).gives((VOCAB, []))
    probe(VOCAB, [], []).gives((VOCAB, []))


@cases("add_merges", 50)
def from_a_finished_table(draw: Draw) -> Case:
    """Build the final merge table. Its first part is the old table, and its tokens are the sequences."""
    pieces = draw.one_of(PIECES) if draw.maybe("steps") else PIECES[0]
    pieces = LONG_PIECES if draw.rarely("long pieces") else pieces
    merges, sequences = list[tuple[str, str]](), []
    for first in draw.shuffled(pieces)[: draw.integer(1, 3)]:
        word = (first, *draw.several(lambda: draw.one_of(pieces), 1, 3 if draw.maybe("steps") else 1))
        merges += [("".join(word[:end]), word[end]) for end in range(1, len(word))]
        sequences += [word] + [word[: draw.integer(1, len(word))]] * draw.maybe("again")
    tokens = [*pieces, *map("".join, merges)]
    old_merges = old_tokens = 0
    if draw.maybe("again"):
        old_merges, old_tokens = draw.integer(0, len(merges)), draw.integer(0, len(merges))
        tokens[: 3 + old_tokens] = draw.shuffled(tokens[: 3 + old_tokens])  # Any old token may have id 0.
    whole = {token: i for i, token in enumerate(tokens)}
    old = list(whole.items())[: 3 + old_tokens]
    given = dict(sorted(old) if old_tokens else old), merges[:old_merges], sequences
    return lambda probe, hint: probe(*given).gives((whole, merges), hint)
