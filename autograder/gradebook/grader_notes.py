"""What the marker sees under an answer in Formgrader. Feedback is never made from this notebook."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id
from autograder.gradebook.manual_marks import ANSWER, POINTS, UNSEEN, HandMarks, SetAside
from autograder.grading.rebuild import with_banner

MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*$", re.MULTILINE)
# Formgrader would let a photograph, or a sentence in a code cell, run off the page.
FIT_TO_PAGE = "<style>img { max-width: 100% } div.highlight pre { white-space: pre-wrap }</style>"
CHANGES = {
    ANSWER: "the answer changed after",
    POINTS: "its points changed after",
    UNSEEN: "a part of the answer was not shown when",
}


def rubrics(assignment: Assignment) -> dict[str, NotebookNode]:
    """By written question, the master's model answer and rubric."""
    found = {}
    for cell in filter(is_written, assignment.master.cells):
        text = MARKER.sub("", cell.source).strip()
        title = f"**For the marker: model answer and rubric, for {cell.metadata.nbgrader.points:g} points**"
        text = _as_text(text) if cell.cell_type == "code" else text
        quoted = "\n".join(f"> {line}" for line in f"{title}\n\n{text}".splitlines())
        found[grade_id(cell)] = new_markdown_cell(
            quoted, id="rubric", attachments=cell.get("attachments", {})
        )
    return found


def add_margin(notebook: NotebookNode, assignment: Assignment, marks: HandMarks, team: str) -> None:
    guides, cells = rubrics(assignment), []
    for cell in notebook.cells:
        name = grade_id(cell)
        cells += [cell, *(new_markdown_cell(_earlier(old)) for old in reversed(marks.earlier(name)))]
        cells += [guides[name]] if name in guides else []
    notebook.cells = [*cells, new_markdown_cell(FIT_TO_PAGE)] if guides else cells
    shared = f"{team}: mark one member, and the others get the marks and comments that they lack."
    with_banner(notebook, [shared] if team else [])


def was_marked(old: SetAside) -> str:
    """
    >>> was_marked(SetAside("written", "points", "", "", 1.5, None, 2.0))
    'its points changed after it was marked 1.5 / 2'
    """
    what = CHANGES[old.changed]
    if old.points is None:
        return f"{what} it was commented on"
    parts = [f"{old.score:g} / {old.points:g}" if old.score is not None else "", f"{old.extra or 0:g} extra"]
    return f"{what} it was marked {' and '.join(filter(None, parts[: 1 + bool(old.extra)]))}"


def _earlier(old: SetAside) -> str:
    parts = [f"**Set aside:** {was_marked(old)}."]
    parts += ["The comment was:", _as_text(old.comment)] if old.comment else []
    parts += ["The answer was:", _as_text(old.text)] if old.text and old.changed == ANSWER else []
    return "\n\n".join(parts)


def _as_text(text: str) -> str:
    """Formgrader renders raw HTML in the instructor's own session, but none in a code block."""
    return "\n".join(f"    {line}" for line in text.splitlines())
