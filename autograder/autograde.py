"""The plugins for `nbgrader autograde`, which `course grade` uses too."""

import copy
import fnmatch
import shutil
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties, NbGraderPreprocessor
from nbgrader.utils import determine_grade, is_grade

from autograder.assignment import Assignment, is_written, load_assignment
from autograder.cells import grade_id, is_test, masters
from autograder.execute.run import RunTests
from autograder.gradebook import gradebook, register
from autograder.intake.submitted import EXCHANGE_FILES, folder_digest, folder_of, students_of, work
from autograder.record import Record, Ungradable
from autograder.repair.choose import choose
from autograder.repair.rebuild import rebuild, with_banner
from autograder.sandbox.launch import CONTAINED
from course_utils.errors import CourseError

NOT_CONTAINED = (
    "Students' code is NOT contained on this machine: it runs with your rights, and can reach your files, "
    "the solutions and the network"
)


class SubmissionExporter(NotebookExporter):
    """Reads a student's whole folder where nbgrader would read one well-named, well-formed file.

    No preprocessor could do this, since nbgrader has parsed the file before the first one runs.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "optimistic_validation": True})
        converter: Any = self.parent
        self.course: CourseDirectory = converter.coursedir
        self.assignments: dict[str, Assignment] = getattr(converter, "loaded", None) or self._prepare(
            converter
        )

    def assignment(self, resources: Any) -> Assignment:
        return self.assignments[resources["nbgrader"]["assignment"]]

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        student, assignment = resources["nbgrader"]["student"], self.assignment(resources)
        folder = folder_of(self.course, student, assignment.name)
        if Path(filename).parent != folder:  # nbgrader's second pass, over what the first one wrote.
            return super().from_filename(filename, resources, **options)
        keep_exchange_files(
            Path(self.course.format_path(self.course.autograded_directory, student, assignment.name))
        )
        record = Record(folder_digest(folder), tests_digest(assignment, self))
        try:
            cells, record.notes = choose(work(folder), assignment)
            notebook = rebuild(cells, assignment, record)
        except Ungradable as cause:
            notebook, record.cause = copy.deepcopy(assignment.template), str(cause)
        banner = [f"Not graded: {record.cause}"] if record.cause else record.repairs + record.notes
        record.store(with_banner(notebook, banner))
        return self.from_notebook_node(notebook, resources, **options)

    def _prepare(self, converter: BaseConverter) -> dict[str, Assignment]:
        """For plain `nbgrader autograde`: what `course grade` does before it starts."""
        course = self.course
        names = fnmatch.filter((path.stem for path in masters(Path(course.root))), course.assignment_id)
        try:
            assignments = {
                name: load_assignment(course, name, converter.config)
                for name in names or [course.assignment_id]
            }
            for assignment in assignments.values():
                register(course, assignment)
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from error
        converter.assignments = {
            folder: notebooks
            for name in assignments
            for student in students_of(course, name)
            if student == course.student_id or fnmatch.fnmatchcase(student, course.student_id)
            for folder, notebooks in submission(course, student, name).items()
        }
        if RunTests(parent=self).launcher(course).method not in CONTAINED:
            self.log.warning("%s.", NOT_CONTAINED)
        return assignments


class SaveMarks(NbGraderPreprocessor):
    """`SaveAutoGrades` in one transaction. A test earns its points by passing, not by its lack of output.

    What could not be graded has no automatic mark, and is flagged. Manual marks and comments are not touched.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        record, ids = Record.of(nb), resources["nbgrader"]
        if not (record.cause or record.passed or record.hints) and any(map(is_test, nb.cells)):
            record.cause = "its tests were not run"
        cells = {grade_id(cell): cell for cell in nb.cells if is_grade(cell)}
        with gradebook(self.parent.course) as book:
            sent = book.find_submission_notebook(ids["notebook"], ids["assignment"], ids["student"])
            names = {
                cell.id: cell.name for cell in (*sent.notebook.grade_cells, *sent.notebook.solution_cells)
            }
            for grade in sent.grades:
                cell = cells[names[grade.cell_id]] if grade.cell_id in names else cells[grade.name]
                if record.cause:
                    grade.auto_score = None
                elif is_test(cell):
                    grade.auto_score = cell.metadata.nbgrader.points * (grade_id(cell) in record.passed)
                else:
                    grade.auto_score = determine_grade(cell)[0]
                grade.needs_manual_grade = grade.auto_score is None or grade.manual_score is not None
            for comment in sent.comments:
                name = names.get(comment.cell_id, "")
                blank = name in cells and is_written(cells[name]) and name not in record.written
                comment.auto_comment = "No response." if blank and not record.cause else None
            sent.flagged = sent.flagged or bool(record.cause)
            sent.late_submission_penalty, late = None, sent.assignment.total_seconds_late
            book.db.commit()
            if late and not record.cause:
                AssignLatePenalties(parent=self.parent).preprocess(nb, resources)
        record.saved = True
        record.store(nb)
        return nb, resources


def submission(course: CourseDirectory, student: str, assignment: str) -> dict[str, list[str]]:
    """An entry for a converter's `assignments`, with the notebook under the name that it should have had."""
    folder = folder_of(course, student, assignment)
    return {str(folder): [str(folder / f"{assignment}.ipynb")]}


def tests_digest(assignment: Assignment, parent: Any) -> str:
    """Changes with anything on the instructor's side that could change a mark."""
    runner = RunTests(config=parent.config)
    return f"{assignment.tests_digest} {runner.seconds:g} s {runner.megabytes} MB"


def keep_exchange_files(folder: Path) -> None:
    """nbgrader copies the student's and the master's other files along, and from here into the feedback."""
    for path in folder.glob("*"):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name not in EXCHANGE_FILES:
            path.unlink()
