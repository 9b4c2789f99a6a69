"""nbgrader's gradebook, opened once and used by one thread at a time, so that SQLite's lock is never met."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbformat import NotebookNode
from nbgrader.api import (
    Base,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    MissingEntry,
    Notebook,
    SolutionCell,
    SourceCell,
)
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import is_grade
from sqlalchemy import NullPool, create_engine, inspect

from autograder.assignment import Assignment
from autograder.cells import grade_id
from course_utils.errors import CourseError

_turn = threading.RLock()
_open: dict[str, Gradebook] = {}


@contextmanager
def gradebook(course: CourseDirectory) -> Iterator[Gradebook]:
    """Inside `kept_open` this costs nothing. Opening one anew costs more than grading a notebook."""
    with _turn:
        if book := _open.get(course.db_url):
            try:
                yield book
            finally:
                book.db.remove()
        else:
            with Gradebook(course.db_url, course.course_id) as book:
                yield book


@contextmanager
def kept_open(course: CourseDirectory) -> Iterator[None]:
    _create_if_absent(course.db_url)
    with Gradebook(course.db_url, course.course_id) as _open[course.db_url]:
        try:
            yield
        finally:
            del _open[course.db_url]


def _create_if_absent(url: str) -> None:
    """nbgrader would start the `alembic` program, which takes seconds, only to learn the schema's version."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


class UpdateCells(SaveCells):
    """`SaveCells`, which also lets a master gain and lose tests after students have been graded."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        try:
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
        except MissingEntry:
            notebook = None
        if notebook and notebook.submissions:
            self._reconcile(notebook)
        super()._create_notebook(nb)

    def _reconcile(self, notebook: Notebook) -> None:
        db = self.gradebook.db
        kinds: list[tuple[Any, Any, list[Any], dict[str, Any]]] = [
            (GradeCell, Grade, notebook.grade_cells, self.new_grade_cells),
            (SolutionCell, Comment, notebook.solution_cells, self.new_solution_cells),
            (SourceCell, None, list(notebook.source_cells), self.new_source_cells),
        ]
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


def register(course: CourseDirectory, assignment: Assignment) -> None:
    """Bring the gradebook up to date with the master, as `generate_assignment` does, but release nothing."""
    name, cells = assignment.name, [cell for cell in assignment.template.cells if grade_id(cell)]
    with gradebook(course) as book:
        notebooks = book.update_or_create_assignment(name).notebooks
        known = {cell.name: cell.checksum for notebook in notebooks for cell in notebook.source_cells}
        points = {cell.name: cell.max_score for notebook in notebooks for cell in notebook.grade_cells}
    wanted = {grade_id(cell): cell.metadata.nbgrader.points for cell in cells if is_grade(cell)}
    if points != wanted or known != {
        grade_id(cell): cell.metadata.nbgrader.get("checksum") for cell in cells
    }:
        resources = {"nbgrader": {"notebook": name, "assignment": name, "db_url": course.db_url}}
        UpdateCells().preprocess(assignment.template, resources)


def rename_student(course: CourseDirectory, assignment: str, old: str, new: str) -> None:
    """Move one submission, with its marks and comments, to another id."""
    steps = (course.feedback_directory, course.autograded_directory, course.submitted_directory)
    moves = [[Path(course.format_path(step, id_, assignment)) for id_ in (old, new)] for step in steps]
    if moves[-1][1].exists() or not moves[-1][0].exists():
        return
    with gradebook(course) as book:
        if submission := next((s for s in book.student_submissions(old) if s.name == assignment), None):
            submission.student = book.update_or_create_student(new)
            book.db.commit()
            if not book.student_submissions(old):
                book.remove_student(old)
    for source, target in moves:
        if source.exists() and not target.exists():
            target.parent.mkdir(exist_ok=True)
            source.rename(target)


def _refuse_if_manual(entry: Grade | Comment) -> None:
    if any(
        getattr(entry, name, None) not in (None, "")
        for name in ("manual_score", "extra_credit", "manual_comment")
    ):
        raise CourseError(
            f"The master no longer has the cell {entry.name}, where {entry.student.id} has a manual mark or "
            "comment. Put the cell back, or clear that in Formgrader."
        )
