"""Fill in a platform's own list of students with the marks that are final.

A row without a final mark is left out, because a platform would treat a blank mark as a change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.intake.names import normalize
from autograder.intake.roster import Student
from autograder.intake.spreadsheet import Sheet
from autograder.reports.marks_csv import escape_formula, format_csv
from autograder.reports.platforms.formats import MarksColumn, is_points_row, parse_number, read_upload_format
from autograder.reports.platforms.moodle_zip import moodle_numbers
from autograder.reports.result import StudentResult, format_number
from course_utils.errors import CourseError

HOMEWORK = r"(?:assignment|homework|hw|problem set|p?set|lab|exercise|notebook)\W*"
NOT_HOMEWORK = re.compile(r"\b(quiz|exam|test|midterm|discussion|reading|survey)", re.IGNORECASE)


class NoMarksColumn(CourseError):
    """The file has no column that is certainly the one for this assignment's marks."""


@dataclass(frozen=True)
class Upload:
    """A CSV to import into the platform."""

    text: str
    mark_count: int
    notes: list[str]  # Which rows were left out, and which existing marks the import would change.


def find_marks_column(sheet: Sheet, assignment: str, title: str = "") -> MarksColumn:
    """Return the column with this `title` or, without one, the column that is clearly the assignment's."""
    upload_format = read_upload_format(sheet)
    if not (columns := upload_format.columns):
        raise NoMarksColumn(f"{sheet.path} has no column that takes a number of points.")
    if upload_format.is_for_one_assignment:
        matches = columns
    elif title:
        matches = [c for c in columns if normalize(title) in (normalize(c.title), sheet.keys[c.index])]
    else:
        values = [sheet.pad_row(row)[columns[0].index] for _, row in sheet.rows if not is_points_row(row)]
        is_one_blank_column = len(columns) == 1 and all(parse_number(value) is None for value in values)
        matches = columns if is_one_blank_column else _match_titles(columns, assignment)
    if len(matches) != 1:
        titles = "; ".join(sheet.headings[column.index] for column in matches or columns)
        raise NoMarksColumn(f"Say with --column which of these is {assignment} in {sheet.path}: {titles}")
    if matches[0].points == 0:
        raise NoMarksColumn(f"{matches[0].title} is worth 0 points in {sheet.path}. Give it a maximum there.")
    return matches[0]


def _match_titles(columns: Sequence[MarksColumn], assignment: str) -> list[MarksColumn]:
    """Return the columns whose titles best fit the assignment's name, its topic or its number.

    >>> titles = ["Quiz 4", "Softmax quiz", "HW 4: softmax", "Homework 14"]
    >>> [column.title for column in _match_titles([MarksColumn(0, t, "") for t in titles], "04_softmax")]
    ['HW 4: softmax']
    """
    number, _, topic = assignment.partition("_")
    numbered = re.compile(rf"\b{HOMEWORK}0*{re.escape(number.lstrip('0'))}(?!\d)", re.IGNORECASE)
    homework = [c for c in columns if not NOT_HOMEWORK.search(c.title)]
    by_topic = [c for c in homework if normalize(topic or number) in normalize(c.title)]
    return (
        [c for c in columns if normalize(assignment) == normalize(c.title)]
        or [c for c in homework if normalize(assignment) in normalize(c.title)]
        or [c for c in by_topic if numbered.search(c.title)]
        or by_topic
        or [c for c in homework if numbered.search(c.title)]
    )


def fill_in_marks(
    sheet: Sheet, column: MarksColumn, roster: Sequence[Student], results: Sequence[StudentResult]
) -> Upload:
    """Make the upload from `sheet`, with each final mark in `column`, scaled to that column's maximum."""
    rules, notes = read_upload_format(sheet), []
    by_id, rows = {result.student: result for result in results}, dict(sheet.rows)
    indices, decimal_sign = sorted({*rules.kept, column.index}), "," if "," in column.maximum else "."
    table = [[sheet.headings[i] for i in indices]]
    for student in roster:
        result, row = by_id.pop(student.stored_id), sheet.pad_row(rows[student.line])
        if why := result.why_not_final or rules.why_locked(row, column) or _check_number(student, result):
            notes += [] if result.is_missing else [f"left out: {result.student}: {why}"]
            continue
        maximum = column.points or result.max_score
        mark = round((result.score or 0) / result.max_score * maximum, 2)
        if rules.is_capped and mark > maximum:
            notes.append(f"cut to the maximum: {result.student}: {format_number(mark)}")
            mark = maximum
        old, new = row[column.index].strip(), f"{mark:.2f}".replace(".", decimal_sign)
        if old not in ("", "-") and parse_number(old) != parse_number(new):
            notes.append(f"changed: {result.student}: from {old} to {new}")
        row[column.index] = new
        # A lone "-" is no formula. Moodle writes it for a date that is not set.
        row = [v if i in rules.unescaped or v == "-" else escape_formula(v) for i, v in enumerate(row)]
        table.append([row[i] for i in indices])
    notes += [f"left out: {student}: not in {sheet.path.name}" for student in by_id]
    return Upload(format_csv(table, delimiter=rules.delimiter, quoting=rules.quoting), len(table) - 1, notes)


def _check_number(student: Student, result: StudentResult) -> str:
    """Return a warning if Moodle's worksheet and download disagree. Each assignment has its own numbers."""
    in_download = {f"moodle:{number}" for number in moodle_numbers(result)}
    in_worksheet = {key for key in student.sender_keys if key.startswith("moodle:")}
    if in_download and in_worksheet and not in_download & in_worksheet and not result.intake.team:
        return "the download has another number for them. Is this another assignment's worksheet?"
    return ""
