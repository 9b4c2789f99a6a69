"""Checks for `train_bpe`."""

from dataclasses import dataclass
from string import ascii_lowercase, digits, punctuation

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.tokens import Pair

SEPARATORS = digits + ascii_lowercase[5:] + punctuation
# Unicode normalization changes the first and the last three. U+0340 is a combining accent.
TWO_BYTES = ["é", "ß", "ж", "\r\n", "²", "\xa0", "\u0340"]
# With so few letters, each merge changes the counts of the other pairs, and most steps have a tie.
DENSE = {
    "aaaaaaaaa": [(97, 97), (256, 256)],
    "ababababababab": [(97, 98), (256, 256), (257, 257)],
    "cbbabababaaabaaabaabbb": [(97, 98), (97, 256), (97, 257), (98, 98), (256, 256)],
    "ababbcbabbbcbabaaaabab": [(97, 98), (97, 97), (98, 99), (98, 256), (256, 256), (258, 259)],
    "bacbbaabbaccabaaacbaaac": [(97, 97), (97, 99), (98, 256), (98, 257), (258, 257)],
    "bbaabaabaaabbbbabbbbbca": [(98, 98), (97, 97), (97, 256), (98, 257), (258, 256)],
    "bacbcbbbaaabbabaabbababb": [(98, 97), (98, 256), (97, 257), (99, 98), (258, 256)],
    "aaaaaabaacbbaabaaababbbb": [(97, 97), (98, 98), (98, 256), (256, 256), (256, 258)],
    "babbbbcbbbbbbbaaaacaacbaab": [(98, 98), (97, 97), (256, 256), (98, 257), (257, 99)],
    "aaaabbaaaaabacabaacabcabaa": [(97, 97), (97, 98), (99, 257), (256, 256), (258, 256)],
    "aaaabaabcaaabbbaabaabcbaba": [(97, 97), (256, 98), (97, 98), (257, 99), (257, 259)],
    "bbbbaabbabbabbabaaabaaacbb": [(98, 98), (97, 97), (256, 97), (98, 257), (258, 258), (259, 97)],
}


@checks("train_bpe")
def commonest_pair(probe: Probe) -> None:
    probe("ababcdcdcd", 1).gives([(99, 100)])


@checks("train_bpe")
def merges_of_merges(probe: Probe) -> None:
    probe("abc,abc.ab", 2).gives([(97, 98), (256, 99)])
    probe("abcd,abcd.abc;ab", 3).gives([(97, 98), (256, 99), (257, 100)])


@checks("train_bpe")
def number_of_merges(probe: Probe) -> None:
    probe("abc,abc.ab", 1).gives([(97, 98)])
    probe("abab", 0).gives([])


@checks("train_bpe")
def stops_early(probe: Probe) -> None:
    probe("ab,ab", 5).gives([(97, 98)])
    probe("abc", 5).gives([])


@checks("train_bpe")
def ties(probe: Probe) -> None:
    for text in ("cdcd,abab", "abab,cdcd", "acac,abab"):
        probe(text, 1).gives([(97, 98)])
    probe("ba,ba.az;az", 1).gives([(97, 122)])


@checks("train_bpe")
def ties_of_merged_ids(probe: Probe) -> None:
    probe("abc,abc.ab;xy:xy", 2).gives([(97, 98), (120, 121)])


@checks("train_bpe")
def counts_overlaps(probe: Probe) -> None:
    probe("abab,zzzz", 1).gives([(122, 122)])


@checks("train_bpe")
def merges_from_the_left(probe: Probe) -> None:
    probe("aaab,aaab", 2).gives([(97, 97), (97, 98)])


@checks("train_bpe")
def text_as_it_is(probe: Probe) -> None:
    probe("a b,c b", 1).gives([(32, 98)])
    for text, pair in [(" A,b A", (32, 65)), ("A\n,A\n", (65, 10)), ("\r\n,\r\n", (13, 10))]:
        probe(text, 1).gives([pair])
    for text, pair in [("   ", (32, 32)), ("e\u0301,e\u0301", (101, 204)), ("\xa0,\xa0", (194, 160))]:
        probe(text, 1).gives([pair])


@checks("train_bpe")
def utf8_bytes(probe: Probe) -> None:
    probe("éxé", 1).gives([(195, 169)])
    probe("€x€", 2).gives([(130, 172), (226, 256)])


@checks("train_bpe")
def no_pair_at_all(probe: Probe) -> None:
    for text in ("a", ""):
        probe(text, 5).gives([])


@checks("train_bpe")
def few_letters(probe: Probe) -> None:
    for text, merges in DENSE.items():
        probe(text, 20).gives(merges)


@dataclass
class PlannedToken:
    """A token that the text will contain. `unused` counts its occurrences that no later token is built on."""

    id: int
    text: str
    unused: int = 100


def draw_merges_and_pieces(draw: Draw) -> tuple[list[str], list[Pair]]:
    """Draw merges with falling counts, and pieces of text that contain each merge exactly that often."""
    is_unusual, has_ties, has_chains = draw.maybe("bytes"), draw.usually("ties"), draw.usually("chains")
    letters = [PlannedToken(ord(letter), letter) for letter in (" aA\n\t\0" if is_unusual else "abcde")]
    made: list[PlannedToken] = []
    merges: list[Pair] = []
    boundaries: set[Pair] = set()  # The two bytes that meet in each merge. They meet nowhere else.
    pieces: list[str] = []
    last_rank = (-100, (0, 0))

    def draw_pair() -> tuple[Pair, PlannedToken, PlannedToken]:
        if is_unusual and draw.maybe():
            first, second = (character := draw.one_of(TWO_BYTES)).encode()
            return (first, second), PlannedToken(first, character), PlannedToken(second, "")
        left, right = (draw.one_of(made if has_chains and made and draw.maybe() else letters) for _ in "lr")
        return (left.text.encode()[-1], right.text.encode()[0]), left, right

    for count in (4, 3, 3, 2, 2) if has_ties else (5, 4, 3, 2):
        candidates = draw.several(draw_pair, 0, 2) if has_ties else draw.several(draw_pair, count == 2, 1)
        for boundary, left, right in sorted(candidates, key=lambda found: found[0]):
            is_too_rare = min(left.unused, right.unused) < (2 * count if left is right else count)
            if boundary in boundaries or (-count, boundary) < last_rank or is_too_rare:
                continue
            left.unused -= count
            right.unused -= count
            boundaries.add(boundary)
            merges.append((left.id, right.id))
            last_rank = -count, merges[-1]
            made.append(PlannedToken(255 + len(merges), left.text + right.text, count))
            if left is right and left in letters and count < 5 and draw.usually("runs"):
                pieces.append(left.text * (count + 1))
                made[-1].unused = 0
    return pieces + [token.text for token in made for _ in range(token.unused)], merges


@cases("train_bpe")
def from_merges(draw: Draw) -> Case | None:
    """Join the pieces with separators that occur once each, and so are never merged."""
    if draw.rarely("dense"):
        text, merges = draw.one_of(list(DENSE.items()))
    else:
        pieces, merges = draw_merges_and_pieces(draw)
        text = "".join(map(str.__add__, ["", *SEPARATORS], draw.shuffled(pieces)))
    if not merges:
        return None
    rounds = len(merges) + (draw.integer(1, 3) if draw.maybe("stop") else -draw.integer(0, len(merges) // 2))
    return lambda probe, hint: probe(text, rounds).gives(merges[:rounds], hint)
