"""A student's feedback page.

Nothing is removed from the graded notebook to make it safe. The page is built without it, from the marks, the
hints and text that the student already has, so a hidden test has no way in.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nbgrader.converters import GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade

from autograder.assignment import aspect
from autograder.cells import exercise_of, grade_id, is_test
from autograder.classroom.submitted import autograded, copy_exchange_files
from autograder.results.marks import Mark, Result
from autograder.results.pages import templates
from course_utils.writing import write_whole


@dataclass(frozen=True)
class Line:
    tested: str
    mark: Mark
    why: str


def feedback_page(result: Result) -> str:
    lines: dict[str, list[Line]] = {name: [] for name in result.assignment.points}
    for cell in filter(is_grade, result.assignment.release.cells):
        if is_test(cell) and (mark := result.marks.get(name := grade_id(cell))):
            why = result.record.hints.get(name, "") if (mark.score or 0) < mark.points else ""
            lines[exercise_of(name)].append(Line(aspect(cell), mark, why))
    return templates.get_template("feedback.html").render(result=result, record=result.record, lines=lines)


def feedback_path(course: CourseDirectory, student: str, assignment: str) -> Path:
    return Path(course.format_path(course.feedback_directory, student, assignment), f"{assignment}.html")


def write_feedback(course: CourseDirectory, results: Iterable[Result]) -> None:
    """Where `nbgrader generate_feedback` puts it, with what the exchange needs to return it."""
    permissions = GenerateFeedback(course, config=course.config, log=course.log)
    for result in results:
        student, name = result.student, result.assignment.name
        if (graded := autograded(course, student, name)).is_file():
            write_whole(page := feedback_path(course, student, name), feedback_page(result))
            copy_exchange_files(graded.parent, page.parent)
            permissions.set_permissions(name, student)
