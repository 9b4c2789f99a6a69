"""What a learner and an instructor do in JupyterLab, in a real browser."""

import re

from playwright.sync_api import expect

from tests.grading.samples import (
    FULL,
    NAME,
    NAN_AT_ZERO,
    WRITTEN_ANSWER,
    feedback,
    rows,
    run,
    solved,
    write_files,
)


def tail_share(figure):
    return float(re.search(r"the tail ([\d.]+)%", figure.get_attribute("alt"))[1])


def test_the_temperature_slider_redraws_its_figure(lab):
    lab.open("notebooks/04_softmax.ipynb")
    widget = lab.run_down_to(lab.cell("temperature_slider("))
    figure, track = widget.locator("img"), widget.locator(".noUi-base")
    expect(figure).to_have_attribute("alt", re.compile("At T = 1,"))
    pixels, tail = figure.get_attribute("src"), tail_share(figure)

    widget.get_by_role("slider").hover()
    lab.page.mouse.down()
    box = track.bounding_box()
    lab.page.mouse.move(box["x"] + 0.75 * box["width"], box["y"], steps=4)
    lab.page.mouse.up()

    expect(figure).to_have_attribute("alt", re.compile("At T = 2,"))
    expect(widget.locator(".widget-readout")).to_have_text("2.0")
    expect(figure).to_be_visible()
    expect(figure).not_to_have_js_property("naturalWidth", 0)
    assert figure.get_attribute("src") != pixels
    assert tail_share(figure) > tail


def test_the_playground_shows_typed_markup_and_emoji_as_tokens(lab):
    lab.open("notebooks/01_tokens.ipynb")
    widget = lab.run_down_to(lab.cell("playground("))
    widget.get_by_role("textbox").click()
    lab.page.keyboard.press("ControlOrMeta+a")
    lab.page.keyboard.type("Hello <script>alert(1)</script> 🎻")

    def column(name):
        return widget.locator(f"div:has(> div > b:text-is('{name}'))")

    markup = ["script", ">", "alert", "(", "1", ")</", "script", ">"]
    spelled = ["Hello", "␣<", *markup, "␣⟨F0·9F⟩", "⟨8E⟩", "⟨BB⟩"]
    expect(column("GPT-2").locator("bdi")).to_have_text(spelled)
    expect(column("GPT-2")).to_contain_text(f"GPT-2 {len(spelled)} tokens")
    expect(column("GPT-2").locator("bdi ~ span").first).to_have_text("15496")
    # RoBERTa's first token is also HTML's tag for striking out.
    expect(column("RoBERTa").locator("bdi")).to_have_text(["<s>", *spelled, "</s>"])
    expect(column("BERT").locator("bdi")).to_have_text(
        [
            "[CLS]",
            "hello",
            "<",
            "script",
            ">",
            "alert",
            "(",
            "1",
            ")",
            "<",
            "/",
            "script",
            ">",
            "[UNK]",
            "[SEP]",
        ]
    )
    expect(widget.locator("script, s")).to_have_count(0)


def test_a_check_diagnoses_a_wrong_answer_and_passes_the_mended_one(lab):
    lab.open(f"work/{NAME}/{NAME}.ipynb")
    answer, check = lab.cell("def entropy("), lab.cell("check(entropy)")
    lab.run(lab.cell("from torch import Tensor"))

    lab.rewrite(answer, "def entropy(probs):", "return -(probs * probs.log()).sum(-1)")
    lab.run(answer)
    verdict = lab.run(check)
    expect(verdict).to_contain_text(re.compile(r"entropy: not yet \(\d+ of \d+ checks pass\)"))
    expect(verdict).to_contain_text(re.compile(r"gave\s+tensor\(nan\)\s+expected\s+tensor\(.*log", re.DOTALL))

    lab.rewrite(
        answer, "def entropy(probs):", "return -torch.where(probs > 0, probs * probs.log(), 0).sum(-1)"
    )
    lab.run(answer)
    expect(lab.run(check)).to_have_text(re.compile(r"^\s*entropy: all \d+ checks pass\s*$"))


def test_a_mark_given_in_formgrader_reaches_the_csv_and_the_feedback(lab, tmp_path):
    sent = {"ada.ipynb": solved(), "ben.ipynb": solved(entropy=NAN_AT_ZERO, written="It is always argmax.")}
    inbox = write_files(tmp_path / "inbox", sent)
    run(lab.course, "course", "grade", NAME, inbox)
    before = rows(lab.course / "marks.csv")
    assert (before["ada"]["written"], before["ada"]["pending"]) == ("", "2")

    lab.visit()
    lab.menu("Nbgrader", "Formgrader")
    grader = lab.page.frame_locator("iframe")
    grader.get_by_role("link", name="Manage Students").click()
    grader.get_by_role("row").filter(has_text="ada").get_by_role("link").first.click()
    for heading in ("Assignment ID", "Notebook ID"):
        grader.locator("table", has_text=heading).get_by_role("link", name=NAME).click()
    written = grader.locator(".nbgrader_cell", has_text=WRITTEN_ANSWER)
    expect(grader.locator("blockquote", has_text="For the marker: model answer and rubric")).to_be_visible()
    score, comment = written.locator("input.score"), written.locator("textarea")
    # Each box works once its saved value has arrived.
    expect(score).to_contain_class("needs_manual_grade")
    expect(comment).to_have_attribute("placeholder", re.compile("comments"))
    for box, text, api in [(score, "1.5", "grade"), (comment, "Show this from the formula.", "comment")]:
        with lab.page.expect_response(f"**/formgrader/api/{api}/*") as saving:
            box.press_sequentially(text)
            box.blur()
        assert saving.value.ok

    run(lab.course, "course", "grade", NAME, inbox)
    after = rows(lab.course / "marks.csv")
    assert (after["ada"]["written"], after["ada"]["pending"]) == ("1.5", "0")
    assert float(after["ada"]["score"]) == sum(FULL.values()) + 1.5
    assert after["ben"] == before["ben"]
    assert "Show this from the formula." in feedback(lab.course, "ada")
    assert "rubric" not in feedback(lab.course, "ada").lower()
