"""`course grade --docker`, against a stand-in for Docker that replays the Dockerfile."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from autograder.docker.container import mount_point
from tests.grading.instructor import command
from tests.grading.samples import TOY, Work, new_course, rows, write_files
from tests.grading.test_containment import allows
from tests.grading.test_second_user import answer_that_opens, needs_root

pytestmark = pytest.mark.slow

OWNER = 1234


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    if not allows("bwrap", "--dev-bind", "/", "/", "--unshare-pid"):
        pytest.skip("needs bubblewrap")
    folder = tmp_path_factory.mktemp("docker")
    script = f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).with_name("fake_docker.py")}" "$@"\n'
    (write_files(folder, {"docker": script.encode()}) / "docker").chmod(0o755)
    return folder


@needs_root
@pytest.mark.parametrize(("kernel", "owner"), [("", 0), ("--no-landlock", OWNER)])
def test_a_readable_course_is_graded_contained_and_its_files_keep_their_owner(
    images, kernel, owner, tmp_path, monkeypatch, capfd
):
    course, sent = new_course(tmp_path / "my course", assignments=()), tmp_path / 'sent, "late"'
    secrets = [mount_point(path) for path in (course / f"source/{TOY}/{TOY}.ipynb", sent / "bo.ipynb")]
    secrets += ["/opt/course/autograder/settings.py", "/opt/course/course_utils/figures/tokens.py"]
    write_files(sent, {"ada.ipynb": Work(TOY).put(double=answer_that_opens(*secrets)), "bo.ipynb": Work(TOY)})
    write_files(tmp_path, {"jupyter/nbgrader_config.py": b'c.CourseDirectory.course_id = "tokens"'})
    for path in tmp_path.rglob("*"):
        os.chown(path, owner, owner)
    monkeypatch.chdir(course)
    monkeypatch.setenv("PATH", f"{images}{os.pathsep}{os.environ['PATH']}")
    variables = {"FAKE_DOCKER": images, "FAKE_KERNEL": kernel, "JUPYTER_CONFIG_DIR": tmp_path / "jupyter"}
    for name, value in {**variables, "TZ": "Asia/Tokyo"}.items():
        monkeypatch.setenv(name, str(value))

    command("grade", TOY, sent, "--docker", "--out", "../jupyter/marks.csv")
    assert "is contained (user)" in capfd.readouterr().out
    assert [row["score"] for row in rows(tmp_path / "jupyter/marks.csv").values()] == ["3", "3"]
    assert {(path.stat().st_uid, path.stat().st_gid) for path in tmp_path.rglob("*")} == {(owner, owner)}
    with Gradebook("sqlite:///gradebook.db", "tokens") as book:
        assert book.find_assignment(TOY).course_id == "tokens"
    assert len(list(images.glob("*.json"))) == 1 and not list(images.glob("*/opt/course/autograder/answers"))
    assert "0 to grade, 2 unchanged" in command("grade", TOY)


@pytest.mark.parametrize(
    ("line", "args", "message"),
    [
        ("", [], "Docker is not installed"),
        ("", ["absent.zip"], "absent.zip does not exist"),
        ('c.CourseDirectory.db_url = "sqlite:///../other.db"', [], "db_url names another place"),
        ('c.CourseDirectory.feedback_directory = "../pages"', [], "feedback_directory names another place"),
    ],
)
def test_a_setup_that_cannot_work_gets_an_error_that_says_why(course, monkeypatch, line, args, message):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setenv("TZ", "UTC")
    with Path("nbgrader_config.py").open("a") as config:
        config.write(line)
    assert message in command("grade", TOY, *args, "--docker", status=2)
