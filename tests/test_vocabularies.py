import json

import pytest

from course_utils.errors import CourseError
from course_utils.vocabularies import (
    measure,
    shrink,
    train_characters,
    train_subwords,
    train_words,
    with_typos,
)

TEXTS = ["the singer is singing, the ringer is ringing", "the king is thinking\nof the other things"]


@pytest.mark.parametrize(("train", "large", "small"), [(train_subwords, 290, 265), (train_words, 50, 4)])
def test_shrinking_equals_training_at_the_smaller_size(train, large, small):
    shrunk, trained = shrink(train(TEXTS, large), small), train(TEXTS, small)
    assert shrunk.get_vocab_size() == small
    assert json.loads(shrunk.to_str())["model"] == json.loads(trained.to_str())["model"]


def test_bytes_cannot_be_shrunk_away():
    with pytest.raises(CourseError, match="256 bytes"):
        shrink(train_subwords(TEXTS, 260), 100)


def test_the_characters_are_those_of_the_texts_and_unk():
    assert set(train_characters(TEXTS).get_vocab()) == {*"".join(TEXTS), "<UNK>"}


def test_measure_counts_per_hundred_words():
    kinds = {
        "characters": [train_characters(["ab "])],
        "bytes": [train_subwords(["ab"], 256)],
        "words": [train_words(["ab ab ba"], 2)],
    }
    assert measure(kinds, ["ab é", "ba ab"]).to_numpy().tolist() == [
        ["characters", 4, 225, 25],
        ["bytes", 256, 250, 0],
        ["words", 2, 100, 50],
    ]
    with pytest.raises(CourseError, match="no word"):
        measure(kinds, [" "])


def test_a_typo_swaps_two_neighbouring_letters_of_a_long_word():
    words = with_typos("oboe " * 1000, rate=0.2).split()
    assert set(words) == {"oboe", "booe", "oobe", "obeo"}
    assert 750 < words.count("oboe") < 850
    assert with_typos("the 1234 aaaa", rate=1) == "the 1234 aaaa"
    assert with_typos(TEXTS[0], 0.5) == with_typos(TEXTS[0], 0.5) != with_typos(TEXTS[0], 0.5, seed=1)
