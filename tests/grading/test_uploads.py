"""Test the files that are uploaded to a platform, and the CSV of the term."""

import csv
import io
from pathlib import Path

import pytest

from autograder.authoring.load import read_assignment
from autograder.intake.intake_record import IntakeRecord
from autograder.intake.roster import parse_roster
from autograder.intake.spreadsheet import read_sheet
from autograder.reports.platforms.upload import NoMarksColumn, fill_in_marks, find_marks_column
from autograder.reports.result import Mark, StudentResult
from tests.grading.instructor import command, grade
from tests.grading.platforms import LISTS, MOODLE, table
from tests.grading.samples import NAME, ROOT, TOY, Work, rows, write_files


@pytest.fixture(scope="module")
def assignment():
    return read_assignment(ROOT, NAME)


@pytest.fixture
def fill(tmp_path, assignment):
    """Give a function that fills a platform's roster with scores, and returns its rows and the notes."""

    def fill(listed, scores, title="", senders=(), encoding="utf-8", **options):
        data = table(listed, **options).encode(encoding)
        sheet = read_sheet(write_files(tmp_path, {"list.csv": data}) / "list.csv")
        roster, intake = parse_roster(sheet), IntakeRecord(list(senders))
        results = [
            StudentResult(s.id, assignment, marks={"written": Mark(score, 2)}, intake=intake)
            for s, score in zip(roster, scores, strict=True)
        ]
        upload = fill_in_marks(sheet, find_marks_column(sheet, NAME, title), roster, results)
        delimiter = ";" if sheet.platform == "canvas" and options else ","
        return list(csv.reader(io.StringIO(upload.text), delimiter=delimiter)), upload.notes

    return fill


def test_moodle_gets_its_own_rows_with_nothing_blanked(fill):
    def line(n, name, grade, can_change="Ja"):
        return [
            f"Teilnehmer/in{n}",
            name,
            f"{n}@example.org",
            "",
            grade,
            "10,00",
            can_change,
            "-",
            "- gut,\nweiter",
        ]

    header = [
        "ID",
        "Vollständiger Name",
        "E-Mail-Adresse",
        "Status",
        "Bewertung",
        "Bestwertung",
        "a",
        "b",
        "c",
    ]
    sheet = [
        header,
        line(1, "=Ada", "3,00"),
        line(2, "Bo", "9,00"),
        line(3, "Cy", "", "Nein"),
        line(4, "Di", ""),
    ]
    written, notes = fill(sheet, [10, None, 15, 18], encoding="cp1252", delimiter=";")
    assert written == [header, line(1, "'=Ada", "6,67"), line(4, "Di", "10,00")]
    assert notes == [
        "changed: 1@example.org: from 3,00 to 6,67",
        "left out: 2@example.org: pending: written",
        "left out: 3@example.org: locked in Moodle",
        "cut to the maximum: 4@example.org: 12",
    ]


def test_another_assignments_worksheet_and_a_scale_get_no_marks(fill):
    written, notes = fill(LISTS["moodle"][:2], [15], senders=["moodle:99"])
    assert written == [MOODLE] and "another assignment's worksheet" in notes[0]
    with pytest.raises(NoMarksColumn, match="no column that takes a number"):
        fill(
            [["Identifier", "Full name", "Grade", "Scale"], ["Participant 1", "Ada", "", "Fail\nPass"]], [15]
        )


def test_canvas_gets_one_column_and_keeps_an_excuse(fill):
    leading = ["LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Section"]
    sheet = [
        [*leading, "Homework 14 (6)", "Homework 4 (7)", "Current Score"],
        ["", "", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "", "5,00", "30,00", "(read only)"],
        ["King", "Ada", "1", "s1", "ak", "A", "4,00", "", "80"],
        ["Ek", "Bo", "2", "s2", "be", "A", "4,00", "EX", "80"],
    ]
    written, notes = fill(sheet, [7.5, 15], delimiter=";")
    assert written == [[*leading, "Homework 4 (7)"], [*sheet[3][:6], "15,00"]] and notes == [
        "left out: s2: excused"
    ]


def test_blackboard_and_brightspace_get_what_their_imports_ask_for(fill):
    written, _ = fill(LISTS["blackboard"][:2], [5], encoding="utf-16", delimiter="\t")
    assert written == [
        ["Last Name", "First Name", "Username", "HW 4 [Total Pts: 60 Score] |8"],
        ["King", "Ada", "s1", "20.00"],
    ]
    assert fill(LISTS["brightspace"][:2], [5])[0][1] == ["#s1", "20.00", "#"]


@pytest.mark.parametrize("titles", [["Midterm"], ["Softmax A", "Softmax B"], ["Quiz 4", "Essay"]])
def test_an_uncertain_column_must_be_named(fill, titles):
    header = ["Student", "ID", "Section", *(f"{title} ({n})" for n, title in enumerate(titles))]
    sheet = [header, ["King, Ada", "1", "A", *["3"] * len(titles)]]
    with pytest.raises(NoMarksColumn, match="--column"):
        fill(sheet, [12])
    assert [row[-1] for row in fill(sheet, [12], titles[-1].lower())[0]] == [header[-1], "12.00"]


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        (f"{NAME} = 1", f"no weight for {TOY}"),
        ("04_softmx = 1", "a weight for 04_softmx"),
        (f'{TOY} = "20%"', "must be a number"),
        (f"{TOY} = -1", "must be a number"),
        (f"{TOY} = 0", "has the weight 0"),
    ],
)
def test_weights_that_would_mislead_are_refused(course, weights, cause):
    write_files(
        course, {"course.toml": f"[weights]\n{weights}".encode(), f"submitted/ada/{TOY}/a.ipynb": b""}
    )
    assert cause in command("marks", status=2)


def test_the_term_never_counts_an_ungraded_file_as_0_and_names_a_student_with_two_ids(course):
    grade(TOY, {"Ada King.ipynb": Work(TOY), "=bo.pdf": b"%PDF"})
    grade(TOY, None, "--roster", write_files(course, {"list.csv": b"id,name\ns1,Ada King"}) / "list.csv")
    assert "Ada King and s1 may be one student" in command("marks")
    assert {s: row["total"] for s, row in rows(Path("term.csv")).items()} == {
        "'=bo": "",
        "Ada King": "100",
        "s1": "",
    }
    assert "may have been handed in as Ada King" in rows(Path("term.csv"))["s1"]["notes"]
    namesakes = b"id,name,email\ns1,Ada King,one@example.org\nAda King,Ada King,two@example.org"
    grade(TOY, None, "--roster", write_files(course, {"list.csv": namesakes}) / "list.csv")
    assert "one student" not in command("marks") and rows(Path("term.csv"))["s1"]["total"] == "0"
