"""A table of students as a spreadsheet or a platform saves it, and which platform that was."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.intake import moodle_worksheet
from autograder.intake.names import fold
from course_utils.errors import CourseError

MAX_ROSTER_BYTES = 10 * 2**20
# Headings without case, spaces or punctuation. Of the ids, the first that a row has is the student's.
IDS = (
    *("studentid", "sisuserid", "orgdefinedid", "idnumber", "studentnumber", "studentno", "id", "userid"),
    *("username", "sisloginid", "login", "loginid", "netid", "canvasuserid"),
)
NAMES = ("fullname", "studentname", "name", "student")
FIRST_NAMES = ("firstname", "givenname", "forename", "first")
LAST_NAMES = ("lastname", "surname", "familyname", "last")
EMAILS = ("email", "emailaddress")
TEAMS = ("team", "teamname", "group", "groupname")
PERSONAL = (*IDS, *NAMES, *FIRST_NAMES, *LAST_NAMES, *EMAILS, "identifier")
END = "\x1a"  # A line put after the text. A quote that is never closed swallows it.

Row = tuple[int, list[str]]  # The line on which it starts, and its fields.


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    headings: list[str]  # As they are written.
    keys: list[str]  # Folded, and in English where we know the column.
    rows: list[Row]

    def fields(self, row: list[str]) -> dict[str, str]:
        """By key, without spare spaces. Of two columns with one key, the first counts."""
        values = [" ".join(unicodedata.normalize("NFC", value).split()) for value in self.padded(row)]
        return dict(zip(reversed(self.keys), reversed(values), strict=True))

    def padded(self, row: list[str]) -> list[str]:
        return (row + [""] * len(self.keys))[: len(self.keys)]

    @property
    def platform(self) -> str:
        keys = set(self.keys)
        if "identifier" in keys:
            return "moodle"
        if "id" in keys and (keys & {"sisuserid", "sisloginid"} or self._is_canvas_without_sis):
            return "canvas"
        if keys & {"orgdefinedid", "endoflineindicator"} or any("pointsgrade" in key for key in keys):
            return "brightspace"
        if "username" in keys and any(re.search(r"\|\d+\s*$", heading) for heading in self.headings):
            return "blackboard"
        return ""

    @property
    def _is_canvas_without_sis(self) -> bool:
        names = self.keys[: self.keys.index("id")]
        return names in (["student"], ["lastname", "firstname"]) and "section" in self.keys


def read_sheet(path: Path) -> Sheet:
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise CourseError(f"{path} is larger than {MAX_ROSTER_BYTES // 2**20} MB, which no roster is.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook. Save it as CSV.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    sheets = [sheet for delimiter in ",;\t|" for sheet in _readings(path, text, delimiter)]
    if not sheets:
        raise CourseError(f"{path} has no column of ids. Give it a header such as: id,name,email")
    sheet = max(sheets, key=lambda sheet: len(set(sheet.keys) & set(PERSONAL)))
    for line, row in sheet.rows:
        if _swallows_rows(sheet, row):
            raise CourseError(f'{path}, line {line}: a quote (") is opened here and not closed on this line.')
    return sheet


def _readings(path: Path, text: str, delimiter: str) -> list[Sheet]:
    """One for each row, under any titles, that could be the header."""
    csv.field_size_limit(MAX_ROSTER_BYTES + 2)
    lines = io.StringIO(f"{text}\n{END}", newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 1
    for row in reader:
        if any(field.strip() for field in row) and row != [END]:
            rows.append((start, row))
        start = reader.line_num + 1
    sheets = []
    for number, (_, headings) in enumerate(rows[:20]):
        below = rows[number + 1 :]
        keys = moodle_worksheet.keys(headings, [row for _, row in below]) or list(map(fold, headings))
        if set(keys) & {*IDS, *EMAILS, "identifier", "student"}:
            sheets.append(Sheet(path, delimiter, headings, keys, below))
    return sheets


def _swallows_rows(sheet: Sheet, row: list[str]) -> bool:
    """A comment may have several lines. A name or an id has one, and no line of a comment begins as a row."""
    for key, value in zip([*sheet.keys, *[""] * len(row)], row, strict=False):
        more = [line.partition(sheet.delimiter) for line in value.strip().split("\n")[1:]]
        if more and key in PERSONAL + TEAMS:
            return True
        if any(mark and _shape(first) == _shape(row[0]) for first, mark, _ in more):
            return True
    return row[-1].endswith(END)


def _shape(text: str) -> str:
    """
    >>> _shape("s1001"), _shape("Participant 12")
    ('a0', 'a 0')
    """
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", text.strip()))
