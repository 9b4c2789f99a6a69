"""Describe the released cells that a student deleted, duplicated, edited or moved."""

from collections import defaultdict

from nbformat import NotebookNode, from_dict
from nbgrader.utils import compute_checksum, is_locked

from autograder.assignment import Assignment, is_written
from autograder.cells import SKIP_TAG, grade_id, is_test
from course_utils.execution.cells import Cell, stripped_lines
from course_utils.work.match import CellMatches


def is_skipped(cell: NotebookNode) -> bool:
    """Say whether a released cell is tagged as one that grading does not run."""
    return SKIP_TAG in cell.metadata.get("tags", [])


def is_edited(cell: Cell, index: int, assignment: Assignment) -> bool:
    """Say whether a cell differs from the release's cell `index`, and also from its own stored checksum."""
    released = assignment.release.cells[index]
    versions = [released, *(c for c in assignment.master.cells if grade_id(c) == grade_id(released) != "")]
    if any(stripped_lines(cell.source) == stripped_lines(version.source) for version in versions):
        return False
    # The checksum recognizes an unedited cell of an earlier release.
    sent = from_dict({"source": cell.source, "cell_type": cell.kind, "metadata": {"nbgrader": cell.nbgrader}})
    try:
        return bool(compute_checksum(sent) != cell.nbgrader["checksum"])
    except (KeyError, TypeError, ValueError, AttributeError):
        return True


def describe_repairs(copies: CellMatches, assignment: Assignment) -> list[str]:
    """Return one note for each kind of repair that rebuilding the notebook makes."""
    repaired: dict[str, list[str]] = defaultdict(list)
    graded = {i: c for i, c in enumerate(assignment.release.cells) if grade_id(c) and not is_skipped(c)}
    for index, released in graded.items():
        name, found = grade_id(released), copies[index]
        if not found:
            repaired["restored the missing"].append(name)
        elif len(found) > 1:
            kept = "kept one copy of" if is_locked(released) else "kept the last answered copy of"
            kept = "joined the copies of" if is_written(released) else kept
            repaired[f"{kept} the duplicated"].append(name)
        if any(cell.grade_id != name for cell in found):
            repaired["metadata was missing, so found by name or text:"].append(name)
        if any(cell.was_text or cell.kind != released.cell_type for cell in found):
            repaired["restored the type of the"].append(name)
        if is_locked(released) and any(is_edited(cell, index, assignment) for cell in found):
            repaired["restored the edited"].append(name)
        if is_test(released) and any(SKIP_TAG in cell.tags for cell in found):
            repaired[f"ignored the {SKIP_TAG} tag on the"].append(name)
    notes = [f"{repair} {_list_cells(names)}" for repair, names in repaired.items()]
    order = [copies[index][0].number for index in graded if len(copies[index]) == 1]
    if order != sorted(order):
        notes.append("put moved cells back in order")
    return notes


def _list_cells(names: list[str]) -> str:
    more = f" and {len(names) - 4} more" if len(names) > 4 else ""
    noun = "cells" if len(names) > 1 else "cell"
    return f"{noun} {', '.join(names[:4])}{more}"
