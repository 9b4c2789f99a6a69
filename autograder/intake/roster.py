"""The students on a class list, and their teams."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.intake.moodle_worksheet import IDENTIFIER
from autograder.intake.names import fold, spellings
from autograder.intake.spreadsheet import (
    EMAILS,
    FIRST_NAMES,
    IDS,
    LAST_NAMES,
    NAMES,
    PERSONAL,
    TEAMS,
    Sheet,
    read_sheet,
)
from course_utils.errors import CourseError

CANVAS_EXTRAS = ("pointspossible", "studenttest", "teststudent")


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str
    last_name: str
    email: str
    handles: frozenset[str]  # Ids, logins and addresses.
    spellings: frozenset[str]
    numbers: frozenset[str]  # As in `Sender.key`.
    label: str = ""  # Moodle's word for them where marking is blind, folded.
    teams: frozenset[str] = field(default=frozenset(), compare=False)
    line: int = field(default=0, compare=False)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def read_roster(path: Path) -> list[Student]:
    return students_on(read_sheet(path))


def students_on(sheet: Sheet) -> list[Student]:
    students: dict[str, Student] = {}
    for line, row in sheet.rows:
        fields, place = sheet.fields(row), f"{sheet.path}, line {line}"
        if not _is_a_student(fields, sheet.platform) or row == sheet.headings:
            continue
        if any(value.strip() for value in row[len(sheet.keys) :]):
            raise CourseError(f"{place} has more fields than the header. Put quotes around a name's comma.")
        student = replace(student_from(fields, sheet.platform), line=line)
        if not student.id:
            raise CourseError(f"{place}: {student.name} has no id.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            raise CourseError(f"{place}: the id {student.id} was rounded. Format the column as text.")
        if (first := students.setdefault(student.id, student)) != student:
            raise CourseError(f"{place}: the id {student.id} is given to two students.")
        students[student.id] = replace(first, teams=first.teams | student.teams)
    if not students:
        raise CourseError(f"{sheet.path} lists no students.")
    return list(students.values())


def with_teams(roster: Sequence[Student], path: Path) -> list[Student]:
    """The roster, with the teams of another list in place of its own."""
    members = [member for member in read_roster(path) if member.teams]
    if not members:
        raise CourseError(f"{path} names no teams. Give it a header such as: id,team")
    if not roster:
        return read_roster(path)
    teams: dict[str, frozenset[str]] = {}
    for member in members:
        same = (
            [s for s in roster if s.numbers & member.numbers or s.id == member.id]
            or [s for s in roster if s.handles & member.handles]
            or [s for s in roster if s.spellings & member.spellings]
        )
        if len(same) != 1:
            many = "several students" if same else "nobody"
            raise CourseError(f"{path}, line {member.line}: {member.id} fits {many} on the roster.")
        teams[same[0].id] = member.teams
    return [replace(student, teams=teams.get(student.id, frozenset())) for student in roster]


def student_from(fields: dict[str, str], platform: str = "") -> Student:
    if platform == "brightspace":
        fields = {key: value.removeprefix("#") for key, value in fields.items()}

    def first_of(headings: tuple[str, ...]) -> str:
        return next((fields[heading] for heading in headings if fields.get(heading)), "")

    first, last, email = first_of(FIRST_NAMES), first_of(LAST_NAMES), first_of(EMAILS)
    whole = first_of(NAMES)
    if not (first and last):
        if "," in whole:
            last, first = (part.strip() for part in whole.split(",", 1))
        elif last:
            first = whole
        else:
            first, _, last = (whole or first).rpartition(" ")
    handles = {fields.get(heading, "") for heading in IDS} | {email, email.partition("@")[0]}
    participant = IDENTIFIER.fullmatch(fields.get("identifier", ""))
    numbers = {f"moodle:{participant[2]}"} if participant else set()
    if user := fields.get("id" if platform == "canvas" else "canvasuserid"):
        numbers.add(f"canvas:{user}")
    # A Moodle worksheet's "Participant 12" changes from one assignment to the next, so an address is better.
    has_ids = fields.keys() & set(IDS) - {"idnumber"}
    return Student(
        first_of(IDS if has_ids else (*IDS, *EMAILS, "identifier", "student")),
        first,
        last,
        email,
        frozenset(handle.casefold() for handle in handles if handle),
        frozenset((spellings(f"{first} {last}") | {fold(whole)}) - {""}),
        frozenset(numbers),
        fold(participant[1]) if participant else "",
        frozenset(fields[heading] for heading in TEAMS if fold(fields.get(heading, ""))),
    )


def _is_a_student(fields: dict[str, str], platform: str) -> bool:
    """Canvas adds rows for the points, for the posting policy and for its test student."""
    split = fields.get("lastname", "") + fields.get("firstname", "") if platform == "canvas" else ""
    is_extra = fold(fields.get("student", split)) in CANVAS_EXTRAS
    return not is_extra and any(fold(fields.get(heading, "")) for heading in PERSONAL)
