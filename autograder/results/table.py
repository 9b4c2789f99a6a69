"""The CSV of marks, for `course grade` and for `nbgrader export`."""

import csv
import io
from collections.abc import Sequence

from autograder.results.marks import Result, number

FIRST_COLUMNS = ("student", "assignment", "status", "score", "max_score", "pending")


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


def as_text(value: str) -> str:
    """A spreadsheet runs a field that starts like a formula, unless an apostrophe comes first.

    >>> as_text("=1+1")
    "'=1+1"
    """
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
