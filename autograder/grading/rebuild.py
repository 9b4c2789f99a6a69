"""The notebook that Formgrader shows: the release's cells and the student's work."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import is_locked

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id, is_answer
from autograder.grading.match import Copies, is_edited, is_skipped, match, repairs
from autograder.grading.written import find_written
from course_utils.execution.cells import Cell
from course_utils.execution.code import code_of, holds_answer


@dataclass(frozen=True)
class Rebuilt:
    notebook: NotebookNode
    repairs: list[str]
    notes: list[str]
    written: dict[str, str]  # By cell: the written answers that are not blank.


def rebuild(cells: list[Cell], assignment: Assignment) -> Rebuilt:
    release, notebook = assignment.release.cells, copied(assignment.template)
    copies = match(cells, release)
    homes: dict[int, Cell] = {}
    notes, written = [], {}
    for index, original in enumerate(release):
        target, name = notebook.cells[index], grade_id(original)
        is_open = original.cell_type == "code" and not name and not is_skipped(original)
        if (is_answer(original) or is_open) and (found := copies[index]):
            homes[index] = ([cell for cell in found if holds_answer(cell, name)] or found)[-1]
            target.source = homes[index].source
        elif is_written(original) and (answer := find_written(index, cells, copies, release)):
            notes += answer.notes
            written[name] = target.source = answer.text
            if target.cell_type == "markdown":
                # Formgrader renders raw HTML in the instructor's own session. With a space, `<` opens no tag.
                target.source = re.sub(r"<(?=[^\s=])", "< ", answer.text)
                target.attachments = from_dict(answer.images)

    added = _own_code(cells, copies, homes, assignment)
    notebook.cells = [cell for index, kept in enumerate(notebook.cells) for cell in (kept, *added[index])]
    return Rebuilt(notebook, repairs(copies, assignment), notes, written)


def copied(notebook: NotebookNode) -> NotebookNode:
    """Several times as fast as `deepcopy`."""
    return json.loads(json.dumps(notebook), object_hook=NotebookNode)


def with_banner(notebook: NotebookNode, lines: Sequence[str]) -> NotebookNode:
    """Tell whoever opens it in Formgrader. The lines hold file names, so they go in a code block."""
    if lines:
        text = "**From the autograder**\n\n" + "\n".join(f"    {' '.join(line.split())}" for line in lines)
        notebook.cells.insert(0, new_markdown_cell(text))
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return notebook


def _own_code(
    cells: list[Cell], copies: Copies, homes: dict[int, Cell], assignment: Assignment
) -> dict[int, list[NotebookNode]]:
    """The student's other code, by the index of the release's cell that it follows."""
    origin = {cell.number: index for index, found in copies.items() for cell in found}
    added, place = defaultdict(list), 0
    for cell in cells:
        if cell.number in origin:
            place = origin[cell.number]
            is_untouched = is_locked(assignment.release.cells[place]) and not is_edited(
                cell, place, assignment
            )
            if homes.get(place) is cell or is_untouched:
                continue
        if code_of(cell):
            added[place].append(new_code_cell(cell.source))
    return added
