"""The gradebook's own list of an assignment's cells, kept up with the master."""

import json
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, Gradebook, GradeCell, Notebook, SolutionCell, SourceCell, TaskCell
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from autograder.assignment import Assignment
from autograder.cells import grade_id
from autograder.gradebook.database import gradebook
from autograder.gradebook.manual_marks import POINTS, HandMarks
from autograder.gradebook.save_marks import entries, note_answers
from course_utils.errors import CourseError


class UpdateCells(SaveCells):
    """`SaveCells`, which also lets a master gain and lose tests after students have been graded."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        ids = resources["nbgrader"]
        with Gradebook(ids["db_url"]) as book:
            for notebook in book.find_assignment(ids["assignment"]).notebooks:
                if notebook.name == ids["notebook"] and notebook.submissions:
                    _follow_the_points(book, notebook, nb.cells)
                    _reconcile(book, notebook, nb.cells)
        return super().preprocess(nb, resources)


def register(course: CourseDirectory, assignment: Assignment) -> None:
    """Bring the gradebook up to date with the master, as `generate_assignment` does, but release nothing."""
    name, cells = assignment.name, [cell for cell in assignment.template.cells if grade_id(cell)]
    note_answers(course, name)
    with gradebook(course) as book:
        row = book.update_or_create_assignment(name)
        if not (notebooks := row.notebooks):
            _add_notebook(book, Notebook(name=name, assignment=row), assignment.template)
            return
        known = {cell.name: cell.checksum for notebook in notebooks for cell in notebook.source_cells}
        known_points = {cell.name: cell.max_score for notebook in notebooks for cell in notebook.grade_cells}
    checksums = {grade_id(cell): cell.metadata.nbgrader.get("checksum") for cell in cells}
    points = {grade_id(cell): cell.metadata.nbgrader.points for cell in cells if is_grade(cell)}
    if (known, known_points) != (checksums, points):
        resources = {"nbgrader": {"notebook": name, "assignment": name, "db_url": course.db_url}}
        UpdateCells().preprocess(assignment.template, resources)


def _add_notebook(book: Gradebook, notebook: Notebook, template: NotebookNode) -> None:
    """Add the rows that `SaveCells` would, with one commit in place of two for each cell."""
    notebook.kernelspec = json.dumps(template.metadata.get("kernelspec", {}))
    book.db.add(notebook)
    for kind, is_kind in ((GradeCell, is_grade), (SolutionCell, is_solution), (TaskCell, is_task)):
        for cell in filter(is_kind, template.cells):
            book.db.add(row := kind(name=grade_id(cell), notebook=notebook))
            if kind is not SolutionCell:
                row.max_score, row.cell_type = float(cell.metadata.nbgrader.points), cell.cell_type
    for cell in filter(_has_source_row, template.cells):
        text = {"source": cell.source, "checksum": cell.metadata.nbgrader.get("checksum")}
        kind = {"cell_type": cell.cell_type, "locked": is_locked(cell)}
        book.db.add(SourceCell(name=grade_id(cell), notebook=notebook, **kind, **text))
    book.db.commit()


def _has_source_row(cell: NotebookNode) -> bool:
    return bool(is_grade(cell) or is_solution(cell) or is_locked(cell) or is_task(cell))


def _follow_the_points(book: Gradebook, notebook: Notebook, cells: list[NotebookNode]) -> None:
    """A mark out of 2 says nothing out of 4."""
    points = {grade_id(cell): cell.metadata.nbgrader.points for cell in filter(is_grade, cells)}
    changed = [
        cell.name for cell in notebook.grade_cells if points.get(cell.name, cell.max_score) != cell.max_score
    ]
    for sent in notebook.submissions if changed else ():
        (grades, _), by_hand = entries(sent), HandMarks.read(book, sent)
        for name in changed:
            by_hand.set_aside(name, POINTS, grades[name])
        by_hand.write(book, sent)


def _reconcile(book: Gradebook, notebook: Notebook, cells: list[NotebookNode]) -> None:
    """Add and remove rows until their names are the master's. `SaveCells` then fills them in."""
    graded = {
        grade_id(cell): {"max_score": cell.metadata.nbgrader.points, "cell_type": cell.cell_type}
        for cell in filter(is_grade, cells)
    }
    answered: dict[str, dict[str, Any]] = {grade_id(cell): {} for cell in filter(is_solution, cells)}
    kept = {grade_id(cell): {"cell_type": cell.cell_type} for cell in filter(_has_source_row, cells)}
    kinds: list[tuple[Any, Any, list[Any], dict[str, Any]]] = [
        (GradeCell, Grade, notebook.grade_cells, graded),
        (SolutionCell, Comment, notebook.solution_cells, answered),
        (SourceCell, None, list(notebook.source_cells), kept),
    ]
    db = book.db
    for cell_kind, entry_kind, old, new in kinds:
        for cell in (cell for cell in old if cell.name not in new):
            for entry in db.query(entry_kind).filter_by(cell_id=cell.id) if entry_kind else ():
                _refuse_if_manual(entry)
                db.delete(entry)
            db.delete(cell)
        for name in new.keys() - {cell.name for cell in old}:
            db.add(cell := cell_kind(name=name, notebook=notebook, **new[name]))
            db.flush()
            if entry_kind:
                db.add_all(entry_kind(cell_id=cell.id, notebook=sent) for sent in notebook.submissions)
    db.commit()


def _refuse_if_manual(entry: Grade | Comment) -> None:
    if any(
        getattr(entry, name, None) not in (None, "")
        for name in ("manual_score", "extra_credit", "manual_comment")
    ):
        raise CourseError(
            f"The master no longer has the cell {entry.name}, where {entry.student.id} has a manual mark or "
            "comment. Put the cell back, or clear that in Formgrader."
        )
