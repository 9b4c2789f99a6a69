"""A platform's own list of students, filled in with the marks that are final.

A row without a final mark is left out, and not left blank: a platform would take a blank for a change.
"""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.intake.moodle_worksheet import NUMBER
from autograder.intake.names import fold
from autograder.intake.roster import Student
from autograder.intake.spreadsheet import Sheet
from autograder.intake.submitted import safe_name
from autograder.reports.marks import NOTHING_SENT, Result, number
from autograder.reports.marks_csv import as_text
from autograder.reports.platforms import blackboard, brightspace, canvas, moodle
from autograder.reports.platforms.form import Column, Form
from course_utils.errors import CourseError

FORMS = {
    "moodle": moodle.form,
    "canvas": canvas.form,
    "blackboard": blackboard.form,
    "brightspace": brightspace.form,
}
HOMEWORK = r"(?:assignment|homework|hw|problem set|p?set|lab|exercise|notebook)\W*"


class NoColumn(CourseError):
    """The marks have no certain place in the file."""


@dataclass
class Upload:
    column: Column
    text: str = ""
    filled: int = 0
    notes: list[str] = field(default_factory=list)


def find_column(sheet: Sheet, assignment: str, wanted: str = "") -> Column:
    """The one that is asked for, or that is surely this assignment's."""
    form = FORMS[sheet.platform](sheet)
    if not form.columns:
        raise NoColumn(f"{sheet.path} has no column that takes a number of points.")
    if form.is_for_one_assignment:
        found = list(form.columns)
    elif wanted:
        found = [c for c in form.columns if fold(wanted) in (fold(c.title), sheet.keys[c.index])]
    else:
        found = _by_title(form.columns, assignment)
        is_blank = not any(
            NUMBER.fullmatch(sheet.padded(row)[form.columns[0].index]) for row in _people(sheet)
        )
        found = found or (list(form.columns) if len(form.columns) == 1 and is_blank else [])
    if len(found) != 1:
        titles = "; ".join(sheet.headings[column.index] for column in found or form.columns)
        raise NoColumn(f"Say with --column which of these is {assignment} in {sheet.path}: {titles}")
    if found[0].points == 0:
        raise NoColumn(f"{found[0].title} is worth 0 points in {sheet.path}. Give it a maximum there.")
    return found[0]


def _people(sheet: Sheet) -> list[list[str]]:
    return [row for _, row in sheet.rows if "pointspossible" not in map(fold, row[:2])]


def _by_title(columns: Sequence[Column], assignment: str) -> list[Column]:
    """
    >>> titles = ["Quiz 4", "Softmax quiz", "HW 4: softmax", "Homework 14"]
    >>> [column.index for column in _by_title([Column(i, t, "") for i, t in enumerate(titles)], "04_softmax")]
    [2]
    """
    serial, _, topic = assignment.partition("_")
    numbered = re.compile(rf"\b{HOMEWORK}0*{re.escape(serial.lstrip('0'))}(?!\d)", re.IGNORECASE)
    other_kind = re.compile(r"\b(quiz|exam|test|midterm|discussion|reading|survey)", re.IGNORECASE)
    work = [c for c in columns if not other_kind.search(c.title)]
    by_topic = [c for c in work if fold(topic or serial) in fold(c.title)]
    return (
        [c for c in columns if fold(assignment) == fold(c.title)]
        or [c for c in work if fold(assignment) in fold(c.title)]
        or [c for c in by_topic if numbered.search(c.title)]
        or by_topic
        or [c for c in work if numbered.search(c.title)]
    )


def filled_in(sheet: Sheet, column: Column, roster: Sequence[Student], results: Sequence[Result]) -> Upload:
    form, upload = FORMS[sheet.platform](sheet), Upload(column)
    by_id, rows = {result.student: result for result in results}, dict(sheet.rows)
    indices = sorted({*form.kept, column.index})
    table = [[sheet.headings[i] for i in indices]]
    for student in roster:
        result, row = by_id.pop(safe_name(student.id)), sheet.padded(rows[student.line])
        if why := result.not_final or form.closed(row, column) or _of_another_assignment(student, result):
            upload.notes += [f"left out: {result.student}: {why}"] if why != NOTHING_SENT else []
            continue
        old, row[column.index] = row[column.index].strip(), _scaled(result, column, form, upload.notes)
        if old not in ("", "-") and _value(old) != _value(row[column.index]):
            upload.notes.append(f"changed: {result.student}: from {old} to {row[column.index]}")
        # A lone "-" is Moodle's word for never.
        table.append([row[i] if i in form.exact or row[i] == "-" else as_text(row[i]) for i in indices])
    upload.notes += [f"left out: {student}: not in {sheet.path.name}" for student in by_id]
    text = io.StringIO()
    csv.writer(text, delimiter=form.delimiter, quoting=form.quoting).writerows(table)  # type: ignore[arg-type]
    upload.text, upload.filled = text.getvalue(), len(table) - 1
    return upload


def _of_another_assignment(student: Student, result: Result) -> str:
    """Moodle numbers its participants anew for each assignment."""
    sent = {f"moodle:{n}" for n in moodle.numbers_of(result)}
    listed = {key for key in student.numbers if key.startswith("moodle:")}
    is_other = sent and listed and not sent & listed and not result.receipt.team
    return (
        "the download has another number for them. Is this another assignment's worksheet?"
        if is_other
        else ""
    )


def _scaled(result: Result, column: Column, form: Form, notes: list[str]) -> str:
    maximum = column.points or result.max_score
    mark = (result.score or 0) / result.max_score * maximum
    if form.is_capped and round(mark, 2) > maximum:
        notes.append(f"cut to the maximum: {result.student}: {number(round(mark, 2))}")
        mark = maximum
    text = f"{mark:.2f}"
    return text.replace(".", ",") if "," in column.maximum else text


def _value(mark: str) -> float | str:
    return float(mark.replace(",", ".")) if NUMBER.fullmatch(mark) else mark
