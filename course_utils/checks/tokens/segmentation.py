"""Checks for `segmentations` and `longest_match`."""

from typing import Any

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.wording import say

UNK = "<UNK>"
UNUSUAL_ALPHABETS = ["aA ", "a.*", " a\n", "é語🙂", "#a|", "\\(\t", "e\u0301", "0,_", "\r\n", "\xa0²a"]
UNNORMALIZED = "e\u0301é²\xa0\r\n"  # Each of Unicode's normal forms changes this text.


def split_at_bars(*texts: str) -> list[list[str]]:
    return [text.split("|") for text in texts]


def expect_segmentations(probe: Probe, word: str, vocab: list[str], count: int, hint: str = "") -> None:
    """Assert that the result has `count` different, valid segmentations of the word."""

    def is_segmentation(tokens: Any) -> bool:
        return isinstance(tokens, list) and all(t in vocab for t in tokens) and "".join(tokens) == word

    def are_all(found: Any) -> bool:
        if not isinstance(found, list) or not all(map(is_segmentation, found)):
            return False
        return len(found) == len(set(map(tuple, found))) == count

    trial = probe(word, vocab)
    if isinstance(trial.result, list):  # The order is free, so it must not show in a signature.
        trial.result = sorted(trial.result, key=repr)
    if count:
        trial.satisfies(are_all, say("segmentations.asks.all-once", count=count), hint)
    else:
        trial.gives([], hint)


@checks("segmentations")
def every_segmentation(probe: Probe) -> None:
    probe("abc", ["a", "ab", "bc", "c"]).gives_in_any_order(split_at_bars("a|bc", "ab|c"))
    expected = split_at_bars("a|b|c|d", "a|b|cd", "a|bc|d", "ab|c|d", "ab|cd")
    probe("abcd", ["cd", "a", "ab", "b", "c", "d", "bc", "x"]).gives_in_any_order(expected)


@checks("segmentations")
def whole_word(probe: Probe) -> None:
    probe("ab", ["a", "b", "ab"]).gives_in_any_order(split_at_bars("a|b", "ab"))
    probe("a", ["a"]).gives_in_any_order([["a"]])


@checks("segmentations")
def dead_ends(probe: Probe) -> None:
    probe("abc", ["a", "ab", "bc"]).gives_in_any_order(split_at_bars("a|bc"))


@checks("segmentations")
def no_segmentation(probe: Probe) -> None:
    for word, vocab in [("abc", ["a", "ab"]), ("a", ["ab"]), ("a", [])]:
        probe(word, vocab).gives_in_any_order([])


@checks("segmentations")
def tokens_used_again(probe: Probe) -> None:
    probe("aaa", ["a", "aa"]).gives_in_any_order(split_at_bars("a|a|a", "a|aa", "aa|a"))


@checks("segmentations")
def repeated_entries(probe: Probe) -> None:
    probe("ab", ["a", "b", "a"]).gives_in_any_order(split_at_bars("a|b"))


@checks("segmentations")
def long_tokens(probe: Probe) -> None:
    probe("abc", ["ab", "c"]).gives_in_any_order(split_at_bars("ab|c"))
    word = "pneumonoultramicroscopicsilicovolcanoconiosis"
    probe(word, [word, word[:4], word[4:]]).gives_in_any_order([[word], [word[:4], word[4:]]])


@checks("segmentations")
def exact_characters(probe: Probe) -> None:
    probe("Aé.", ["A", "a", "é.", ".."]).gives_in_any_order(split_at_bars("A|é."))
    probe(" a ", [" ", "a", " a"]).gives_in_any_order(split_at_bars(" |a| ", " a| "))
    probe(UNNORMALIZED, [UNNORMALIZED]).gives_in_any_order([[UNNORMALIZED]])


@checks("segmentations")
def many_segmentations(probe: Probe) -> None:
    expect_segmentations(probe, "a" * 12, ["a", "aa"], 233)
    expect_segmentations(probe, "a" * 11, ["a", "aa", "aaa"], 504)


