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
from autograder.commands.containment import UNCONTAINED
from autograder.gradebook.batch import grade_student, has_code_to_run, out_of_date, require_passing_master
from autograder.gradebook.cells import register
from autograder.gradebook.database import gradebook
from autograder.gradebook.late_penalty import Lateness
from autograder.gradebook.read_marks import read_submissions
from autograder.gradebook.save_marks import save_marks
from autograder.grading.record import Record
from autograder.intake.submitted import (
    EXCHANGE_FILES,
    autograded,
    folder_of,
    stand_in_for_exchange_files,
    students_of,
    uses_exchange,
)
from autograder.settings import RunTests
from course_utils.errors import CourseError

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
        self.launcher = self.settings.launcher(self.course)
        try:
            self.assignments = self._prepare(converter)
        except (CourseError, OSError) as error:
            self.log.error("%s", error)  # Formgrader shows the log.
            raise NbGraderException(str(error)) from None
        self.on_exchange = {name: uses_exchange(self.course, name) for name in self.assignments}

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        if Path(filename).parent != folder_of(self.course, student, name):
            # nbgrader reads back what it wrote, for its `autograde_preprocessors`.
            return super().from_filename(filename, resources, **options)
        _keep_exchange_files(folder := autograded(self.course, student, name).parent)
        if self.on_exchange[name]:
            stand_in_for_exchange_files(folder)
        graded = grade_student(self.course, self.assignments[name], student, self.settings, self.launcher)
        graded.record.store(graded.notebook)
        return self.from_notebook_node(graded.notebook, resources, **options)

    def _prepare(self, converter: BaseConverter) -> dict[str, Assignment]:
        """Load the masters, and give the converter the folders to grade, whatever their files are called.

        Every refusal comes from here, since nbgrader next deletes what it graded before.
        """
        course, settings = self.course, self.settings
        names = fnmatch.filter((path.stem for path in masters(Path(course.root))), course.assignment_id)
        names = names or [course.assignment_id]
        assignments = {name: load_assignment(course, name, converter.config) for name in names}
        converter.assignments = {}
        for name, assignment in assignments.items():
            register(course, assignment)
            due = self._due(assignment, converter.force)
            if has_code_to_run(course, assignment, due):
                self.launcher.refuse_if_uncontained()
                if not self.launcher.is_contained:
                    self.log.warning("%s", UNCONTAINED)
                require_passing_master(course, assignment, settings)
            for folder in (folder_of(course, student, name) for student in due):
                converter.assignments[str(folder)] = [str(folder / f"{name}.ipynb")]
        converter.force = True  # nbgrader itself would skip any work that has no newer time stamp.
        return assignments

    def _due(self, assignment: Assignment, force: bool) -> list[str]:
        """Return the chosen students whose work is to be graded, by the same rule as `course grade`."""
        course = self.course
        chosen = [
            student
            for student in students_of(course, assignment.name)
            if student == course.student_id or fnmatch.fnmatchcase(student, course.student_id)
            if student not in course.student_id_exclude.split(",")
        ]
        due = chosen if force else out_of_date(course, assignment, chosen, self.settings)
        self.log.info("%s: %d to grade, %d unchanged", assignment.name, len(due), len(chosen) - len(due))
        return due


class SaveMarks(NbGraderPreprocessor):
    """In place of `SaveAutoGrades`: a test earns its points by passing, not by its lack of output."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        exporter, ids, record = self.parent, resources["nbgrader"], Record.of(nb)
        course, name, student = exporter.course, ids["assignment"], ids["student"]
        save_marks(course, exporter.assignments[name], student, nb)
        with gradebook(course) as book:
            sent = read_submissions(book, [name], student)[name][student]
        lateness, score = Lateness(self.config), sum(grade.score for grade in sent.grades.values())
        lateness.assess(sent, folder_of(course, student, name), score)
        lateness.save(course)
        replace(record, saved=True).store(nb)
        return nb, resources


def _keep_exchange_files(folder: Path) -> None:
    """nbgrader copies the student's and the master's other files along, and from here into the feedback."""
    for path in folder.glob("*"):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in EXCHANGE_FILES:
            path.unlink()
