"""Make `nbgrader generate_feedback` and `nbgrader export` write the same files as `course grade`."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.converters import BaseConverter
from nbgrader.plugins import ExportPlugin
from traitlets import default

from autograder.authoring.load import load_assignment
from autograder.cells import masters
from autograder.gradebook.read_marks import read_who_has_marks
from autograder.intake.submitted import list_submitters
from autograder.outputs import write_output
from autograder.reports.feedback_page import back_up_edited_feedback, render_feedback_page
from autograder.reports.marks_csv import make_marks_csv
from autograder.reports.read_results import ResultReader
from course_utils.errors import CourseError


class FeedbackExporter(Exporter):
    """An exporter that gives the course's own feedback page in place of nbgrader's."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: BaseConverter = self.parent
        self.course = converter.coursedir
        self.readers: dict[str, ResultReader] = {}
        # nbgrader deletes each student's folder of feedback before it asks for their page.
        for *_, student, name in (Path(folder).parts for folder in converter.assignments):
            for message in back_up_edited_feedback(self.course, student, name, whole_folder=True):
                converter.log.warning("%s", message)

    @default("file_extension")
    def _default_extension(self) -> str:
        return ".html"

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        """Return the feedback page of the student whom `resources` names."""
        course, ids = self.course, resources["nbgrader"]
        if (name := ids["assignment"]) not in self.readers:
            assignment = load_assignment(course, name, self.config)
            self.readers[name] = ResultReader(course, [assignment], self.config)
        [result] = self.readers[name].read(name, [ids["student"]])
        resources["metadata"] = {"path": str(Path(filename).parent)}
        return render_feedback_page(result), {**resources, "output_extension": self.file_extension}


class MarksExport(ExportPlugin):
    """An export plugin that writes a row for each student and each assignment that anyone handed in."""

    def export(self, gradebook: Gradebook) -> None:
        """Write the CSV. The options --assignment and --student, if given, limit its rows."""
        course, results = self.parent.coursedir, []
        enrolled = {student.id for student in gradebook.students}
        names, ids = set(map(str, self.assignment)), set(map(str, self.student))
        for name in (path.stem for path in masters(Path(course.root)) if not names or path.stem in names):
            submitters = {*list_submitters(course, name), *read_who_has_marks(gradebook, name)}
            if submitters or names:
                students = sorted(s for s in enrolled | submitters if not ids or s in ids)
                reader = ResultReader(course, [load_assignment(course, name, self.config)], self.config)
                results += reader.read(name, students)
        self.log.info("Exporting grades to %s", destination := self.to or "grades.csv")
        try:
            write_output(Path(course.root), Path(destination), make_marks_csv(results))
        except CourseError as error:
            self.parent.fail("%s", error)
