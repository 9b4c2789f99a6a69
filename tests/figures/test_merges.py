import pytest

from course_utils.errors import CourseError
from course_utils.figures.merges import bpe_stepper, replay_picture, trace_training, training_picture
from course_utils.models import GPT2, load_tokenizer
from course_utils.pieces import spell


def ids_after_each_merge(text):
    return [[token.id for token in state.pieces] for state in trace_training(text)]


def test_a_tie_goes_to_the_smaller_pair_of_ids():
    assert ids_after_each_merge("banana bandana")[1:] == [
        [98, 256, 256, 97, 32, 98, 256, 100, 256, 97],
        [257, 256, 97, 32, 257, 100, 256, 97],
        [257, 258, 32, 257, 100, 258],
    ]


def test_overlaps_are_counted_and_merged_from_the_left():
    assert ids_after_each_merge("aaa") == [[97, 97, 97], [256, 97]]


@pytest.mark.parametrize("text", ["", "a", "abc"])
def test_training_stops_when_no_pair_occurs_twice(text):
    assert ids_after_each_merge(text) == [list(text.encode())]
    assert "training stops" in bpe_stepper(text).view.value


def test_bytes_become_a_character_when_they_merge():
    assert "bytes: ⟨C3⟩|⟨A9⟩|⟨C3⟩|⟨A9⟩; ⟨C3⟩ + ⟨A9⟩, seen 2 times: é|é." in training_picture("éé").alt


def test_the_slider_steps_and_typed_markup_stays_text():
    panel = bpe_stepper("<i><i>")
    assert "&lt; + i (2)" in panel.view.value
    panel.children[1].value = 40
    assert "After 2 merges" in panel.view.value
    assert "&lt;i&gt;" in panel.view.value
    assert "<i>" not in panel.view.value


@pytest.mark.downloads
@pytest.mark.parametrize("word", ["unbelievable", " aaaaa", "音"])
def test_the_replay_ends_at_the_real_tokens(word):
    gpt2 = load_tokenizer(GPT2)
    assert replay_picture(gpt2, word).alt.endswith(f": {spell(gpt2, word)}.")


@pytest.mark.downloads
def test_what_does_not_fit_is_refused():
    with pytest.raises(CourseError, match="one word"):
        replay_picture(load_tokenizer(GPT2), "two words")
    with pytest.raises(CourseError, match="200 characters"):
        training_picture("a" * 201)
