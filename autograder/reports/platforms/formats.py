"""Work out, from a platform's own export, what that platform accepts when it imports marks."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.intake.moodle_worksheet import DECIMAL_NUMBER
from autograder.intake.names import normalize
from autograder.intake.spreadsheet import Sheet

# Such as "Softmax (8)".
CANVAS_HEADING = re.compile(r"(.*) \(\d+\)", re.DOTALL)
# Such as "Exam 1 [Total Pts: 100 Score] |1720428". A calculated column has "up to 100".
BLACKBOARD_HEADING = re.compile(r"(.*?)\s*(?:\[[^\]:]*:\s*([^\]]*?)(?: \w+)?\])?\s*\|\d+", re.DOTALL)
# Such as "Softmax Points Grade <Numeric MaxPoints:10 Weight:5>".
BRIGHTSPACE_HEADING = re.compile(r"(.*) Points Grade(?: <(?:.*MaxPoints:([\d.,]*\d))?.*>)?", re.DOTALL)
WORDS_FOR_NO = ("no", "nein", "non", "nao", "nee", "nej", "nei", "nie", "ei", "нет", "いいえ", "否")


@dataclass(frozen=True)
class MarksColumn:
    """A column of the platform's file that can take marks."""

    index: int
    title: str
    maximum: str  # The points as the file writes them, or "" if it does not say.

    @property
    def points(self) -> float | None:
        return parse_number(self.maximum)


@dataclass(frozen=True)
class UploadFormat:
    """How a file must look for a platform to import it."""

    columns: Sequence[MarksColumn]
    kept: Sequence[int]  # The indices of the other columns that the upload needs.
    unescaped: Sequence[int] = ()  # The platform stores these, so they must go back exactly as they came.
    delimiter: str = ","
    quoting: int = csv.QUOTE_MINIMAL
    is_for_one_assignment: bool = False
    is_capped: bool = False  # The platform would drop or cut a mark above its maximum.
    why_locked: Callable[[list[str], MarksColumn], str] = lambda row, column: ""  # Why a row takes no mark.


def parse_number(text: str) -> float | None:
    """Parse a number with a decimal point or a decimal comma. Return None for any other text."""
    return float(text.replace(",", ".")) if DECIMAL_NUMBER.fullmatch(text) else None


def is_points_row(row: list[str]) -> bool:
    """Return whether this is the row in which Canvas gives each assignment's maximum."""
    return "pointspossible" in map(normalize, row[:2])


def read_upload_format(sheet: Sheet) -> UploadFormat:
    """Return the format of the platform that exported `sheet`."""
    readers = {"moodle": _moodle, "canvas": _canvas, "blackboard": _blackboard, "brightspace": _brightspace}
    return readers[sheet.platform](sheet)


def _moodle(sheet: Sheet) -> UploadFormat:
    """Keep every column of the grading worksheet, since a blank comment would erase the one in Moodle."""
    keys, kept = sheet.keys, range(len(sheet.keys))
    maximum = sheet.fields(sheet.rows[0][1]).get("maximumgrade", "")
    takes_numbers = "grade" in keys and "scale" not in keys
    columns = [MarksColumn(keys.index("grade"), "Grade", maximum)] if takes_numbers else []
    # In another language, "Grade can be changed" is known only by its place: 2 or 3 columns after the grade.
    by_place = [column.index + n for column in columns for n in (2, 3) if column.index + n < len(keys)]
    can_change = _find_keys(sheet, "gradecanbechanged")[:1] or by_place

    def why_locked(row: list[str], _: MarksColumn) -> str:
        is_locked = any(normalize(row[i]) in map(normalize, WORDS_FOR_NO) for i in can_change)
        return "locked in Moodle" if is_locked else ""

    comments = _find_keys(sheet, "feedbackcomments")[:1] or kept[-1:]
    return UploadFormat(
        columns, kept, comments, is_for_one_assignment=True, is_capped=True, why_locked=why_locked
    )


def _canvas(sheet: Sheet) -> UploadFormat:
    """Follow lib/gradebook_importer.rb. The row of points stays out, since importing it sets the maximum."""
    points = sheet.pad_row(next((row for _, row in sheet.rows if is_points_row(row)), []))
    headings = _match_headings(sheet, CANVAS_HEADING)
    ids = ("id", "sisuserid", "sisloginid", "integrationid", "rootaccount")
    return UploadFormat(
        [MarksColumn(i, match[1], points[i].strip()) for i, match in headings],
        kept=_find_keys(sheet, "student", "lastname", "firstname", "section", *ids),
        delimiter=";" if sheet.delimiter == ";" else ",",
        why_locked=lambda row, column: "excused" if row[column.index].strip().upper() == "EX" else "",
    )


def _blackboard(sheet: Sheet) -> UploadFormat:
    """Skip calculated columns. The import finds a student by `Username`, and a column by its heading's id."""
    columns = [MarksColumn(i, *match.groups("")) for i, match in _match_headings(sheet, BLACKBOARD_HEADING)]
    columns = [column for column in columns if column.points is not None or not column.maximum]
    kept = _find_keys(sheet, "lastname", "firstname", "username", "studentid")
    return UploadFormat(columns, kept, quoting=csv.QUOTE_ALL)


def _brightspace(sheet: Sheet) -> UploadFormat:
    """Keep the ids but not the names, which the import does not accept."""
    columns = [MarksColumn(i, *match.groups("")) for i, match in _match_headings(sheet, BRIGHTSPACE_HEADING)]
    kept = _find_keys(sheet, "orgdefinedid", "username", "endoflineindicator")
    return UploadFormat(columns, kept, is_capped=True)


def _match_headings(sheet: Sheet, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
    return [(i, match) for i, text in enumerate(sheet.headings) if (match := pattern.fullmatch(text.strip()))]


def _find_keys(sheet: Sheet, *keys: str) -> list[int]:
    return [i for i, key in enumerate(sheet.keys) if key in keys]
