"""A class list as a spreadsheet, Moodle or Canvas saves it, and who on it a sender is."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.classroom.senders import Sender
from course_utils.errors import CourseError

MAX_ROSTER_BYTES = 10 * 2**20
# Headings without case, spaces or punctuation. Of the ids, the first that a row has is the student's.
IDS: tuple[str, ...] = (
    "studentid",
    "sisuserid",
    "idnumber",
    "studentnumber",
    "studentno",
    "id",
    "userid",
    "username",
)
IDS += ("sisloginid", "login", "netid")
NAMES = ("fullname", "studentname", "name", "student")
FIRST_NAMES = ("firstname", "givenname", "forename", "first")
LAST_NAMES = ("lastname", "surname", "familyname", "last")
EMAILS = ("email", "emailaddress")
HEADINGS = IDS + NAMES + FIRST_NAMES + LAST_NAMES + EMAILS + ("identifier",)
CANVAS_EXTRAS = ("pointspossible", "studenttest", "teststudent")
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae"})


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str
    last_name: str
    email: str
    handles: frozenset[str]  # Ids, logins and addresses.
    spellings: frozenset[str]
    numbers: frozenset[str]  # As in `Sender.key`.

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def read_roster(path: Path) -> list[Student]:
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise CourseError(f"{path} is larger than {MAX_ROSTER_BYTES // 2**20} MB, which no roster is.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook. Save it as CSV.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    header, rows = _table(text, path)
    students: dict[str, Student] = {}
    for line, row in rows:
        values = [" ".join(unicodedata.normalize("NFC", value).split()) for value in row]
        fields = dict(
            zip(reversed(header), reversed((values + [""] * len(header))[: len(header)]), strict=True)
        )
        if (
            not any(fold(fields.get(heading, "")) for heading in HEADINGS)
            or list(map(fold, values)) == header
        ):
            continue
        if fold(fields.get("student", "")) in CANVAS_EXTRAS:
            continue
        if any(values[len(header) :]):
            raise CourseError(
                f"{path}, line {line} has more fields than the header. Put quotes around a name's comma."
            )
        student = _student(fields)
        if not student.id:
            raise CourseError(f"{path}, line {line}: {student.name} has no id.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            raise CourseError(
                f"{path}, line {line}: the id {student.id} was rounded. Format the column as text."
            )
        if students.setdefault(student.id, student) != student:
            raise CourseError(f"{path}, line {line}: the id {student.id} is given to two students.")
    if not students:
        raise CourseError(f"{path} lists no students.")
    return list(students.values())


def find(sender: Sender, roster: list[Student], assignment: str) -> list[Student]:
    """Those whom the sender may be, by the surest sign that fits anyone."""
    bare = re.sub(re.escape(assignment), "", sender.name, flags=re.IGNORECASE).strip(" _-")
    names, spellings = {sender.name.casefold(), bare.casefold()}, {fold(sender.name), fold(bare)} - {""}
    by_name = [s for s in roster if spellings & s.spellings]
    return (
        [s for s in roster if sender.key in s.numbers]
        or [s for s in roster if s.id == sender.name]
        or [s for s in roster if names & s.handles]
        or [s for s in by_name if sender.number in s.handles]
        or [s for s in by_name if s.name.casefold() in names]
        or by_name
    )


def fold(text: str) -> str:
    """
    >>> fold("Núñez-O'Brien, Zoë")
    'nunezobrienzoe'
    """
    plain = unicodedata.normalize("NFKD", text.casefold()).translate(PLAIN_LETTERS)
    return "".join(filter(str.isalnum, plain))


def _table(text: str, path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header is the row, under any titles, in which some delimiter gives most headings that we know."""
    tables = []
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, row) for row in reader]
        except csv.Error as error:
            raise CourseError(f"{path}, line {reader.line_num}: {error}") from error
        for number, (_, row) in enumerate(rows[:20]):
            header = list(map(fold, row))
            if set(header) & {*IDS, *EMAILS, "identifier", "student"}:
                tables.append((len(set(header) & set(HEADINGS)), header, rows[number + 1 :]))
    if not tables:
        raise CourseError(f"{path} has no column of ids. Give it a header such as: id,name,email")
    return max(tables, key=lambda table: table[0])[1:]


def _student(fields: dict[str, str]) -> Student:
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
    words = f"{first} {last}".split()
    # Canvas puts the family name first, and it may be more than one word.
    spellings = {fold("".join(words[i:] + words[:i])) for i in range(len(words))} | {fold(whole)}
    handles = {fields.get(heading, "") for heading in IDS} | {email, email.partition("@")[0]}
    numbers = {f"moodle:{number}" for number in re.findall(r"^\D+ ?(\d+)$", fields.get("identifier", ""))}
    if "sisuserid" in fields or "sisloginid" in fields:
        numbers.add(f"canvas:{fields.get('id')}")
    # A Moodle worksheet's "Participant 12" changes from one assignment to the next, so an address is better.
    spare = () if fields.keys() & set(IDS) - {"idnumber"} else (*EMAILS, "identifier", "student")
    return Student(
        first_of(IDS + spare),
        first,
        last,
        email,
        frozenset(handle.casefold() for handle in handles if handle),
        frozenset(spellings - {""}),
        frozenset(numbers),
    )
