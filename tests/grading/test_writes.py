"""Test that a failed write gives one plain line and exit status 2, and loses nothing."""

import resource
import sqlite3
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import pytest
import torch
from typer.testing import CliRunner

from autograder.cli import app
from course_utils.adaptive import open_model, open_tokenizer
from course_utils.adaptive.models.folder import write_folder_atomically
from course_utils.errors import CourseError
from course_utils.experiments.checkpoint import Checkpoint
from tests.grading.samples import NAME, TOY, Work, new_course, rows, write_files

pytestmark = pytest.mark.slow

MOODLE = "Ada_7_assignsubmission_file/a.ipynb"


@pytest.fixture
def course(tmp_path_factory):
    """Give a graded course with a better notebook waiting. All share one path, and so one warm process."""
    home = tmp_path_factory.getbasetemp() / "writes"
    if home.exists():
        home.rename(tmp_path_factory.mktemp("done") / "writes")
    with chdir(new_course(home / "course")):
        sent = write_files(home / "sent", {MOODLE: Work(TOY).put(double="def double(x):\n    return 2")})
        assert command("grade", TOY, sent).exit_code == 0
        write_files(sent, {MOODLE: Work(TOY)})
        yield home / "course"


def command(*args):
    return CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)


def error_of(*args):
    """Run a command that must fail, and return its one line of error."""
    result = command(*args)
    assert result.exit_code == 2, result.output
    [line] = [line for line in result.stderr.splitlines() if not line[0].isdigit()]  # Skip "1/3 Ada".
    return line


@contextmanager
def files_of_at_most(size):
    """Make a write fail part of the way through, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def assert_next_run_succeeds():
    assert command("grade", TOY, "../sent").exit_code == 0
    assert rows(Path("marks.csv"))["Ada"]["score"] == "3"
    assert not [*Path().rglob("*.partial"), *Path().rglob("*.new")]


@pytest.mark.parametrize(
    "name",
    [
        "marks.csv",
        "marks.html",
        f"autograded/Ada/{TOY}/{TOY}.ipynb",
        f"feedback/Ada/{TOY}/{TOY}.html",
        f"feedback/{TOY}-for-moodle.zip",
        f"submitted/Ada/.{TOY}.intake.json",
    ],
)
def test_a_full_disk_under_each_file(course, name):
    path = course / name
    before = path.read_bytes()
    path.with_name(f".{path.name}.partial").symlink_to("/dev/full")
    assert f"{name} could not be written: No space left on device" in error_of("grade", TOY, "../sent")
    assert path.read_bytes() == before
    assert_next_run_succeeds()


def test_a_submission_that_cannot_be_copied_leaves_the_earlier_one(course):
    [kept] = course.glob(f"submitted/Ada/{TOY}/*")
    before = kept.read_bytes()
    write_files(Path("../sent"), {MOODLE: Work(TOY).last("#" * 900_000)})
    with files_of_at_most(800_000):
        assert f"{TOY} could not be written" in error_of("grade", TOY, "../sent")
    assert kept.read_bytes() == before
    assert_next_run_succeeds()


@pytest.mark.parametrize("lock", ["exclusive", "immediate"], ids=["from the start", "when marks are saved"])
def test_a_locked_gradebook(course, lock):
    with Path("nbgrader_config.py").open("a") as config:
        config.write('c.CourseDirectory.db_url = "sqlite:///gradebook.db?timeout=0.1"\n')
    with closing(sqlite3.connect("gradebook.db", isolation_level=None)) as other_program:
        other_program.execute(f"begin {lock}")
        assert "gradebook.db could not be used: database is locked" in error_of("grade", TOY, "../sent")
    assert rows(Path("marks.csv"))["Ada"]["score"] == "2"
    assert_next_run_succeeds()


def test_a_gradebook_that_cannot_be_written_or_read(course):
    with files_of_at_most(10_000):
        assert "gradebook.db could not be used" in error_of("grade", TOY, "../sent")
    assert_next_run_succeeds()
    Path("gradebook.db").write_text("a spreadsheet, saved over it" * 100)
    assert "file is not a database" in error_of("grade", TOY)


def test_build_kit_and_init_leave_no_half_file(course):
    assert command("kit", "--out", "kit.zip").exit_code == 0
    lesson = (
        write_files(course, {"notebooks/a.ipynb": Work().put(entropy="#" * 200_000)}) / "notebooks/a.ipynb"
    )
    before = {path: path.read_bytes() for path in (lesson, course / "kit.zip")}
    with files_of_at_most(100_000):
        assert "a.ipynb could not be written" in error_of("build")
        assert "kit.zip could not be written" in error_of("kit", "--out", "kit.zip")
        assert "could not be written" in error_of("init", "new")
    assert {path: path.read_bytes() for path in before} == before
    assert command("init", "new").exit_code == 0
    with chdir("new"):
        assert command("build", "--check").exit_code == 0
    assert Path("release", NAME, f"{NAME}.ipynb").is_file()


def test_a_model_and_a_checkpoint_that_do_not_fit(tiny_model, tmp_path):
    parts = open_model(tiny_model("gpt2")), open_tokenizer(tiny_model("gpt2"))
    checkpoint = Checkpoint(tmp_path / "run.pt")
    checkpoint.save({"epoch": 1})
    with files_of_at_most(100_000):
        for part in parts:
            with (
                pytest.raises(CourseError, match="could not be written"),
                write_folder_atomically(tmp_path / "out", False) as new,
            ):
                part.save_pretrained(new)
        with pytest.raises(CourseError, match="could not be written"):
            checkpoint.save({"epoch": 2, "model": torch.zeros(100_000)})
    assert [path.name for path in tmp_path.iterdir()] == ["run.pt"]
    assert Checkpoint(checkpoint.file).state == {"epoch": 1}