@cases("segmentations")
def counted_segmentations(draw: Draw) -> Case:
    """Draw a word and a vocabulary, and count the segmentations without listing them."""
    letters = draw.one_of(UNUSUAL_ALPHABETS) if draw.maybe("characters") else draw.one_of(["ab", "abc"])
    pieces = draw.several(lambda: "".join(draw.several(lambda: draw.one_of(letters), 1, 2)), 1, 4)
    word = "".join(pieces)
    tokens = pieces + draw.several(lambda: draw.substring(word), 0, 6)
    if draw.maybe("gaps"):
        tokens = [*tokens[1:], word + letters[0]] if draw.integer(0, 4) < 4 else []
    vocab = draw.shuffled(tokens if draw.maybe("repeats") else dict.fromkeys(tokens))
    ways = [1]  # The number of segmentations of each prefix of the word.
    for end in range(1, len(word) + 1):
        ways.append(sum(ways[start] for start in range(end) if word[start:end] in vocab))
    return lambda probe, hint: expect_segmentations(probe, word, vocab, ways[-1], hint)


@checks("longest_match")
def one_after_another(probe: Probe) -> None:
    probe("abcde", ["c", "ab", "de"]).gives(["ab", "c", "de"])


@checks("longest_match")
def longest_first(probe: Probe) -> None:
    probe("abc", ["a", "ab", "b", "c", "bc"]).gives(["ab", "c"])
    probe("abc", ["ab", "a", "c", "b"]).gives(["ab", "c"])


@checks("longest_match")
def long_matches(probe: Probe) -> None:
    probe("abcda", ["abcd", "a", "b"]).gives(["abcd", "a"])
    probe("z" * 61, ["z", "z" * 30]).gives(["z" * 30, "z" * 30, "z"])


@checks("longest_match")
def greedy_at_a_cost(probe: Probe) -> None:
    probe("abcd", ["a", "ab", "bcd", "c", "d"]).gives(["ab", "c", "d"])


@checks("longest_match")
def unknown_characters(probe: Probe) -> None:
    probe("axb", ["a", "b"]).gives(["a", UNK, "b"])
    probe("xya", ["a"]).gives([UNK, UNK, "a"])


@checks("longest_match")
def never_back(probe: Probe) -> None:
    probe("abc", ["a", "ab", "bc"]).gives(["ab", UNK])


@checks("longest_match")
def any_characters(probe: Probe) -> None:
    probe("xéa", ["a", ".."]).gives([UNK, UNK, "a"])
    probe(" A a\n", ["a"]).gives([UNK, UNK, UNK, "a", UNK])
    probe(UNNORMALIZED, [UNNORMALIZED]).gives([UNNORMALIZED])
    probe(" ", [" "]).gives([" "])


@checks("longest_match")
def own_unk(probe: Probe) -> None:
    probe("xaxy", ["a"], unk="?").gives(["?", "a", "?", "?"])
    probe("xy", ["a"], unk="xy").gives(["xy", "xy"])
    # An answer that moves on by `len(unk)` has failed above. Here it would never end.
    probe("xa", ["a"], unk="").gives(["", "a"])


@checks("longest_match")
def empty_word(probe: Probe) -> None:
    probe("", ["a"]).gives([])


@cases("longest_match")
def from_pieces(draw: Draw) -> Case | None:
    """Draw the pieces first, and keep every longer match out of the vocabulary."""
    letters = draw.one_of(UNUSUAL_ALPHABETS) if draw.maybe("characters") else "abc"
    options = {"unk": draw.one_of(["?", "[UNK]", "a", "xx"])} if draw.maybe("unk") else {}
    has_unknown = draw.usually("unknown")

    def piece() -> tuple[str, bool]:
        """Draw a piece's text, and whether it is a token."""
        if has_unknown and draw.integer(0, 2) == 2:
            return draw.one_of("x" + letters), False
        return "".join(draw.several(lambda: draw.one_of(letters), 1, 3)), True

    pieces = draw.several(piece, 1, 6)
    word, start, too_long = "".join(text for text, _ in pieces), 0, set[str]()
    for text, is_token in pieces:
        too_long |= {word[start:end] for end in range(start + len(text) + is_token, len(word) + 1)}
        start += len(text)
    used = [text for text, is_token in pieces if is_token]
    distractors = draw.several(lambda: draw.substring(word + letters), 0, 8) if draw.usually("rivals") else []
    vocab = draw.shuffled([*dict.fromkeys(used), *(token for token in distractors if token not in too_long)])
    if not vocab or too_long.intersection(used):
        return None
    tokens = [text if is_token else options.get("unk", UNK) for text, is_token in pieces]
    return lambda probe, hint: probe(word, vocab, **options).gives(tokens, hint)
