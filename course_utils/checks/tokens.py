"""Public checks for assignment 01."""

from torch import tensor

from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks


def spellings(*texts: str) -> list[list[str]]:
    return [text.split("|") for text in texts]


@checks("segmentations")
def every_spelling(probe: Probe) -> None:
    hint = "Try every token that starts the word, and spell the rest in every way too."
    sharper = {
        "That is the greedy spelling alone. Shorter tokens lead to others.": spellings("ab"),
        "No spelling was found. Is it the base case? An empty rest has one spelling, so give `[[]]`.": [],
    }
    probe("ab", ["a", "b", "ab"]).gives_in_any_order(spellings("a|b", "ab"), hint, sharper)
    probe("abcd", ["cd", "a", "ab", "b", "c", "d", "bc", "x"]).gives_in_any_order(
        spellings("a|b|c|d", "a|b|cd", "a|bc|d", "ab|c|d", "ab|cd"), hint
    )
    word = "antidisestablishmentarianism"
    probe(word, [word, "anti", word[4:]]).gives_in_any_order([[word], ["anti", word[4:]]], hint)


@checks("segmentations")
def dead_ends(probe: Probe) -> None:
    hint = "A spelling covers the whole word, letter for letter. With no spelling, the result is []."
    probe("abc", ["a", "ab"]).gives([], hint)
    probe("abc", ["a", "ab", "bc"]).gives(spellings("a|bc"), hint)
    probe("Aé.", ["A", "a", "é.", ".."]).gives(spellings("A|é."), hint)


@checks("segmentations")
def repeats(probe: Probe) -> None:
    probe("aaa", ["a", "aa"]).gives_in_any_order(
        spellings("a|a|a", "a|aa", "aa|a"), "A token may be used again."
    )
    hint = "Each spelling comes once, even if the vocabulary lists a token twice."
    probe("ab", ["a", "b", "a"]).gives(spellings("a|b"), hint)
    probe("a" * 12, ["a", "aa"]).satisfies(
        lambda found: isinstance(found, list) and len(found) == 233, "233 spellings", "Return them all."
    )


@checks("longest_match")
def longest_first(probe: Probe) -> None:
    probe("abc", ["a", "ab", "b", "c", "bc"]).gives(
        ["ab", "c"],
        "From the left, take the longest token that matches, and go on after it.",
        {
            "That is the shortest match, or the first in the list. Take the longest.": ["a", "b", "c"],
            "That matches from the right. Start at the left.": ["a", "bc"],
        },
    )
    hint = "A token can match although its shorter prefixes are not in the vocabulary."
    probe("abcda", ["abcd", "a", "b"]).gives(["abcd", "a"], hint)
    probe("z" * 41, ["z", "z" * 20]).gives(["z" * 20, "z" * 20, "z"], hint)
    probe("abcd", ["a", "ab", "bcd", "c", "d"]).gives(
        ["ab", "c", "d"], "Be greedy, even if that costs tokens."
    )


@checks("longest_match")
def unknown_characters(probe: Probe) -> None:
    hint = "Where no token matches, give one `unk` for that one character, and go on."
    probe("axb", ["a", "b"]).gives(["a", "<UNK>", "b"], hint)
    probe("xéa", ["a", ".."]).gives(["<UNK>", "<UNK>", "a"], hint)
    probe("A a", ["a"]).gives(["<UNK>", "<UNK>", "a"], f"Case and spaces count. {hint}")
    probe("abc", ["a", "ab", "bc"]).gives(["ab", "<UNK>"], f"Never go back on a match. {hint}")


@checks("longest_match")
def own_unk_and_no_word(probe: Probe) -> None:
    probe("xaxy", ["a"], unk="?").gives(["?", "a", "?", "?"], "Use the `unk` argument, every time.")
    probe("", ["a"]).gives([], "An empty word has no tokens.")


@checks("count_pairs")
def adjacent_pairs(probe: Probe) -> None:
    probe([1, 2, 3]).gives({(1, 2): 1, (2, 3): 1}, "Every id but the last starts a pair, with the next id.")
    probe([0, 1, 0, 1]).gives({(0, 1): 2, (1, 0): 1}, "Count every occurrence. (0, 1) is not (1, 0).")


@checks("count_pairs")
def overlapping_pairs(probe: Probe) -> None:
    probe([7, 7, 7]).gives({(7, 7): 2}, "Pairs may overlap: the middle id is in two.")


@checks("count_pairs")
def no_pairs(probe: Probe) -> None:
    for ids in ([5], []):
        probe(ids).gives({}, "Fewer than two ids make no pair.")


@checks("merge_pair")
def every_occurrence(probe: Probe) -> None:
    hint = "Walk from the left. At the pair, write the new id and skip two; elsewhere copy one id."
    sharper = {"The last id is lost. It starts no pair, but it stays.": [9]}
    probe([1, 2, 3], (1, 2), 9).gives([9, 3], hint, sharper)
    probe([1, 2, 1, 2, 5, 1, 2], (1, 2), 9).gives([9, 9, 5, 9], hint)
    probe([0, 0, 3], (0, 3), 9).gives([0, 9], hint)


@checks("merge_pair")
def only_that_pair(probe: Probe) -> None:
    hint = "Only these two ids, side by side and in this order, are merged."
    for ids in ([2, 1], [1, 5, 2, 1], [11, 22], [1], []):
        probe(ids, (1, 2), 9).gives(ids, hint)


@checks("merge_pair")
def no_overlaps(probe: Probe) -> None:
    hint = "Go from left to right. An id that has been merged is used up."
    probe([4, 4, 4], (4, 4), 9).gives([9, 4], hint)
    probe([4, 4, 4, 4], (4, 4), 0).gives([0, 0], hint)


