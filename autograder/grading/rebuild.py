"""The notebook that Formgrader shows: the release's cells and the student's work."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import is_locked

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id, is_answer
from autograder.grading.match import is_edited, is_skipped, repairs
from autograder.grading.pictures import Gallery, Pictures
from autograder.grading.written import MAX_WRITTEN_CHARACTERS, find_written, own_texts
from course_utils.execution.cells import Cell, read_cells
from course_utils.execution.code import code_of, holds_answer
from course_utils.work.match import Copies, match

FIRST_READING = "first_reading"  # In a written answer's metadata.


@dataclass(frozen=True)
class Rebuilt:
    notebook: NotebookNode
    repairs: list[str]
    notes: list[str]
    written: dict[str, str]  # By cell: the written answers that are not blank.
    pictures: Pictures  # Those that they show.


def rebuild(cells: list[Cell], assignment: Assignment) -> Rebuilt:
    """Put a student's answers into the release's cells, with their other cells in between."""
    release, notebook = read_cells(json.dumps(assignment.release).encode()), copied(assignment.template)
    copies, texts = match(cells, release), own_texts(cells, release)
    shown: set[int] = set()  # The numbers of the student's cells that have a place already.
    added: dict[int, list[NotebookNode]] = defaultdict(list)  # By the index of the cell that they follow.
    pictures: Pictures = {}
    notes, written = [], {}
    for index, original in enumerate(assignment.release.cells):
        target, name = notebook.cells[index], grade_id(original)
        is_open = original.cell_type == "code" and not name and not is_skipped(original)
        if (is_answer(original) or is_open) and (found := copies[index]):
            home = ([cell for cell in found if holds_answer(cell, name)] or found)[-1]
            target.source = home.source
            shown.add(home.number)
        elif is_written(original) and (answer := find_written(index, cells, copies, release, texts)):
            notes += answer.notes
            pictures |= answer.pictures
            shown |= {cell.number for cell in (*answer.cells, *copies[index])}
            written[name] = target.source = answer.text
            target.metadata[FIRST_READING] = answer.first_reading
            if target.cell_type == "markdown":
                target.source, target.attachments = _without_tags(answer.text), from_dict(answer.pictures)
            elif answer.pictures:
                links = "\n\n".join(f"![picture](attachment:{picture})" for picture in answer.pictures)
                added[index].append(new_markdown_cell(links, attachments=answer.pictures))

    for index, cell in _other_cells(cells, copies, texts, shown, assignment):
        added[index].append(cell)
    notebook.cells = [cell for index, kept in enumerate(notebook.cells) for cell in (kept, *added[index])]
    return Rebuilt(notebook, repairs(copies, assignment), notes, written, pictures)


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


def _other_cells(
    cells: list[Cell], copies: Copies, texts: dict[int, str], shown: set[int], assignment: Assignment
) -> Iterator[tuple[int, NotebookNode]]:
    """Yield the student's other code and text, each with the index of the release's cell that it follows."""
    origin = {cell.number: index for index, found in copies.items() for cell in found}
    place = 0
    for cell in cells:
        if cell.number in origin:
            place = origin[cell.number]
            if is_locked(assignment.release.cells[place]) and not is_edited(cell, place, assignment):
                continue
        if cell.number in shown:
            continue
        if code_of(cell) or (cell.kind == "code" and texts[cell.number]):
            yield place, new_code_cell(cell.source)
        elif texts[cell.number]:
            gallery = Gallery()
            text = gallery.take(texts[cell.number] if cell.number in origin else cell.source, cell)
            text = f"**The student's own text**\n\n{_without_tags(text[:MAX_WRITTEN_CHARACTERS])}"
            yield place, new_markdown_cell(text, attachments=gallery.pictures)


def _without_tags(text: str) -> str:
    """Formgrader renders raw HTML in the instructor's own session. With a space, `<` opens no tag."""
    return re.sub(r"<(?=[^\s=])", "< ", text)
