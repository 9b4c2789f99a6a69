import pytest

from course_utils.figures.bars import draw_probability_bars
from course_utils.figures.interactive import LivePicture, make_slider
from course_utils.figures.labels import percent, token_label
from course_utils.figures.style import Picture, new_figure, render


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0%"),
        (1e-9, "<0.1%"),
        (0.046, "4.6%"),
        (0.0999, "10%"),
        (0.5, "50%"),
        (0.996, "99.6%"),
        (0.99999, ">99.9%"),
        (1, "100%"),
    ],
)
def test_percent_never_rounds_to_nothing_or_to_all(share, text):
    assert percent(share) == text


def test_bars_have_the_lengths_given_and_tokens_stay_text():
    figure, axis = new_figure()
    draw_probability_bars(axis, map(token_label, [" a", "$\\bad$", " a"]), [0.5, 0.3, 0.2])
    assert [bar.get_width() for bar in axis.patches] == [0.5, 0.3, 0.2]
    assert axis.get_yticklabels()[0].get_text() == "␣a"
    assert render(figure, "bars").png.startswith(b"\x89PNG")  # a formula would fail to draw


def test_a_live_picture_follows_its_slider_and_escapes_its_alt_text():
    size = make_slider("size", [1, 2], 1)
    image = LivePicture(lambda size: Picture(b"", f'"><script>{size}'), size=size).children[1]
    assert 'alt="&quot;&gt;&lt;script&gt;1"' in image.value
    size.value = 2
    assert 'alt="&quot;&gt;&lt;script&gt;2"' in image.value
