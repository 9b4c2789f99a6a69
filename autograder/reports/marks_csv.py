"""The CSV of marks, for `course grade` and for `nbgrader export`."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from autograder.outputs import has_content
from autograder.reports.marks import Result, number
from course_utils.errors import CourseError

FIRST_COLUMNS = ("student", "assignment", "status", "score", "max_score", "pending")
# Of `course grade` and of `course marks`, also once a spreadsheet has saved them with other separators.
OUR_HEADINGS = re.compile(r"student[,;\t](assignment[,;\t]status|name[,;\t].*[,;\t]total[,;\t]notes)")


def marks_csv(results: Sequence[Result]) -> str:
    exercises = list(dict.fromkeys(name for result in results for name in result.assignment.points))
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*FIRST_COLUMNS, *exercises, "notes"])
    for r in results:
        scores = [r.exercise_score(name) if name in r.assignment.points else None for name in exercises]
        numbers = map(number, (r.score, r.max_score, r.pending, *scores))
        notes = "; ".join(r.all_notes)
        writer.writerow([as_text(r.student), r.assignment.name, r.status, *numbers, as_text(notes)])
    return text.getvalue()


def refuse_other_file(out: Path, *inputs: Path | None) -> None:
    """Stop if --out names one of the command's inputs, or a file that is not a table of ours."""
    is_input = any(path and path.resolve() == out.resolve() for path in inputs)
    if out.is_dir() or out.suffix in (".html", ".ipynb", ".zip", ".db", ".toml", ".py") or is_input:
        raise CourseError(f"--out {out} should name a CSV file of its own, such as marks.csv.")
    if has_content(out) and not OUR_HEADINGS.match(_start(out)):
        raise CourseError(
            f"--out {out} exists and is not a table of marks from this course. Choose another name."
        )


def refuse_other_report(report: Path) -> None:
    """Stop if the class report would take the place of some other page."""
    if report.is_dir() or (has_content(report) and ": class report</title>" not in _start(report)):
        raise CourseError(f"The report would replace {report}, which is not a report. Choose another --out.")


def _start(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(10_000).replace('"', "")


def as_text(value: str) -> str:
    """A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first.

    >>> as_text("=1+1")
    "'=1+1"
    """
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
