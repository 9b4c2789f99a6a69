"""The marker sees all of a written answer. An older release's mark is kept if its marker saw all of it."""

import base64
import json
import random
import re
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbgrader.api import Gradebook

from autograder.gradebook.manual_marks import HISTORY_TABLE
from autograder.grading.mark_migration import answer_digest
from autograder.grading.rebuild import add_banner, rebuild
from course_utils.execution.cells import read_cells
from tests.grading.instructor import grade, mark_by_hand, marks
from tests.grading.samples import NAME, RIGHT, ROOT, WRITTEN_ANSWER, code, feedback, solved, text

BIG, SMALL, OTHER = (base64.b64encode(random.Random(n).randbytes(n)).decode() for n in (60_000, 30, 33))
URI = f"data:image/png;base64,{BIG}"


def with_attachment(source, data, kind="image/png"):
    return {**text(source), "attachments": {"image.png": {kind: data}}}


def rebuilt(judge, work):
    return rebuild(read_cells(bytes(work)), judge.assignment(NAME))


def pictures_on(page):
    tags = BeautifulSoup(page, "html.parser").select("img")
    return [tag["src"].partition("base64,")[2] for tag in tags]


def as_html(notebook):
    """Render a notebook with the exporter that Formgrader uses."""
    return HTMLExporter(template_name="basic").from_notebook_node(add_banner(notebook, []))[0]


@pytest.mark.parametrize(
    "picture",
    [
        f"![scan]({URI})",
        f'![a (b)]({URI} "title")',
        f"![](<{URI}>)",
        f'<img width="300" src="{URI}" alt="scan">',
        f"<IMG SRC='{URI}'/>",
        f"<img src={URI}>",
        f"![][image1]\n\n[image1]: <{URI}>",
        f"[my scan]({URI})",
        f"![](data:image/jpg;charset=utf-8;base64,{BIG})",
        "![](" + re.sub("(.{76})", "\\1\n", URI) + ")",
    ],
    ids=range(10),
)
def test_a_picture_in_the_text_is_shown_and_cuts_nothing(judge, picture):
    notebook, record = rebuilt(judge, solved(written=f"Before.\n\n{picture}\n\nAfter."))
    assert re.fullmatch(r"(?s)Before\..{1,80}After\..{0,60}", record.written["written"]) and not record.notes
    assert pictures_on(as_html(notebook)) == [BIG]


def test_pictures_of_one_name_of_any_size_and_in_outputs_are_all_shown(judge):
    photo = BIG * 60
    output = {"output_type": "display_data", "data": {"image/png": OTHER}, "metadata": {}}
    work = solved().change(
        "written",
        **{k: v for k, v in with_attachment("![](attachment:image.png)", SMALL).items() if k != "metadata"},
    )
    work.after(
        "written",
        with_attachment('<img src="attachment:image.png">', photo, "image/gif"),
        {**code("plot()"), "outputs": [output]},
    )
    notebook, _ = rebuilt(judge, work)
    assert pictures_on(as_html(notebook)) == [SMALL, photo, OTHER]


@pytest.mark.parametrize(
    "picture", ["![a](attachment:gone.png)", "![a](my scan.png)", "![a](data:text/html;base64,AAAA)"]
)
def test_a_picture_that_cannot_be_shown_is_noted(judge, picture):
    notebook, record = rebuilt(judge, solved(written=f"See the attachment: {picture}"))
    assert "See the attachment: [picture that cannot be shown: a]" in as_html(notebook)
    assert "a picture is not in the notebook" in record.notes[0]


@pytest.mark.parametrize("save", ["colab", "strip"])
def test_every_cell_of_an_answer_is_read_in_order(judge, save):
    raw, formula = {**text("Four."), "cell_type": "raw"}, "$$\nx\n\n$$"
    work = solved(written="Two.").after(
        "written", "# Three.", raw, "five = 5", text(formula), RIGHT["entropy"]
    )
    work.cells.insert(work.cells.index(work["written"]), text("One."))
    expected = f"One.\n\nTwo.\n\nThree.\n\nFour.\n\n```python\nfive = 5\n```\n\n{formula}"
    _, record = rebuilt(judge, getattr(work, save)())
    assert record.written == {"written": expected}


