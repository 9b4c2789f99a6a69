"""Grading a whole class: nbgrader's own converters, for several students at a time, where there is need."""

import logging
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.apps import NbGrader
from nbgrader.converters import Autograde, BaseConverter, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import parse_utc

from autograder.assignment import Assignment
from autograder.autograde import SubmissionExporter, submission, tests_digest
from autograder.execute.run import RunTests
from autograder.gradebook import gradebook
from autograder.intake.submitted import EXCHANGE_FILES, folder_digest, folder_of
from autograder.record import Record
from autograder.repair.read import Cell
from autograder.repair.rebuild import rebuild
from autograder.results.marks import autograded
from course_utils.errors import CourseError

log = logging.getLogger(__name__)
log.setLevel(logging.ERROR)


def open_course(root: Path) -> CourseDirectory:
    """The course in `root`, configured from the same files as plain `nbgrader` is."""
    if not (root / "nbgrader_config.py").is_file():
        raise CourseError(f"{root} has no nbgrader_config.py. Run this in the course folder.")
    app = NbGrader(log=log)
    app.load_config_file()
    course = CourseDirectory(config=app.config, log=log)
    if not issubclass(Autograde(course, config=app.config).exporter_class, SubmissionExporter):
        raise CourseError(
            "nbgrader_config.py does not load the course's plugins. Restore its Autograde lines."
        )
    return course


class _OneStudent(BaseConverter):
    """A converter that is told its student. nbgrader's would search for a pattern, and a name is not one."""

    def __init__(self, course: CourseDirectory, assignment: Assignment, student: str) -> None:
        super().__init__(course, config=course.config, log=log, force=True)
        self.loaded, self.ids = {assignment.name: assignment}, (student, assignment.name)


class _Autograde(_OneStudent, Autograde):
    def init_notebooks(self) -> None:
        self.assignments = submission(self.coursedir, *self.ids)

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        """The part of nbgrader's that we need, with one visit to the gradebook in place of five."""
        source, target = (
            Path(path(assignment_id, student_id)) for path in (self._format_source, self._format_dest)
        )
        target.mkdir(parents=True, exist_ok=True)
        stamp = {}
        for path in (source / name for name in EXCHANGE_FILES):
            if path.is_file() and not path.is_symlink():
                shutil.copyfile(path, target / path.name)
        with suppress(OSError, ValueError, OverflowError):
            stamp["timestamp"] = parse_utc((target / EXCHANGE_FILES[0]).read_text().strip())
        with gradebook(self.coursedir) as book, book.db.no_autoflush:
            book.update_or_create_student(student_id)
            book.update_or_create_submission(assignment_id, student_id, **stamp)

    def convert_single_notebook(self, notebook_filename: str) -> None:
        """nbgrader's two passes, without the variable that it sets and deletes for all threads at once."""
        for path in (notebook_filename, autograded(self.coursedir, *self.ids)):
            self._sanitizing = path == notebook_filename
            self._init_preprocessors()
            BaseConverter.convert_single_notebook(self, str(path))


class _Feedback(_OneStudent, GenerateFeedback):
    def init_notebooks(self) -> None:
        notebook = autograded(self.coursedir, *self.ids)
        self.assignments = {str(notebook.parent): [str(notebook)]}


def is_current(course: CourseDirectory, assignment: Assignment, student: str) -> bool:
    """These very files have been through these very tests, and the gradebook has the marks."""
    record = Record.read(autograded(course, student, assignment.name))
    now = folder_digest(folder_of(course, student, assignment.name)), tests_digest(assignment, course)
    if not record or not record.saved or (record.files_digest, record.tests_digest) != now:
        return False
    with gradebook(course) as book:
        try:
            sent = book.find_submission_notebook(assignment.name, assignment.name, student)
        except MissingEntry:
            return False
        return bool(record.cause) or any(grade.auto_score is not None for grade in sent.grades)


def prove_master(course: CourseDirectory, assignment: Assignment) -> None:
    """A broken test or machine would cost every student the same marks, and nothing would show it."""
    cells = [
        Cell(number, cell.cell_type, cell.source, nbgrader=cell.metadata.get("nbgrader", {}))
        for number, cell in enumerate(assignment.master.cells, 1)
    ]
    record = Record()
    RunTests(config=course.config).run(rebuild(cells, assignment, record), assignment, course, record)
    if record.hints:
        failures = "\n".join(f"  {test}: {hint}" for test, hint in record.hints.items())
        raise CourseError(f"Nobody was graded, because the master's own answers fail its tests:\n{failures}")


def autograde(
    course: CourseDirectory, assignment: Assignment, students: list[str], jobs: int
) -> Iterator[str]:
    """Yields each student who is done. Threads do: the time goes in the workers, which are processes."""
    # Each converter goes to the root and back, and takes the other threads with it.
    with chdir(course.root):
        pool = ThreadPoolExecutor(jobs)
        try:
            futures = {pool.submit(_convert, _Autograde, course, assignment, s): s for s in students}
            for future in as_completed(futures):
                future.result()
                yield futures[future]
        finally:
            pool.shutdown(cancel_futures=True)


def write_feedback(course: CourseDirectory, assignment: Assignment, student: str) -> None:
    _convert(_Feedback, course, assignment, student)


def _convert(converter: type[_OneStudent], *args: Any) -> None:
    # nbgrader has logged the reason and removed its output, so that student's row says "not graded yet".
    with suppress(NbGraderException):
        converter(*args).start()
