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

from autograder.assignment import describe_test
from autograder.cells import exercise_of, grade_id, is_test
from autograder.intake.submitted import (
    EXCHANGE_FILES,
    SECRET,
    autograded,
    copy_exchange_files,
    folder_of,
    stand_in_for_exchange_files,
    uses_exchange,
)
from autograder.reports.marks import Mark, Result
from autograder.reports.rendering import templates
from course_utils.atomic_write import write_atomically
from course_utils.commands.console import err, printable
from course_utils.work.backups import back_up
from course_utils.work.stamps import file_digest

SEAL = "<!-- digest of the page above: "  # It shows whether a page was edited after we wrote it.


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
            lines[exercise_of(name)].append(Line(describe_test(cell), mark, why))
        else:
            essays[exercise_of(name)].append(Essay(name, mark))
    page = templates.get_template("feedback.html")
    text = page.render(result=result, record=result.record, lines=lines, essays=essays)
    return f"{text}\n{SEAL}{file_digest(text.encode())} -->"


def keep_edited_feedback(
    course: CourseDirectory, student: str, assignment: str, whole_folder: bool = False
) -> list[str]:
    """Back up a page that somebody has edited and, with `whole_folder`, the files that they put beside it.

    Return a line about each. A page from before there were seals is backed up too, with no line.
    """
    page, lines = feedback_path(course, student, assignment), []
    for path in page.parent.rglob("*") if whole_folder else [page]:
        if path.is_file() and path.name not in EXCHANGE_FILES:
            text, sealed, digest = path.read_bytes().replace(b"\r\n", b"\n").rpartition(f"\n{SEAL}".encode())
            if digest.strip() != f"{file_digest(text)} -->".encode():
                backup = back_up(Path(course.root), path, f"{student}_{path.name}")
                lines += [f"kept: your {path} is now {backup}"] if sealed or path != page else []
    return lines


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
            for line in keep_edited_feedback(course, result.student, name):
                err.print(printable(line))
            write_atomically(page := feedback_path(course, result.student, name), feedback_page(result))
            copy_exchange_files(graded.parent, page.parent)
            permissions.set_permissions(name, result.student)
    return unreached
