"""Checks for `bpe_encode` and `bpe_decode`."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed
from course_utils.checks.tokens import Pair

ALL_LETTER_PAIRS = Typed("[(a, b) for a in range(97, 123) for b in range(97, 123)]")
SPACES = [" ", "\n", "\t", "\r\n", "\0", "\ufeff", "\xa0"]
CHARACTERS = ["é", "A", "€", "🙂", "e\u0301", "ÿ", "\\", "?", "\ufffd", "\x7f", "²", "o\u0308\xa0"]


class Unit(NamedTuple):
    """Some ids, and the text that they are known to stand for."""

    ids: list[int]
    text: str


INVALID_UTF8 = [
    Unit([255], "\ufffd"),
    Unit([195], "\ufffd"),
    Unit([226, 130], "\ufffd"),
    Unit([240, 159, 153], "\ufffd"),
    Unit([120, 128, 169], "x\ufffd\ufffd"),
    Unit([237, 160, 128], "\ufffd" * 3),
]


def draw_alphabet(draw: Draw) -> list[Unit]:
    texts = ["a", "b"]
    if draw.maybe("spaces"):
        texts += draw.several(lambda: draw.one_of(SPACES), 1, 2)
    if draw.maybe("characters"):
        texts += draw.several(lambda: draw.one_of(CHARACTERS), 1, 2)
    return [Unit(list(text.encode()), text) for text in texts]


def draw_merges(draw: Draw, units: list[Unit], can_form: Callable[..., bool]) -> list[Pair]:
    """Draw merges. For each that `can_form`, add a unit that joins two older units and uses the new id."""
    merges: list[Pair] = []
    for _ in range(draw.integer(1, 7)):
        first, second = draw.one_of(units), draw.one_of(units)
        ids = first.ids + second.ids
        at = draw.integer(0, len(ids) - 2)
        if (ids[at], ids[at + 1]) in merges:
            continue
        if can_form(ids[at], ids[at + 1], merges) and len(first.text + second.text) <= 6:
            units.append(Unit([*ids[:at], 256 + len(merges), *ids[at + 2 :]], first.text + second.text))
        merges.append((ids[at], ids[at + 1]))
    return merges


def never_merge(left: int, right: int, merges: list[Pair]) -> bool:
    """Tell whether no merge crosses the boundary of two tokens, while they form or afterwards."""
    rank_limit = len(merges)
    while (left, right) not in merges[:rank_limit]:
        if max(left, right) < 256:
            return True
        if left > right:
            rank_limit, left = left - 256, merges[left - 256][1]
        else:
            rank_limit, right = right - 255, merges[right - 256][0]
    return False


@checks("bpe_encode")
def one_merge(probe: Probe) -> None:
    probe("abc", [(97, 98)]).gives([256, 99])
    probe("abcab", [(97, 98)]).gives([256, 99, 256])


@checks("bpe_encode")
def several_merges(probe: Probe) -> None:
    probe("abcd", [(97, 98), (99, 100)]).gives([256, 257])


@checks("bpe_encode")
def merges_build_on_merges(probe: Probe) -> None:
    probe("abcab", [(97, 98), (256, 99)]).gives([257, 256])


@checks("bpe_encode")
def unused_merges(probe: Probe) -> None:
    probe("ab", [(120, 121), (97, 98)]).gives([257])
    probe("ca", [(97, 98)]).gives([99, 97])


@checks("bpe_encode")
def order_of_merges(probe: Probe) -> None:
    probe("abc", [(98, 99), (97, 98)]).gives([97, 256])
    probe("ababc", [(98, 99), (97, 98), (257, 99)]).gives([257, 97, 256])


@checks("bpe_encode")
def older_merge_wins(probe: Probe) -> None:
    probe("abc", [(97, 98), (98, 99)]).gives([256, 99])


@checks("bpe_encode")
def longer_token_loses(probe: Probe) -> None:
    probe("abc", [(97, 98), (98, 99), (97, 257)]).gives([256, 99])


@checks("bpe_encode")
def runs(probe: Probe) -> None:
    probe("aaa", [(97, 97)]).gives([256, 97])


@checks("bpe_encode")
def nothing_to_merge(probe: Probe) -> None:
    probe("ab", []).gives([97, 98])
    probe("c", [(97, 98)]).gives([99])
    probe("", [(97, 98)]).gives([])


@checks("bpe_encode")
def every_character(probe: Probe) -> None:
    probe(" A  b ", []).gives([32, 65, 32, 32, 98, 32])
    probe("a b", [(97, 32), (256, 98)]).gives([257])
    probe("\t\0\r\n", []).gives([9, 0, 13, 10])


@checks("bpe_encode")
def several_bytes(probe: Probe) -> None:
    probe("é", []).gives([195, 169])
    probe("€", [(226, 130)]).gives([256, 172])
    probe("\ufeffe\u0301", []).gives([239, 187, 191, 101, 204, 129])
    probe("²\xa0", []).gives([194, 178, 194, 160])


@checks("bpe_encode")
def many_merges(probe: Probe) -> None:
    probe("zzab", ALL_LETTER_PAIRS).gives([931, 257])


@cases("bpe_encode")
def from_tokens(draw: Draw) -> Case | None:
    """Draw the tokens first, and leave out any that a merge would join to its neighbour."""
    units = draw_alphabet(draw)
    merges = draw_merges(draw, units, never_merge) if draw.usually("merges") or draw.maybe("merges") else []
    ids: list[int] = []
    text = ""
    for unit in draw.several(lambda: draw.one_of(units), 1, 10):
        if all(never_merge(left, right, merges) for left, right in pairwise(ids[-1:] + unit.ids)):
            ids, text = ids + unit.ids, text + unit.text
    return (lambda probe, hint: probe(text, merges).gives(ids, hint)) if text else None


@checks("bpe_decode")
def plain_bytes(probe: Probe) -> None:
    probe([97, 98], []).gives("ab")


@checks("bpe_decode")
def merged_ids(probe: Probe) -> None:
    probe([256, 99], [(97, 98)]).gives("abc")
    probe([257, 256], [(97, 98), (99, 100)]).gives("cdab")


@checks("bpe_decode")
def nested_merges(probe: Probe) -> None:
    probe([257], [(97, 98), (256, 99)]).gives("abc")
    probe([258, 256], [(97, 98), (99, 256), (257, 257)]).gives("cabcabab")


@checks("bpe_decode")
def split_characters(probe: Probe) -> None:
    probe([195, 169], []).gives("é")
    probe([256, 172], [(226, 130)]).gives("€")


@checks("bpe_decode")
def broken_characters(probe: Probe) -> None:
    probe([97, 195], []).gives("a\ufffd")
    probe([255, 98], []).gives("\ufffdb")
    probe([226, 130, 195, 169], []).gives("\ufffdé")


@checks("bpe_decode")
def invisible_characters(probe: Probe) -> None:
    for text in (" a ", "a\r\n", "\0a\0", "\ufeffa", "e\u0301", "²\xa0"):
        probe(list(text.encode()), []).gives(text)


@checks("bpe_decode")
def no_ids(probe: Probe) -> None:
    probe([], []).gives("")
    probe([], [(97, 98)]).gives("")


@checks("bpe_decode")
def large_ids(probe: Probe) -> None:
    probe([931, 257], ALL_LETTER_PAIRS).gives("zzab")


@cases("bpe_decode")
def from_units(draw: Draw) -> Case:
    """Join units. None starts inside a character, so each decodes the same after any other."""
    units = draw_alphabet(draw)
    units += draw.several(lambda: draw.one_of(INVALID_UTF8), 1, 2) if draw.maybe("broken") else []
    merges = draw_merges(draw, units, lambda *_: True) if draw.usually("merges") else []
    chosen = draw.several(lambda: draw.one_of(units), 1, 6)
    ids, text = [token for unit in chosen for token in unit.ids], "".join(unit.text for unit in chosen)
    return lambda probe, hint: probe(ids, merges).gives(text, hint)
