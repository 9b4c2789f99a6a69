"""The plugins for `nbgrader generate_feedback` and `nbgrader export`."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin
from traitlets import default

from autograder.authoring.load import load_assignment
from autograder.cells import masters
from autograder.gradebook.read_marks import students_with_marks
from autograder.intake.submitted import students_of
from autograder.outputs import write_output
from autograder.reports.feedback_page import feedback_page, keep_edited_feedback
from autograder.reports.marks_csv import marks_csv
from autograder.reports.read_results import Reader
from course_utils.errors import CourseError


class FeedbackExporter(Exporter):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        self.course = converter.coursedir
        self.readers: dict[str, Reader] = {}
        # nbgrader deletes each student's folder of feedback before it asks for their page.
        for graded in map(Path, converter.assignments):
            for line in keep_edited_feedback(self.course, graded.parent.name, graded.name, whole_folder=True):
                converter.log.warning("%s", line)

    @default("file_extension")
    def _html(self) -> str:
        return ".html"

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        course, ids = self.course, resources["nbgrader"]
        if (name := ids["assignment"]) not in self.readers:
            self.readers[name] = Reader(course, [load_assignment(course, name, self.config)], self.config)
        [result] = self.readers[name].results(name, [ids["student"]])
        resources["metadata"] = {"path": str(Path(filename).parent)}
        return feedback_page(result), {**resources, "output_extension": self.file_extension}


class MarksExport(ExportPlugin):
    """One row for each student and each assignment that anyone has handed in."""

    def export(self, gradebook: Gradebook) -> None:
        course, results = self.parent.coursedir, []
        known = {student.id for student in gradebook.students}
        wanted, chosen = set(map(str, self.assignment)), set(map(str, self.student))
        for name in (path.stem for path in masters(Path(course.root)) if not wanted or path.stem in wanted):
            senders = {*students_of(course, name), *students_with_marks(gradebook, name)}
            if senders or wanted:
                reader = Reader(course, [load_assignment(course, name, self.config)], self.config)
                students = sorted(s for s in known | senders if not chosen or s in chosen)
                results += reader.results(name, students)
        self.log.info("Exporting grades to %s", destination := self.to or "grades.csv")
        try:
            write_output(Path(course.root), Path(destination), marks_csv(results))
        except CourseError as error:
            self.parent.fail("%s", error)
