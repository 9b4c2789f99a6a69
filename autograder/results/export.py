"""The CSV of marks, for `course grade` and for `nbgrader export`."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from autograder.assignment import load_assignment
from autograder.cells import masters
from autograder.intake.submitted import students_of
from autograder.results.marks import Result, number, read_result

FIRST_COLUMNS = ("student", "assignment", "status", "score", "max_score", "pending")


class MarksExport(ExportPlugin):
    """One row for each student and each assignment that anyone has handed in."""

    def export(self, gradebook: Gradebook) -> None:
        course, results = self.parent.coursedir, []
        known = {student.id for student in gradebook.students}
        wanted, chosen = set(map(str, self.assignment)), set(map(str, self.student))
        for name in (path.stem for path in masters(Path(course.root)) if not wanted or path.stem in wanted):
            senders = {
                *students_of(course, name),
                *(s.student_id for s in gradebook.assignment_submissions(name)),
            }
            if senders or wanted:
                assignment = load_assignment(course, name, self.config)
                students = sorted(s for s in known | senders if not chosen or s in chosen)
                results += [read_result(gradebook, course, assignment, student) for student in students]
        self.log.info("Exporting grades to %s", destination := self.to or "grades.csv")
        write_whole(Path(destination), marks_csv(results))


def marks_csv(results: Sequence[Result]) -> str:
    exercises = list(dict.fromkeys(name for result in results for name in result.assignment.points))
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*FIRST_COLUMNS, *exercises, "notes"])
    for r in results:
        scores = [r.exercise_score(name) if name in r.assignment.points else None for name in exercises]
        numbers = map(number, (r.score, r.max_score, r.pending, *scores))
        notes = "; ".join(r.notes + r.remarks)
        writer.writerow([as_text(r.student), r.assignment.name, r.status, *numbers, as_text(notes)])
    return text.getvalue()


def as_text(value: str) -> str:
    """A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first.

    >>> as_text("=1+1")
    "'=1+1"
    """
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def write_whole(path: Path, text: str) -> None:
    """If we are killed, the old file is still whole."""
    if path.exists() and not path.is_file():
        path.write_bytes(text.encode())
        return
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(text.encode())
    partial.replace(path)
