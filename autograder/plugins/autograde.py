"""The plugins for `nbgrader autograde`."""

import fnmatch
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.assignment import Assignment
from autograder.authoring.load import load_assignment
from autograder.cells import masters
from autograder.classroom.batch import NOT_CONTAINED, grade_student
from autograder.classroom.cells import register
from autograder.classroom.gradebook import gradebook
from autograder.classroom.lateness import settle
from autograder.classroom.saving import save_marks
from autograder.classroom.submitted import (
    EXCHANGE_FILES,
    autograded,
    folder_of,
    stand_in_for_exchange_files,
    students_of,
    uses_exchange,
)
from autograder.grading.record import Record
from autograder.settings import RunTests
from course_utils.errors import CourseError
from course_utils.execution.sandbox.launch import CONTAINED

__all__ = ["SaveMarks", "SubmissionExporter"]


class SubmissionExporter(NotebookExporter):
    """Grades a student's whole folder where nbgrader would read one well-named, well-formed file.

    No preprocessor could do this, since nbgrader has parsed the file before the first one runs.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "optimistic_validation": True})
        converter: Any = self.parent
        self.course: CourseDirectory = converter.coursedir
        self.settings = RunTests(parent=self)
        self.assignments = self._prepare(converter)
        self.on_exchange = {name: uses_exchange(self.course, name) for name in self.assignments}

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        if Path(filename).parent != folder_of(self.course, student, name):
            # nbgrader reads back what it wrote, for its `autograde_preprocessors`.
            return super().from_filename(filename, resources, **options)
        _keep_exchange_files(folder := autograded(self.course, student, name).parent)
        if self.on_exchange[name]:
            stand_in_for_exchange_files(folder)
        graded = grade_student(self.course, self.assignments[name], student, self.settings)
        graded.record.store(graded.notebook)
        return self.from_notebook_node(graded.notebook, resources, **options)

    def _prepare(self, converter: BaseConverter) -> dict[str, Assignment]:
        """Load the masters, and give the converter every student's folder, whatever its files are called."""
        course = self.course
        try:
            names = fnmatch.filter((path.stem for path in masters(Path(course.root))), course.assignment_id)
            names = names or [course.assignment_id]
            assignments = {name: load_assignment(course, name, converter.config) for name in names}
            for assignment in assignments.values():
                register(course, assignment)
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from error
        folders = [
            folder_of(course, student, name)
            for name in assignments
            for student in students_of(course, name)
            if student == course.student_id or fnmatch.fnmatchcase(student, course.student_id)
        ]
        converter.assignments = {str(folder): [str(folder / f"{folder.name}.ipynb")] for folder in folders}
        if self.settings.launcher(course).method not in CONTAINED:
            self.log.warning("%s.", NOT_CONTAINED)
        return assignments


class SaveMarks(NbGraderPreprocessor):
    """In place of `SaveAutoGrades`: a test earns its points by passing, not by its lack of output."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        exporter, ids, record = self.parent, resources["nbgrader"], Record.of(nb)
        assignment = exporter.assignments[ids["assignment"]]
        save_marks(exporter.course, assignment, ids["student"], nb)
        with gradebook(exporter.course) as book:
            sent = book.find_submission_notebook(assignment.name, assignment.name, ids["student"])
            settle(
                book,
                sent,
                folder_of(exporter.course, ids["student"], assignment.name),
                sent.score,
                self.config,
            )
        replace(record, saved=True).store(nb)
        return nb, resources


def _keep_exchange_files(folder: Path) -> None:
    """nbgrader copies the student's and the master's other files along, and from here into the feedback."""
    for path in folder.glob("*"):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in EXCHANGE_FILES:
            path.unlink()