@checks("pad_batch")
def layout(probe: Probe) -> None:
    hint = (
        "Return two tensors. Each row is BOS, tokens, EOS, then padding; the mask is 0 on the padding only."
    )
    ids, mask = tensor([[1, 5, 6, 2], [1, 7, 2, 9]]), tensor([[1, 1, 1, 1], [1, 1, 1, 0]]).bool()
    sharper = {"The mask is inverted: it is 1 on the real tokens.": (ids, ~mask)}
    probe([[5, 6], [7]], 9, 1, 2).gives((ids, mask), hint, sharper)
    probe([[5]], 9, 0, 2).gives((tensor([[0, 5, 2]]), tensor([[True] * 3])), f"An id may be 0. {hint}")


@checks("pad_batch")
def uneven_rows(probe: Probe) -> None:
    ids, mask = (
        tensor([[1, 0, 3, 3], [1, 6, 5, 0], [1, 4, 0, 3]]),
        tensor([[1, 1, 0, 0], [1] * 4, [1, 1, 1, 0]]),
    )
    hint = "Rows stay in order and are padded to the longest. An empty sequence still gets BOS and EOS."
    probe([[], [6, 5], [4]], 3, 1, 0).gives((ids, mask.bool()), hint)


@checks("pad_batch")
def pad_is_also_a_token(probe: Probe) -> None:
    hint = "When `pad_id` is also EOS or a token, ids can't tell padding apart. Build the mask from lengths."
    mask = tensor([[1, 1, 1, 1], [1, 1, 1, 0]]).bool()
    probe([[5, 6], [7]], 2, 1, 2).gives((tensor([[1, 5, 6, 2], [1, 7, 2, 2]]), mask), hint)
    probe([[2, 6], [2]], 2, 2, 2).gives((tensor([[2, 2, 6, 2], [2, 2, 2, 2]]), mask), hint)


@checks("train_bpe")
def commonest_pair(probe: Probe) -> None:
    hint = "Each round counts adjacent pairs afresh, and merges the commonest. 'a' is byte 97."
    probe("ababcdcdcd", 1).gives([(99, 100)], hint)
    probe("abc,abc.ab", 2).gives([(97, 98), (256, 99)], f"Merge i makes id 256 + i. {hint}")
    probe("a b,c b", 1).gives(
        [(32, 98)], "Don't split the text into words: a space is a byte like any other."
    )
    probe("abab", 0).gives([], "`num_merges` may be 0.")


@checks("train_bpe")
def ties_and_overlaps(probe: Probe) -> None:
    hint = "Among equally common pairs, the smaller tuple wins."
    for text in ("cdcd,abab", "abab,cdcd", "acac,abab"):
        probe(text, 1).gives([(97, 98)], hint)
    probe("abab,zzzz", 1).gives([(122, 122)], "Count with overlaps: 'zzzz' holds the pair three times.")
    probe("aaab,aaab", 2).gives([(97, 97), (97, 98)], "Merge from the left: 'aaa' becomes [256, 97].")


@checks("train_bpe")
def bytes_and_stopping(probe: Probe) -> None:
    probe("éxé", 1).gives([(195, 169)], "Start from the text's UTF-8 bytes, not from its characters.")
    for text, pair in [(" A A", (32, 65)), ("A\nA\n", (65, 10))]:
        probe(text, 1).gives([pair], "Take the text as it is: strip and lowercase nothing.")
    for text, merges in [("abab", [(97, 98)]), ("abc", []), ("", [])]:
        probe(text, 5).gives(merges, "Stop early once no pair occurs twice.")


@checks("bpe_encode")
def applies_merges(probe: Probe) -> None:
    hint = "Start from the UTF-8 bytes, and apply each merge everywhere. Merge i makes id 256 + i."
    probe("abcab", [(97, 98)]).gives([256, 99, 256], hint)
    probe("ab ab", [(120, 121), (97, 98), (257, 32)]).gives([258, 257], hint)
    probe("aaa", [(97, 97)]).gives([256, 97], "A merge goes from left to right, with no overlaps.")


@checks("bpe_encode")
def order_of_merges(probe: Probe) -> None:
    hint = "The order of the merges decides: not the position in the text, the count or the length."
    probe("abc", [(98, 99), (97, 98)]).gives([97, 256], hint)
    probe("ababc", [(98, 99), (97, 98), (257, 99)]).gives([257, 97, 256], hint)


@checks("bpe_encode")
def any_text(probe: Probe) -> None:
    hint = "Every text has UTF-8 bytes, and each of them counts: strip and lowercase nothing."
    probe(" é\nA", []).gives([32, 195, 169, 10, 65], hint)
    probe("€", [(226, 130)]).gives([256, 172], hint)
    probe("", [(97, 98)]).gives([], hint)


@checks("bpe_decode")
def expands_ids(probe: Probe) -> None:
    hint = "An id below 256 is a byte. Id 256 + i stands for the two ids of merge i, which may be merges too."
    probe([256, 99], [(97, 98)]).gives("abc", hint)
    probe([32, 258, 256, 10], [(97, 98), (99, 256), (257, 257)]).gives(" cabcabab\n", hint)
    probe([], []).gives("", hint)


@checks("bpe_decode")
def split_characters(probe: Probe) -> None:
    hint = "A character may span several tokens. Join all the bytes, then decode them as UTF-8, once."
    probe([195, 169], []).gives("é", hint)
    probe([256, 172, 0], [(226, 130)]).gives("€\0", hint)


@checks("bpe_decode")
def broken_characters(probe: Probe) -> None:
    hint = 'A model can write bytes that are no UTF-8. `errors="replace"` turns them into U+FFFD.'
    probe([97, 195], []).gives("a\ufffd", hint)
    probe([255, 98], []).gives("\ufffdb", hint)
