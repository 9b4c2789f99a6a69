import pandas as pd

from course_utils.figures.vocabulary import tradeoff_picture, typo_cost_picture, typo_picture
from course_utils.vocabularies import train_subwords, train_words


def table(*rows):
    return pd.DataFrame(rows, columns=["kind", "size", "tokens", "unknown"])


def test_the_tradeoff_describes_both_ends_of_a_curve():
    alt = tradeoff_picture(
        table(("words", 10, 120, 50), ("words", 99, 120, 30), ("words", 1000, 120, 9)), 8
    ).alt
    assert "words, 10 entries: 120 tokens, 50.0 unknown; words, 1,000 entries: 120 tokens, 9.0 unknown" in alt


def test_a_typo_loses_a_word_and_splits_a_subword():
    kinds = {"subwords": train_subwords(["oboe oboe"], 300), "words": train_words(["oboe"], 5)}
    alt = typo_picture(kinds, "oboe", "obé").alt
    assert "subwords: oboe; with typos: o|b|⟨C3⟩|⟨A9⟩; words: oboe; with typos: <UNK>" in alt


def test_the_title_names_the_tokenizers_that_typos_affect_most():
    clean = table(("subwords", 9, 140, 0), ("words", 9, 120, 10))
    mistyped = table(("subwords", 9, 165, 0), ("words", 9, 120, 18))
    assert (
        "add 25 tokens with subwords and 8 unknown tokens with words"
        in typo_cost_picture(clean, mistyped).alt
    )