def test_a_split_answer_is_joined_and_a_draft_is_not_repeated(judge):
    work = solved(written="One.").duplicate("written", "Two", "Two, and three.")
    _, record = rebuilt(judge, work)
    assert record.written == {"written": "One.\n\nTwo, and three."}


def test_text_elsewhere_is_shown_in_its_place_and_stays_text(judge):
    notebook, record = rebuilt(judge, solved().last(text("PS <script>x</script>"), "# PPS"))
    assert record.written == {"written": WRITTEN_ANSWER}
    assert [cell.source.splitlines()[-1] for cell in notebook.cells[-2:]] == [
        "PS < script>x< /script>",
        "# PPS",
    ]


def test_the_text_of_an_earlier_release_is_no_answer(judge):
    with zipfile.ZipFile(ROOT / "tests/released/08cff8e-term.zip") as term:
        notebook, record = rebuilt(judge, term.read(f"release/{NAME}/{NAME}.ipynb"))
    assert record.written == {} and len(notebook.cells) == len(judge.assignment(NAME).release.cells)


def store_legacy_digests(seen):
    """Store with each mark what older releases stored: a digest of the words and pictures that they read."""
    with Gradebook("sqlite:///gradebook.db") as book:
        for sent in book.notebook_submissions(NAME, NAME):
            row = HISTORY_TABLE.c.notebook_id == sent.id
            state = json.loads(book.db.execute(HISTORY_TABLE.select().where(row)).one().state)
            words, pictures = seen[sent.student.id]
            state["answers"]["written"] = {"digest": answer_digest([words.split(), pictures]), "text": words}
            book.db.execute(HISTORY_TABLE.update().where(row).values(state=json.dumps(state)))
        book.db.commit()


@pytest.mark.slow
def test_an_earlier_mark_stands_unless_a_part_of_the_answer_was_hidden(course):
    small, big, pasted = f"![](data:image/png;base64,{SMALL})", f"![]({URI}) So.", "![](attachment:image.png)"
    pictures = {"image.png": {"image/png": SMALL}}
    seen_whole = {
        "small": (solved(written=small), small, {}),
        "pasted": (solved(written=pasted).change("written", attachments=pictures), pasted, pictures),
        "code": (solved().after("written", "print(3)"), WRITTEN_ANSWER, {}),
    }
    hidden = {
        "big": (solved(written=big), big[:50_000], {}),
        "comment": (solved().after("written", "# And so on."), WRITTEN_ANSWER, {}),
    }
    cases = seen_whole | hidden
    grade(NAME, {f"{student}.ipynb": work for student, (work, *_) in cases.items()})
    for student in cases:
        mark_by_hand(NAME, student, "written", 1)
    store_legacy_digests({student: seen for student, (_, *seen) in cases.items()})

    # One of them sends the same answer again, in another file.
    output = grade(NAME, {"pasted.ipynb": cases["pasted"][0].after("setup", "x = 1")}, "--force")
    assert {s: row["written"] for s, row in marks().items()} == {s: "1" * (s in seen_whole) for s in cases}
    assert "big: written: a part of the answer was not shown when it was marked 1 / 2" in output
    assert pictures_on(feedback(course, "big")) == [BIG] and "So." in feedback(course, "big")

    mark_by_hand(NAME, "big", "written", 2)
    grade(NAME, None, "--force")
    assert marks()["big"]["written"] == "2" and Path("marks.csv").stat().st_size < 5000


def test_a_code_cell_in_the_answer_comes_with_what_it_printed_and_showed(judge):
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["<b>345600\n"]},
        {"output_type": "execute_result", "data": {"text/plain": "42"}, "metadata": {}},
    ]
    notebook, record = rebuilt(
        judge, solved().after("written", {**code("print(450 * 768)\n6 * 7"), "outputs": outputs})
    )
    assert record.written["written"].endswith("```text\n<b>345600\n42\n```")
    assert "<b>345600" not in as_html(notebook) and "345600" in as_html(notebook)
