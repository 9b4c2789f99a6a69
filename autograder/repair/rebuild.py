"""The notebook that is graded and that Formgrader shows: the release's cells and the student's work."""

import copy
import re
from collections import defaultdict

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import is_locked

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id, is_answer
from autograder.record import KEY, Record
from autograder.repair.match import (
    Copies,
    code_of,
    holds_answer,
    is_edited,
    is_skipped,
    lines,
    match,
    repairs,
)
from autograder.repair.read import Cell

MAX_WRITTEN_CHARACTERS = 50_000


def rebuild(cells: list[Cell], assignment: Assignment, record: Record) -> NotebookNode:
    """A cell with the student's code gets `metadata.course.number`, its place in the file that was sent."""
    release = assignment.release.cells
    copies = match(cells, release)
    record.repairs += repairs(copies, assignment)
    origin = {cell.number: index for index, found in copies.items() for cell in found}
    notebook = copy.deepcopy(assignment.template)

    homes: dict[int, Cell] = {}
    for index, original in enumerate(release):
        is_open = original.cell_type == "code" and not grade_id(original) and not is_skipped(original)
        if (is_answer(original) or is_open) and (found := copies[index]):
            homes[index] = ([cell for cell in found if holds_answer(cell, grade_id(original))] or found)[-1]
            notebook.cells[index].source = homes[index].source
            notebook.cells[index].metadata[KEY] = {"number": homes[index].number}
        elif is_written(original):
            _fill_written(notebook.cells[index], index, cells, copies, release, record)

    added, place = defaultdict(list), 0
    for cell in cells:
        index_, source = origin.get(cell.number), cell.source
        if index_ is not None:
            place, original = index_, release[index_]
            if homes.get(place) is cell or (is_locked(original) and not is_edited(cell, place, assignment)):
                continue
            if is_skipped(original):
                source = "\n\n".join(s.source for s in code_of(cell) if s.is_definition)
        if code_of(cell) and source:
            facts = {
                "number": cell.number,
                "earlier_copy_of": grade_id(release[place]) if index_ in homes else "",
            }
            added[place].append(new_code_cell(source, metadata={KEY: facts}))
    notebook.cells = [cell for i, kept in enumerate(notebook.cells) for cell in (kept, *added[i])]
    return _with_ids(notebook)


def with_banner(notebook: NotebookNode, lines: list[str]) -> NotebookNode:
    """Tell whoever opens it in Formgrader. The lines hold file names, so they go in a code block."""
    if lines:
        text = "**From the autograder**\n\n" + "\n".join(f"    {' '.join(line.split())}" for line in lines)
        notebook.cells.insert(0, new_markdown_cell(text))
    return _with_ids(notebook)


def _with_ids(notebook: NotebookNode) -> NotebookNode:
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return notebook


def _fill_written(
    target: NotebookNode,
    index: int,
    cells: list[Cell],
    copies: Copies,
    release: list[NotebookNode],
    record: Record,
) -> None:
    """The answer cell's text; if it is untouched, what the student wrote near the question, or anywhere."""
    given = {line for cell in release for line in lines(cell.source)}
    name = grade_id(target)
    texts = {
        cell.number: "\n".join(line for line in cell.source.splitlines() if line.strip() not in given).strip()
        for cell in cells
    }
    chosen = [cell for cell in copies[index] if texts[cell.number]][-1:]
    text = chosen[0].source if chosen else ""
    start = max((cell.number for i in range(index) for cell in copies[i][:1]), default=0)
    end = min(
        (c.number for i in range(index + 1, len(release)) for c in copies[i][:1]), default=len(cells) + 1
    )
    taken = {cell.number for i, found in copies.items() if grade_id(release[i]) for cell in found}
    own = [cell for cell in cells if texts[cell.number] and cell.number not in taken]
    prose = [cell for cell in own if cell.kind != "code" and not code_of(cell)]
    if chosen:
        more = [cell for cell in prose if chosen[0].number < cell.number < end]
    else:
        more = [cell for cell in own if start <= cell.number < end] or prose
        if more:
            numbers = ", ".join(str(cell.number) for cell in more[:5])
            record.notes.append(f"the {name} answer was taken from cell {numbers}")
    if not chosen and not more:
        return
    text = "\n\n".join([text, *(texts[cell.number] for cell in more)]).strip()
    if len(text) > MAX_WRITTEN_CHARACTERS:
        record.notes.append(f"{name}: cut to {MAX_WRITTEN_CHARACTERS:,} characters")
    record.written[name] = text[:MAX_WRITTEN_CHARACTERS]
    target.source = record.written[name]
    if target.cell_type == "markdown":
        # Formgrader renders raw HTML in the instructor's own session. With a space, `<` opens no tag.
        target.source = re.sub(r"<(?=[^\s=])", "< ", target.source)
        target.attachments = {key: image for cell in chosen + more for key, image in cell.images.items()}
