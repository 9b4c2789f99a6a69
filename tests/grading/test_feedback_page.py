"""What a student reads on their feedback page."""

import pytest
from bs4 import BeautifulSoup

from autograder.reports.markdown import render_markdown
from tests.grading.instructor import grade, mark_by_hand
from tests.grading.samples import NAME, WRONG_ENTROPY, feedback, solved


def test_the_page_shows_the_score_the_answer_that_lost_marks_and_the_comment(course):
    grade(NAME, {"ada.ipynb": solved(entropy=WRONG_ENTROPY)})
    mark_by_hand(NAME, "ada", "written", 1.5, "Say why the order stays.")
    grade(NAME)
    text = BeautifulSoup(feedback(course, "ada"), "html.parser").text
    assert "11.5 / 15" in text and WRONG_ENTROPY in text and "Say why the order stays." in text


def test_a_comment_renders_its_markdown_and_maths():
    page = BeautifulSoup(
        render_markdown("**So**, `a<b`: $\\frac{1}{T} < x_i$ costs $5 or $6.\n\n- $$e^x$$ $\\frac$"),
        "html.parser",
    )
    assert (page.strong.text, page.code.text, page.mfrac.text, page.li.msup.text) == ("So", "a<b", "1T", "ex")
    assert "costs $5 or $6." in page.text and page.mo.text == "<"


@pytest.mark.parametrize(
    "comment",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "$\\text{<script>alert(1)</script>}$ $\\text{&lt;img src=x&gt;}$",
        "$\\href{javascript:alert(1)}{x} \\style{position:fixed}{y}$",
        "[x](javascript:alert(1)) ![x](http://example.org/x.png)",
    ],
)
def test_a_comment_stays_text(comment):
    page = BeautifulSoup(render_markdown(comment), "html.parser")
    assert not page.select("script, img, [style], [onerror], [href*=javascript]")
