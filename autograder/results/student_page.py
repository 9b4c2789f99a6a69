"""A student's feedback page.

Nothing is removed from the graded notebook to make it safe. The page is built without it, from the marks, the
hints and text that the student already has, so a hidden test has no way in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader.converters import GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade

from autograder.assignment import aspect
from autograder.cells import exercise_of, grade_id, is_test
from autograder.classroom.submitted import (
    SECRET,
    autograded,
    copy_exchange_files,
    folder_of,
    stand_in_for_exchange_files,
    uses_exchange,
)
from autograder.results.marks import Mark, Result
from autograder.results.pages import templates
from course_utils.writing import write_whole


@dataclass(frozen=True)
class Line:
    tested: str
    mark: Mark
    why: str


@dataclass(frozen=True)
class Essay:
    cell: str
    mark: Mark


def feedback_page(result: Result) -> str:
    lines: dict[str, list[Line]] = {name: [] for name in result.assignment.points}
    essays: dict[str, list[Essay]] = {name: [] for name in result.assignment.points}
    for cell in filter(is_grade, result.assignment.release.cells):
        if not (mark := result.marks.get(name := grade_id(cell))):
            continue
        if is_test(cell):
            why = result.record.hints.get(name, "") if (mark.score or 0) < mark.points else ""
            lines[exercise_of(name)].append(Line(aspect(cell), mark, why))
        else:
            essays[exercise_of(name)].append(Essay(name, mark))
    page = templates.get_template("feedback.html")
    return page.render(result=result, record=result.record, lines=lines, essays=essays)


def feedback_path(course: CourseDirectory, student: str, assignment: str) -> Path:
    return Path(course.format_path(course.feedback_directory, student, assignment), f"{assignment}.html")


def write_feedback(course: CourseDirectory, results: Sequence[Result]) -> list[str]:
    """Where `nbgrader generate_feedback` puts it. Returns those whom the class's exchange cannot reach."""
    permissions, name = (
        GenerateFeedback(course, config=course.config, log=course.log),
        results[0].assignment.name,
    )
    on_exchange, unreached = uses_exchange(course, name), []
    for result in results:
        if (graded := autograded(course, result.student, name)).is_file():
            if on_exchange and not (folder_of(course, result.student, name) / SECRET).exists():
                unreached.append(result.student)
                stand_in_for_exchange_files(graded.parent)
            write_whole(page := feedback_path(course, result.student, name), feedback_page(result))
            copy_exchange_files(graded.parent, page.parent)
            permissions.set_permissions(name, result.student)
    return unreached
