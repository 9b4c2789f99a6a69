"""A student's feedback page.

Nothing is removed from the graded notebook to make it safe. The page is built without it, from the marks, the
hints and text that the student already has, so a hidden test has no way in.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.utils import is_grade
from traitlets import default

from autograder.assignment import Assignment, aspect, load_assignment
from autograder.cells import exercise_of, grade_id, is_test
from autograder.gradebook import gradebook
from autograder.results.marks import Mark, Result, read_result
from autograder.results.pages import templates


@dataclass(frozen=True)
class Line:
    tested: str
    mark: Mark
    why: str


class FeedbackExporter(Exporter):
    """The exporter for `nbgrader generate_feedback`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        self.course = converter.coursedir
        self.assignments: dict[str, Assignment] = dict(getattr(converter, "loaded", {}))

    @default("file_extension")
    def _html(self) -> str:
        return ".html"

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        course, ids = self.course, resources["nbgrader"]
        if (name := ids["assignment"]) not in self.assignments:
            self.assignments[name] = load_assignment(course, name, self.config)
        with gradebook(course) as book:
            result = read_result(book, course, self.assignments[name], ids["student"])
        resources["metadata"] = {"path": str(Path(filename).parent)}
        return feedback_page(result), {**resources, "output_extension": self.file_extension}


def feedback_page(result: Result) -> str:
    lines: dict[str, list[Line]] = {name: [] for name in result.assignment.points}
    for cell in filter(is_grade, result.assignment.release.cells):
        if is_test(cell) and (mark := result.marks.get(name := grade_id(cell))):
            lost = (mark.score or 0) < mark.points
            lines[exercise_of(name)].append(
                Line(aspect(cell), mark, result.record.hints.get(name, "") * lost)
            )
    return templates.get_template("feedback.html").render(result=result, record=result.record, lines=lines)
