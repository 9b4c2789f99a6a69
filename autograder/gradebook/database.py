"""nbgrader's gradebook, opened once and used by one thread at a time, so that SQLite's lock is never met."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout
from nbgrader.api import Base, Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import Engine, NullPool, create_engine, event, inspect
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DatabaseError, OperationalError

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


@contextmanager
def held(course: CourseDirectory) -> Iterator[None]:
    """`kept_open`, for one command at a time."""
    try:
        lock = FileLock(Path(course.root, "gradebook.db.lock")).acquire(timeout=0)
    except Timeout as error:
        raise CourseError("Another `course grade` is running in this course. Wait for it to end.") from error
    with lock, kept_open(course):
        yield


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
            if connection.dialect.name == "sqlite":  # Its driver would commit each table on its own.
                connection.exec_driver_sql("BEGIN")
            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
