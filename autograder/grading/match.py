"""What happened to the release's cells in a student's notebook."""

from collections import defaultdict

from nbformat import NotebookNode, from_dict
from nbgrader.utils import compute_checksum, is_locked

from autograder.assignment import Assignment, is_written
from autograder.cells import SKIP_TAG, grade_id, is_test
from course_utils.execution.cells import Cell, lines
from course_utils.work.match import Copies


def is_skipped(cell: NotebookNode) -> bool:
    return SKIP_TAG in cell.metadata.get("tags", [])


def is_edited(cell: Cell, index: int, assignment: Assignment) -> bool:
    """Against today's release or, by the cell's own checksum, the one that the student was given."""
    released = assignment.release.cells[index]
    versions = [released, *(c for c in assignment.master.cells if grade_id(c) == grade_id(released) != "")]
    if any(lines(cell.source) == lines(version.source) for version in versions):
        return False
    as_sent = from_dict(
        {"source": cell.source, "cell_type": cell.kind, "metadata": {"nbgrader": cell.nbgrader}}
    )
    try:
        return bool(compute_checksum(as_sent) != cell.nbgrader["checksum"])
    except (KeyError, TypeError, ValueError, AttributeError):
        return True


def repairs(copies: Copies, assignment: Assignment) -> list[str]:
    """What rebuilding puts right, in words."""
    faults: dict[str, list[str]] = defaultdict(list)
    graded = {
        i: cell for i, cell in enumerate(assignment.release.cells) if grade_id(cell) and not is_skipped(cell)
    }
    for index, original in graded.items():
        name, found = grade_id(original), copies[index]
        if not found:
            faults["restored the missing"].append(name)
        elif len(found) > 1:
            kept = "kept one copy of" if is_locked(original) else "kept the last answered copy of"
            kept = "joined the copies of" if is_written(original) else kept
            faults[f"{kept} the duplicated"].append(name)
        if any(cell.grade_id != name for cell in found):
            faults["metadata was missing, so found by name or text:"].append(name)
        if any(cell.retyped or cell.kind != original.cell_type for cell in found):
            faults["restored the type of the"].append(name)
        if is_locked(original) and any(is_edited(cell, index, assignment) for cell in found):
            faults["restored the edited"].append(name)
        if is_test(original) and any(SKIP_TAG in cell.tags for cell in found):
            faults[f"ignored the {SKIP_TAG} tag on the"].append(name)
    notes = [f"{what} {_cells(names)}" for what, names in faults.items()]
    order = [copies[index][0].number for index in graded if len(copies[index]) == 1]
    if order != sorted(order):
        notes.append("put moved cells back in order")
    return notes


def _cells(names: list[str]) -> str:
    more = f" and {len(names) - 4} more" if len(names) > 4 else ""
    noun = "cells" if len(names) > 1 else "cell"
    return f"{noun} {', '.join(names[:4])}{more}"
