"""Checks for `split_text` (pre-tokenization) and `best_spelling` (unigram segmentation)."""

from itertools import pairwise

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

WORDS = ["a", "to", "Zoo", "OK", "camelCase"]
MARKS = ["!", "...", "_", "(-", "'", "^[", "$", "\\`]", '"#%&*+,/', ":;<=>?@", "{|}~)"]
# Twelve distinct characters each. Normalizing, stripping or lowering the second would change it.
ALPHABETS = ["abcdefghijkl", " e\u0301Aa\ufb01\xe9\xa0\u2581Bb\n"]


def expect_pieces(probe: Probe, *pieces: str, **options: int) -> None:
    probe("".join(pieces), **options).gives(list(pieces))


@checks("split_text")
def words(probe: Probe) -> None:
    expect_pieces(probe, "The", " oboe", " plays")


@checks("split_text")
def marks(probe: Probe) -> None:
    expect_pieces(probe, "Hi", "!?", " (", "a", "_", "b", ")")


@checks("split_text")
def single_digits(probe: Probe) -> None:
    expect_pieces(probe, "x", "4", "0", "y")


@checks("split_text")
def groups_of_digits(probe: Probe) -> None:
    expect_pieces(probe, "123", "456", "7", digits=3)


@checks("split_text")
def space_before_digits(probe: Probe) -> None:
    expect_pieces(probe, "in", " ", "19", "84", digits=2)


@checks("split_text")
def white_space(probe: Probe) -> None:
    expect_pieces(probe, "a", " ", " ", " b", "\n", "\t", "c", ".", "\n", "-", " ")


@checks("split_text")
def empty_text(probe: Probe) -> None:
    expect_pieces(probe)


@cases("split_text", 56)
def from_pieces(draw: Draw) -> Case | None:
    """Draw pieces and join them. Two pieces that would run together make no case."""
    digits = draw.integer(2, 4) if draw.maybe("groups") else 1
    kinds = ["word", "mark", *["number"] * draw.maybe("numbers"), *["blank"] * draw.maybe("blanks")]
    drawn = draw.several(lambda: draw.one_of(kinds), 2, 5)
    pieces: list[str] = []
    for before, kind in pairwise(["", *drawn]):
        if kind == "number" == before:
            return None
        if kind == "number":
            pieces += [*["9075"[:digits]] * draw.integer(0, 2), "3182"[: draw.integer(1, digits)]]
        elif kind == "blank":
            pieces.append(draw.one_of([" ", "\n", "\t"]))
        else:
            has_space = draw.maybe() or kind == before or pieces[-1:] == [" "]
            pieces.append(" " * has_space + draw.one_of(WORDS if kind == "word" else MARKS))
    options = {"digits": digits} if digits > 1 else {}
    return lambda probe, hint: probe("".join(pieces), **options).gives(pieces, hint)


@checks("best_spelling")
def in_order(probe: Probe) -> None:
    probe("abc", {"a": -1.0, "bc": -2.0}).gives(["a", "bc"])


@checks("best_spelling")
def highest_sum(probe: Probe) -> None:
    probe("ab", {"a": -2.0, "b": -2.0, "ab": -3.0}).gives(["ab"])
    probe("ab", {"a": -2.0, "b": -2.0, "ab": -5.0}).gives(["a", "b"])


@checks("best_spelling")
def whole_path(probe: Probe) -> None:
    probe("abc", {"a": -1.0, "bc": -9.0, "ab": -3.0, "c": -4.0}).gives(["ab", "c"])
    probe("abc", {"a": -4.0, "bc": -3.0, "ab": -9.0, "c": -1.0}).gives(["a", "bc"])


@checks("best_spelling")
def dead_ends(probe: Probe) -> None:
    probe("abcd", {"abc": -1.0, "bcd": -1.0, "ab": -5.0, "cd": -5.0}).gives(["ab", "cd"])


@checks("best_spelling")
def repeated_token(probe: Probe) -> None:
    probe("aaa", {"a": -1.0, "aa": -2.5}).gives(["a", "a", "a"])


@checks("best_spelling")
def no_spelling(probe: Probe) -> None:
    for word in ("ax", "xa", "x"):
        probe(word, {"a": -1.0}).raises(ValueError, "best_spelling.no-error")


def cut_at_random(draw: Draw, word: str, gap: int) -> list[str]:
    """Cut a word at one in `gap + 1` of its inner positions, on average."""
    boundaries = [0, *(i for i in range(1, len(word)) if draw.integer(0, gap) == gap), len(word)]
    return [word[start:end] for start, end in pairwise(boundaries)]


@cases("best_spelling", 56)
def from_the_best(draw: Draw) -> Case | None:
    """Give each letter a cost. The best segmentation's tokens cost just their letters, and others more."""
    is_varied = draw.maybe("letters")  # Every letter is a token, and letters and scores may be unusual.
    letters = draw.one_of(ALPHABETS if is_varied else ALPHABETS[:1])[: draw.integer(1, 12)]
    rate, gap = draw.one_of([1.0, 0.001, 400.0] if is_varied else [1.0, 3.0]), draw.one_of([1, 1, 5])
    best = cut_at_random(draw, letters, gap)
    if is_varied and draw.maybe() and len(repeated := draw.one_of(best)) + len(letters) <= 12:
        best.insert(draw.integer(0, len(best)), repeated)
    word = "".join(best)
    costs = {letter: rate * draw.one_of([1, 3]) for letter in letters}
    scores = {token: -sum(costs[letter] for letter in token) for token in best}
    distractors = draw.several(lambda: draw.substring(word), 1, 4)
    distractors += cut_at_random(draw, word, 1) if draw.usually("rivals") else []
    for token in [*distractors, *(word if is_varied else "")]:
        scores.setdefault(
            token, -sum(costs[letter] for letter in token) - rate * draw.one_of([0.5, 0.25, 2.0])
        )
    shuffled = dict(draw.shuffled(scores.items()))
    return lambda probe, hint: probe(word, shuffled).gives(best, hint)
