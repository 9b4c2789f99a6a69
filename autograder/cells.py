"""Find the masters, and group a master's cells into exercises by their nbgrader ids.

The ids follow this pattern:
setup               locked: the imports that answers and tests share
softmax             the answer
softmax-check       locked, no points: `check(softmax)`
softmax-<aspect>    a hidden test with points; its opening comment says what it tests
written             the question that is marked by hand
real-model          tagged `skip-execution`: the answers drive a real model
"""

import re
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from course_utils.errors import CourseError
from course_utils.folders import assignment_notebooks

SKIP_TAG = "skip-execution"
STATED_POINTS = re.compile(r"\b\d+(?:\.\d+)? points?\b")


@dataclass(frozen=True)
class Exercise:
    """An answer cell and its hidden tests."""

    name: str
    answer: NotebookNode
    tests: list[NotebookNode]


def grade_id(cell: NotebookNode) -> str:
    """Return the cell's nbgrader id, or "" if it has none."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def exercise_of(cell_name: str) -> str:
    """Return the exercise to which a cell id belongs.

    >>> exercise_of("top_p-batches")
    'top_p'
    """
    return cell_name.partition("-")[0]


def is_answer(cell: NotebookNode) -> bool:
    """Say whether a cell holds a student's code, which tests will grade."""
    return bool(cell.cell_type == "code" and is_solution(cell) and not is_grade(cell))


def is_test(cell: NotebookNode) -> bool:
    """Say whether a cell is a hidden test with points."""
    return bool(cell.cell_type == "code" and is_grade(cell) and not is_solution(cell))


def exercises(notebook: NotebookNode) -> list[Exercise]:
    """List a notebook's code exercises in order."""
    tests = [cell for cell in notebook.cells if is_test(cell)]
    return [
        Exercise(grade_id(cell), cell, [t for t in tests if exercise_of(grade_id(t)) == grade_id(cell)])
        for cell in notebook.cells
        if is_answer(cell)
    ]


def masters(root: Path, assignment: str | None = None) -> list[Path]:
    """List the masters, `source/<name>/<name>.ipynb`: all of them, or the one asked for."""
    if not (found := assignment_notebooks(root / "source")):
        raise CourseError(f"{root} has no source/<name>/<name>.ipynb. Run this in the course folder.")
    chosen = [path for path in found if assignment in (None, path.stem)]
    if not chosen:
        names = ", ".join(path.stem for path in found)
        raise CourseError(f"There is no assignment {assignment!r}. The course has {names}.")
    return chosen
