"""An instructor makes the course their own, in a folder from `course init` and with no clone."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.grading.samples import NAME, Work, feedback, graded, hidden, rows, run, solved, text, write_files

pytestmark = pytest.mark.slow

CHAPTER = "10_counting"
ANSWER = "def shout(word):\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION"
CHECKS = b"""from course_utils.checks import Probe
from course_utils.checks.runner import checks

@checks("shout")
def one_word(probe: Probe) -> None:
    probe("a").gives("A!", "Upper case, then the mark.", {"The mark is missing.": "A"})
"""
ANSWERS = b"""from autograder.answers import valid, wrong

@valid("shout")
def by_format(word):
    return f"{word.upper()}!"

@wrong("shout")
def no_mark(word):
    return word.upper()
"""
TEST = """from course_utils.checks import Probe
for word in WORDS:
    Probe("shout", shout)(word).gives(word.upper() + "!", "Shout.")"""
WITHOUT_AUTOGRADER = "import sys; sys.modules.update(autograder=None, nbgrader=None)"


def chapter(answer="word.upper() + open('data/mark.txt').read()"):
    work = Work("99_toy")
    work.cells[:] = [
        {**text("# Shouting"), "id": "title"},
        graded(
            "from course_utils import check, progress\n\nWORDS = open('words.txt').read().split()", "setup"
        ),
        graded(ANSWER.format(answer), "shout", solution=True),
        graded("check(shout)", "shout-check"),
        hidden("shout-words", TEST),
    ]
    return work


@pytest.fixture(scope="module")
def own_course(tmp_path_factory):
    """Make a course with only assignment 04, for speed. Grade it, and then add a chapter."""
    home = tmp_path_factory.mktemp("own")
    run(home, "course", "init", "course")
    root = home / "course"
    for path in [*root.glob("source/*"), *root.glob("release/*"), root / "notebooks"]:
        if path.name != NAME:
            shutil.rmtree(path)
    run(root, "course", "grade", NAME, write_files(home / "first", {"ada.ipynb": solved()}))
    files = {
        f"source/{CHAPTER}/{CHAPTER}.ipynb": chapter(),
        f"source/{CHAPTER}/words.txt": b"one two",
        f"source/{CHAPTER}/data/mark.txt": b"!",
        f"source/{CHAPTER}/my notes.txt": b"SECRET",
        "checks/counting.py": CHECKS,
        "answers/counting.py": ANSWERS,
    }
    write_files(home / "class", {"ada.ipynb": chapter(), "bob.ipynb": chapter("word.upper()")})
    return write_files(root, files)


def released(root):
    folder = root / "release" / CHAPTER
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("command", [("course", "build"), ("nbgrader", "generate_assignment", CHAPTER)])
def test_data_is_released_and_what_is_left_out_is_named(own_course, command):
    shutil.rmtree(own_course / "release" / CHAPTER, ignore_errors=True)
    output = run(own_course, *command)
    assert released(own_course) == [f"{CHAPTER}.ipynb", "data/mark.txt", "words.txt"]
    assert f"not released: source/{CHAPTER}/my notes.txt" in output
    run(own_course, "course", "build", "--check")


def test_the_audit_uses_their_checks_and_answers(own_course):
    assert "Every wrong answer is caught" in run(own_course, "course", "audit", CHAPTER)
    write_files(own_course, {"answers/more.py": ANSWERS.replace(b"@valid", b"@wrong")})
    assert "by_format passes every hidden test" in run(own_course, "course", "audit", CHAPTER, status=1)
    write_files(own_course, {"answers/more.py": b"\nundefined"})
    assert "more.py, line 2: NameError" in run(own_course, "course", "audit", CHAPTER, status=2)
    (own_course / "answers/more.py").unlink()


def test_grading_has_their_data_and_checks_and_only_what_they_touch_goes_stale(own_course):
    run(own_course, "course", "grade", CHAPTER, own_course.parent / "class")
    assert [row["score"] for row in rows(own_course / "marks.csv").values()] == ["1", "0"]
    assert "The mark is missing." in feedback(own_course, "bob", CHAPTER)
    write_files(
        own_course, {"source/11_next/11_next.ipynb": b"{half written", "checks/next.py": b"not yet Python"}
    )
    assert "0 to grade, 1 unchanged" in run(own_course, "course", "grade", NAME)
    shutil.rmtree(own_course / "source/11_next")
    (own_course / "checks/next.py").unlink()
    write_files(own_course, {f"source/{CHAPTER}/words.txt": b"one two three"})
    assert "2 to grade" in run(own_course, "course", "grade", CHAPTER)


def test_the_kit_alone_checks_their_chapter(own_course, tmp_path):
    run(own_course, "course", "kit", "--out", tmp_path / "kit.zip")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        assert not [
            name for name in kit.namelist() if b"SECRET" in kit.read(name) or b"by_format" in kit.read(name)
        ]
        kit.extractall(tmp_path)

    def python(program, *args):
        command = [sys.executable, "-c", f"{WITHOUT_AUTOGRADER}\n{program}"]
        done = subprocess.run(
            [*command, *args], cwd=tmp_path / "tokens-to-text", capture_output=True, text=True
        )
        return done.stdout + done.stderr

    assert python("from course_utils.checks.bans import has_bans\nprint(has_bans('shout'))") == "False\n"
    check = "from course_utils.cli import app; app()"
    assert "1 of 1 exercises pass" in python(check, "check", own_course.parent / "class/ada.ipynb")
    assert "The mark is missing." in python(check, "check", own_course.parent / "class/bob.ipynb")
    assert "0 of 1 exercises pass" in python(
        "from course_utils import progress\ndef shout(word): pass\nprogress()"
    )


def test_checks_in_any_module_have_an_assignment(own_course):
    program = CHECKS.decode().replace("shout", "mine")
    program += "from course_utils import progress\nmine = str\nprogress()"
    assert "0 of 1 exercises pass" in run(own_course, "python", "-c", program)
