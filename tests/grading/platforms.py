"""Imitate each platform for one small class: its download, its roster, and how it reads an upload."""

import csv
import io
from pathlib import Path

from autograder.gradebook.enrolment import move_submission
from autograder.intake.collect import collect_submissions
from autograder.intake.roster import parse_roster
from autograder.intake.spreadsheet import read_sheet
from autograder.intake.student_ids import StudentLookup
from autograder.intake.submitted import read_intake_records
from tests.grading.samples import NAME, write_files, zipped

NB = f"{NAME}.ipynb"
# Each person has an id, a name, a number on the platform, and a team.
PEOPLE = [
    ("s1", "Ada King", 11, ""),
    ("s2", "Bo Ek", 12, ""),
    ("s3", "Cy Oak", 13, "Blue"),
    ("s4", "Di Lund", 14, "Blue"),
    ("s5", "Eli Fox", 15, ""),
]
NAMES = {id_: (name, number) for id_, name, number, _ in PEOPLE} | {"Blue": ("Blue", 13)}


def read_roster(path):
    return parse_roster(read_sheet(path))


def collect(path, course, assignment, roster, sent_by=""):
    """Copy `path` to submitted/ as `course grade` does when the gradebook has no students yet."""
    lookup = StudentLookup(NAME, roster, [], read_intake_records(course, NAME))
    return collect_submissions(path, course, assignment, lookup, move_submission, sent_by)


def table(rows, **options):
    """Return rows as the text of a CSV file."""
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def moodle_name(sender, day):
    name, number = NAMES[sender]
    return f"{name}_{7 if sender == 'Blue' else number}_assignsubmission_file/{NB}"


def canvas_name(sender, day):
    name, number = NAMES[sender]
    return f"{''.join(reversed(name.lower().split()))}_{number}_{day}0{number}_{NB}"


FILE_NAMES = {
    "folder": lambda sender, day: f"{sender}/{NB}",
    "moodle": moodle_name,
    "canvas": canvas_name,
    "blackboard": lambda sender, day: f"HW 4_{sender}_attempt_2030-01-0{day}-12-00-00_{NB}",
    "brightspace": lambda sender, day: (
        f"{NAMES[sender][1]}-99 - {NAMES[sender][0]} - Jan {day}, 2030 1200 PM/{NB}"
    ),
}


def download(route, name, sent):
    """Write a platform's zip. `sent` has each sender's attempts by day; some platforms give only the last."""
    files = {}
    for sender, attempts in sent.items():
        days = attempts if route in ("blackboard", "brightspace") else [max(attempts)]
        files |= {FILE_NAMES[route](sender, day): attempts[day] for day in days}
    return write_files(Path(".."), {name: zipped(files)}) / name


MOODLE = ["Identifier", "Full name", "ID number", "Status", "Group", "Grade", "Maximum Grade"]
MOODLE += ["Grade can be changed", "Last modified (grade)", "Feedback comments"]
CANVAS = [
    "Student",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Section",
    "Quiz 4 (7)",
    "Softmax (8)",
    "Final Score",
]
BLACKBOARD = [
    "Last Name",
    "First Name",
    "Username",
    "Total [Total Pts: up to 90 Score] |6",
    "HW 4 [Total Pts: 60 Score] |8",
]
BRIGHTSPACE = [
    "OrgDefinedId",
    "Last Name",
    "First Name",
    "Softmax Points Grade <Numeric MaxPoints:60>",
    "End-of-Line Indicator",
]
LISTS = {
    "folder": [["id", "name"], *([id_, name] for id_, name, *_ in PEOPLE)],
    "moodle": [
        MOODLE,
        *(
            [f"Participant {n}", name, id_, "Submitted", team, "", "60.00", "Yes", "-", "- seen,\nthanks"]
            for id_, name, n, team in PEOPLE
        ),
    ],
    "canvas": [
        CANVAS,
        ["    Points Possible", "", "", "", "", "5.00", "60.00", "(read only)"],
        *(
            [", ".join(reversed(name.split())), n, id_, id_, "A", "4.00", "", "80"]
            for id_, name, n, _ in PEOPLE
        ),
    ],
    "blackboard": [
        BLACKBOARD,
        *([*reversed(name.split()), id_, "4", "Needs Grading"] for id_, name, *_ in PEOPLE),
    ],
    "brightspace": [
        BRIGHTSPACE,
        *([f"#{id_}", *reversed(name.split()), "", "#"] for id_, name, *_ in PEOPLE),
    ],
}
TEAMS = table([["id", "team"], *([id_, team] for id_, _, _, team in PEOPLE if team)])
# The headings by which an import finds the student and the mark.
IMPORTED = {
    "moodle": ("ID number", "Grade"),
    "canvas": ("SIS User ID", "Softmax (8)"),
    "blackboard": ("Username", BLACKBOARD[-1]),
    "brightspace": ("OrgDefinedId", BRIGHTSPACE[-2]),
}


def uploaded(route):
    """Return the marks that the platform would import, by student."""
    with Path(f"marks-for-{route}.csv").open(encoding="utf-8", newline="") as file:
        who, mark = IMPORTED[route]
        return {row[who].removeprefix("#"): row[mark] for row in csv.DictReader(file)}
