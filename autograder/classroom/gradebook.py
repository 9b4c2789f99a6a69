"""nbgrader's gradebook, opened once and used by one thread at a time, so that SQLite's lock is never met."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbformat import NotebookNode
from nbgrader.api import Base, Grade, Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import determine_grade, is_grade
from sqlalchemy import Engine, NullPool, create_engine, event, inspect
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DatabaseError, OperationalError
from traitlets.config import Config

from autograder.assignment import Assignment, is_written
from autograder.cells import grade_id, is_test
from autograder.classroom.submitted import folder_of, handed_in_at
from autograder.grading import Graded
from autograder.grading.record import Record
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
    """Meanwhile, a gradebook that is locked, full or damaged is a `CourseError`."""
    event.listen(Engine, "handle_error", _in_plain_words)
    try:
        _create_if_absent(course.db_url)
        with Gradebook(course.db_url, course.course_id) as _open[course.db_url]:
            yield
    finally:
        _open.pop(course.db_url, None)
        event.remove(Engine, "handle_error", _in_plain_words)


def _in_plain_words(context: ExceptionContext) -> None:
    """Raised from here, it gets past nbgrader, which would print a traceback for the database's own error."""
    if type(context.sqlalchemy_exception) in (OperationalError, DatabaseError):
        reason = str(context.original_exception).partition("\n")[0]
        remedy = "Close the program that has it open" if "locked" in reason else "Mend that"
        name = context.engine.url.database if context.engine else "The gradebook"
        raise CourseError(f"{name} could not be used: {reason}. {remedy}, and run the command again.")


def _create_if_absent(url: str) -> None:
    """nbgrader would start the `alembic` program, which takes seconds, only to learn the schema's version."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def save_marks(
    course: CourseDirectory,
    assignment: Assignment,
    student: str,
    graded: Graded,
    config: Config,
    is_new_work: bool = True,
) -> None:
    """What could not be graded has no automatic mark, and is flagged. Manual marks and comments stay."""
    name, record = assignment.name, graded.record
    cells = {grade_id(cell): cell for cell in graded.notebook.cells if is_grade(cell)}
    time = handed_in_at(folder_of(course, student, name))
    with gradebook(course) as book:
        with book.db.no_autoflush:
            book.update_or_create_student(student)
            submission = book.update_or_create_submission(
                name, student, **({"timestamp": time} if time else {})
            )
        sent = book.find_submission_notebook(name, name, student)
        names = {cell.id: cell.name for cell in (*sent.notebook.grade_cells, *sent.notebook.solution_cells)}
        for grade in sent.grades:
            _set_automatic(grade, _score(cells[names.get(grade.cell_id) or grade.name], record), is_new_work)
        for comment in sent.comments:
            cell = cells.get(names.get(comment.cell_id, ""))
            is_blank = cell is not None and is_written(cell) and grade_id(cell) not in record.written
            comment.auto_comment = "No response." if is_blank and not record.cause else None
        sent.flagged = sent.flagged or bool(record.cause or record.doubts)
        sent.late_submission_penalty, is_late = None, submission.total_seconds_late > 0
        book.db.commit()
        if is_late and not record.cause:
            ids = {"notebook": name, "assignment": name, "student": student, "db_url": course.db_url}
            AssignLatePenalties(config=config, log=course.log).preprocess(graded.notebook, {"nbgrader": ids})


def _score(cell: NotebookNode, record: Record) -> float | None:
    if record.cause:
        return None
    if is_test(cell):
        return cell.metadata.nbgrader.points if grade_id(cell) in record.passed else 0
    blank_or_pending: float | None = determine_grade(cell)[0]
    return blank_or_pending


def _set_automatic(grade: Grade, score: float | None, is_new_work: bool) -> None:
    """A manual mark needs another look if the work, or the automatic mark under it, has changed."""
    if grade.manual_score is None:
        grade.needs_manual_grade = score is None
    elif is_new_work or score != grade.auto_score:
        grade.needs_manual_grade = True
    grade.auto_score = score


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
