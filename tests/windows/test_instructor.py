"""An instructor's main paths on Windows."""

import tempfile
from pathlib import Path

import pytest

from tests.grading.samples import (
    FULL,
    NAME,
    TOY,
    WRONG_ENTROPY,
    Work,
    feedback,
    new_course,
    rows,
    scores,
    solved,
    write_files,
    zipped,
)
from tests.windows.terminal import INSTRUCTOR, run

MAX_PATH = 259
DOUBLE = "def double(x):\n    return 2 * x"
BOX = "class Box(torch.nn.Module):\n    def forward(self, x):\n        return [x]"


@pytest.fixture
def course(tmp_path):
    return new_course(tmp_path / "Zoë's course")


def grade(course, *words, status=0):
    return run(course, INSTRUCTOR / "course", "grade", *words, "--no-require-containment", status=status)


def toy_scores(course):
    return {student: row["score"] for student, row in rows(course / "marks.csv").items()}


def toy(double=DOUBLE):
    return Work(TOY).put(double=double, Box=BOX)


def test_a_new_course_is_built_and_a_student_is_graded_twice(tmp_path):
    run(tmp_path, INSTRUCTOR / "course", "init", "Zoë's course")
    course, scratch = tmp_path / "Zoë's course", set(Path(tempfile.gettempdir()).glob("course-*"))
    assert run(course, INSTRUCTOR / "course", "build") == "release/ is up to date.\n"

    grade(course, NAME, write_files(tmp_path / "sent", {"ada.ipynb": solved(entropy=WRONG_ENTROPY)}))
    assert scores(rows(course / "marks.csv")["ada"]) == {**FULL, "entropy": 0}
    first_page = feedback(course, "ada")
    grade(course, NAME, write_files(tmp_path / "sent", {"ada.ipynb": solved()}))
    assert scores(rows(course / "marks.csv")["ada"]) == FULL
    assert feedback(course, "ada") != first_page
    assert set(Path(tempfile.gettempdir()).glob("course-*")) == scratch

    assert f"no total yet: ada: {NAME}" in run(course, INSTRUCTOR / "course", "marks", "--out", "term.csv")
    assert list(rows(course / "term.csv")) == ["ada"]


def test_plain_nbgrader_and_course_grade_take_turns_on_read_only_files(course):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.RunTests.require_containment = False\n")
    files = {"a.ipynb": toy(), "notes/a.txt": b"a", "timestamp.txt": b"2027-01-01 09:00:00 UTC"}
    files["submission_secret.txt"] = b"secret"
    for path in write_files(course / "submitted/ada" / TOY, files).rglob("*.*"):
        path.chmod(0o444)
    grade(course, TOY)
    run(course, INSTRUCTOR / "nbgrader", "autograde", TOY, "--force")
    run(course, INSTRUCTOR / "nbgrader", "generate_feedback", TOY)
    assert toy_scores(course) == {"ada": "3"} and "double" in feedback(course, "ada", TOY)
    write_files(course.parent, {"fix.ipynb": toy(double="def double(x):\n    return 2")})
    grade(course, TOY, "../fix.ipynb", "--student", "ada")
    assert toy_scores(course) == {"ada": "2"}


def test_names_that_windows_refuses_and_long_paths_cost_no_marks(course):
    deep = "/".join(["a folder with a long name " * 4 + "end"] * 4)
    names = [
        "con/nul.ipynb",
        "a:b/what?.ipynb",
        "dot./aux /x.ipynb",
        "李/李.ipynb",
        f"{'s' * 150}/{deep}.ipynb",
    ]
    write_files(course.parent, {"class.zip": zipped(dict.fromkeys(names, toy()))})
    output = grade(course, TOY, "../class.zip")
    assert toy_scores(course) == dict.fromkeys(["con_", "a_b", "dot", "李", "s" * 64], "3")
    assert "\\u674e" in output  # The code page has no such letter.
    assert max(len(str(path)) for path in course.rglob("*")) <= MAX_PATH
    assert "0 to grade, 5 unchanged" in grade(course, TOY, "../class.zip")


def test_a_roster_takes_over_an_id_that_differs_only_in_case(course):
    sent = write_files(course.parent / "sent", {"S1001.ipynb": toy()})
    grade(course, TOY, sent)
    write_files(course, {"roster.csv": b"id,name\ns1001,Ilka Varga\n"})
    assert "0 to grade, 1 unchanged" in grade(course, TOY, sent, "--roster", "roster.csv")
    assert toy_scores(course) == {"s1001": "3"}

    write_files(course, {"roster.csv": b"id,name\ns1001,Ilka Varga\nS1001,Bo Li\n"})
    assert "s1001 and S1001" in grade(course, TOY, sent, "--roster", "roster.csv", status=2)


def test_a_table_that_is_open_in_another_program_gets_advice(course):
    sent = write_files(course.parent / "sent", {"ada.ipynb": b"not a notebook"})
    with (course / "marks.csv").open("w"):
        assert "another program has it open" in grade(course, TOY, sent, status=2)
    grade(course, TOY, sent)
    assert list(toy_scores(course)) == ["ada"]


def test_sleeping_counts_as_time_and_text_files_are_utf_8(course):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.RunTests.seconds = 5\n")
    sleeps = "def double(x):\n    import time\n    time.sleep(60 * (x == 1))\n    return 2 * x"
    writes = (
        "def double(x):\n    with open('a.txt', 'w') as file:\n        file.write('李')\n    return 2 * x"
    )
    grade(
        course, TOY, write_files(course.parent / "sent", {"ada.ipynb": toy(sleeps), "bo.ipynb": toy(writes)})
    )
    assert toy_scores(course) == {"ada": "2", "bo": "3"}
    assert "stopped after 5 s" in feedback(course, "ada", TOY)
