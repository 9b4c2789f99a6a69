import pytest

from course_utils.errors import CourseError
from course_utils.figures.welcome import eras_picture, pipeline_picture
from course_utils.models import load_language_model, load_tokenizer


@pytest.mark.downloads
def test_the_pipeline_holds_the_models_own_values():
    model, tokenizer = load_language_model(), load_tokenizer()
    prob = (
        model(tokenizer.encode("The orchestra began to", return_tensors="pt")).logits[0, -1].softmax(-1).max()
    )
    alt = pipeline_picture(model, tokenizer, "The orchestra began to").alt
    assert "tokens: The 464, ␣orchestra 40095" in alt
    assert f"probabilities: ␣play {prob:.1%}" in alt
    assert alt.endswith("text: The orchestra began to play.")


@pytest.mark.downloads
@pytest.mark.parametrize("prompt", ["", " a" * 1025], ids=["empty", "too long"])
def test_a_prompt_that_does_not_fit_is_refused(prompt):
    with pytest.raises(CourseError, match="1 to 1,024 tokens"):
        pipeline_picture(load_language_model(), load_tokenizer(), prompt)


@pytest.mark.downloads
def test_a_long_prompt_shows_its_end():
    alt = pipeline_picture(load_language_model(), load_tokenizer(), "One two three four five six seven").alt
    assert "tokens: 2 more, ␣three" in alt


def test_an_era_shows_its_five_likeliest_words():
    probs = {word: number / 100 for number, word in enumerate("abcdefg")}
    assert eras_picture({"era": probs}, "Title").alt.endswith("era: g 6%, f 5%, e 4%, d 3%, c 2%.")
