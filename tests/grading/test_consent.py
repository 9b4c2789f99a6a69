"""Students' code runs uncontained only with the instructor's consent, on every route."""

import io
import sys
import zipfile
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI

from autograder.authoring.load import read_assignment
from autograder.commands.containment import confirm_containment
from autograder.grading import grade_submission
from autograder.reports.result import UNCONTAINED_NOTE
from autograder.settings import RunTests, open_course
from course_utils.errors import CourseError
from course_utils.execution.sandbox.launch import Launcher, shared_launcher
from tests.grading.instructor import command, grade, marks
from tests.grading.samples import ROOT, TOY, Work, feedback, rows, run, solved, write_files
from tests.grading.test_containment import unavailable

CONSENT = "c.RunTests.require_containment = False"


def configure(line):
    with Path("nbgrader_config.py").open("a") as config:
        config.write(f"{line}\n")


def formgrader_button():
    course = open_course(Path.cwd())
    return NbGraderAPI(course, config=course.config).autograde(TOY, "ada")


@pytest.fixture
def marker(course, tmp_path):
    """Return a file that appears if Ada's code runs. The course allows no method that contains."""
    configure('c.RunTests.methods = ["fork", "process"]')
    answer = f"def double(x):\n    open({str(tmp_path / 'ran')!r}, 'w').close()\n    return 2 * x"
    write_files(course, {f"submitted/ada/{TOY}/{TOY}.ipynb": Work(TOY).put(double=answer)})
    return tmp_path / "ran"


def test_course_grade_refuses_until_the_option_is_given_and_then_says_so_on_the_row(marker):
    assert "--no-require-containment" in grade(TOY, status=2)
    assert not marker.exists() and not Path("autograded").exists()
    assert "NOT contained" in grade(TOY, None, "--no-require-containment")
    assert marker.exists() and marks()["ada"]["score"] == "3" and UNCONTAINED_NOTE in marks()["ada"]["notes"]
    assert "was not contained" in Path("marks.html").read_text(encoding="utf-8")
    assert "contain" not in feedback(Path.cwd(), "ada", TOY).lower()
    command("marks")
    assert UNCONTAINED_NOTE in rows(Path("term.csv"))["ada"]["notes"]
    assert "0 to grade" in grade(TOY)
    grade(TOY, None, "--force", status=2)


def test_a_line_in_the_configuration_is_consent_unless_the_option_overrides_it(marker):
    configure(CONSENT)
    grade(TOY, None, "--require-containment", status=2)
    assert not marker.exists()
    grade(TOY)
    assert marker.exists()


def test_uncontained_work_is_graded_again_once_it_can_be_contained(marker):
    if not shared_launcher([], require_containment=False).is_contained:
        unavailable("nothing contains code here")
    grade(TOY, None, "--no-require-containment")
    configure("del c.RunTests['methods']")
    assert "1 to grade" in grade(TOY)
    assert UNCONTAINED_NOTE not in marks()["ada"]["notes"]


def test_files_that_hold_no_code_need_no_consent(marker):
    grade(TOY, {"ada.ipynb": b"%PDF-1.7"})
    assert marks()["ada"]["status"] == "needs-review"


def test_formgrader_shows_the_refusal_and_keeps_the_earlier_grading(marker):
    grade(TOY, None, "--no-require-containment")
    marker.unlink()
    outcome = formgrader_button()
    assert not outcome["success"] and "cannot be contained" in outcome["log"] and CONSENT in outcome["log"]
    assert not marker.exists() and Path(f"autograded/ada/{TOY}/{TOY}.ipynb").exists()
    configure(CONSENT)
    outcome = formgrader_button()
    assert outcome["success"] and "NOT contained" in outcome["log"] and marker.exists()


@pytest.mark.slow
def test_nbgrader_autograde_refuses_with_the_first_releases_configuration(marker, course):
    with zipfile.ZipFile(ROOT / "tests/released/08cff8e-term.zip") as term:
        [name] = [name for name in term.namelist() if name.endswith("nbgrader_config.py")]
        Path("nbgrader_config.py").write_bytes(term.read(name))
    configure('c.RunTests.methods = ["process"]')
    assert "Run the command again" in run(course, "nbgrader", "autograde", TOY, status=1)  # It is migrated.
    said = run(course, "nbgrader", "autograde", TOY, status=1)
    assert "cannot be contained" in said and "Traceback" not in said and not marker.exists()


def test_grade_submission_follows_the_configuration(marker):
    files = [f"submitted/ada/{TOY}/{TOY}.ipynb"]
    with pytest.raises(CourseError, match="cannot be contained"):
        grade_submission(files, read_assignment(".", TOY))
    assert not marker.exists()
    configure(CONSENT)
    assert not grade_submission(files, read_assignment(".", TOY)).record.contained


@pytest.mark.parametrize("answer", ["y", "n", ""])
def test_at_a_terminal_uncontained_code_waits_for_a_yes(marker, monkeypatch, answer):
    monkeypatch.setattr(sys, "stdin", typed := io.StringIO(f"{answer}\n"))
    monkeypatch.setattr(typed, "isatty", lambda: True, raising=False)
    course = open_course(Path.cwd())
    settings = RunTests(config=course.config)
    if answer == "y":
        confirm_containment(course, settings, may_ask=True)
    else:
        with pytest.raises(CourseError, match="Nobody was graded"):
            confirm_containment(course, settings, may_ask=True)
    assert settings.launcher(course).require_containment == (answer != "y")


def test_ones_own_code_runs_where_nothing_can_be_contained(course, judge, monkeypatch):
    monkeypatch.setattr(Launcher, "method", "fork" if sys.platform == "linux" else "process")
    assert judge.check(solved()) == {"softmax", "log_softmax", "entropy"}
    assert "Wrote" in command("gradescope", TOY, "--out", "autograder.zip")


def test_nbgrader_autograde_grades_changed_work_only_and_tries_the_master_first(course):
    def autograde():
        settings = open_course(course)
        return NbGraderAPI(settings, config=settings.config).autograde(TOY, "ada", force=False)

    configure(CONSENT)
    sent = f"submitted/ada/{TOY}/{TOY}.ipynb"
    write_files(course, {sent: Work(TOY)})
    assert autograde()["success"]
    graded = course / f"autograded/ada/{TOY}/{TOY}.ipynb"
    before = graded.stat().st_mtime_ns
    assert autograde()["success"] and graded.stat().st_mtime_ns == before
    write_files(course, {sent: Work(TOY).put(double="def double(x):\n    return 2")})
    assert autograde()["success"] and "0 to grade" in grade(TOY) and marks()["ada"]["score"] == "2"
    broken = "def double(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
    write_files(course, {f"source/{TOY}/{TOY}.ipynb": Work(TOY).put(double=broken), sent: Work(TOY)})
    assert "the master's own answers fail" in autograde()["log"] and graded.exists()
