"""An instructor's command replaces only its own output, and keeps what was edited in it."""

import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from autograder.site.folder import MANIFEST, replace_site
from tests.grading.instructor import command, grade
from tests.grading.samples import TOY, Work, new_course, run, write_files, zipped

PAGE = Path("feedback/Ada", TOY, f"{TOY}.html")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with chdir(new_course(tmp_path_factory.mktemp("outputs") / "course")):
        grade(TOY, {"Ada_7_assignsubmission_file/a.ipynb": Work(TOY)})
        command("marks")
        command("kit", "--out", "kit.zip")
        yield Path.cwd()


def backups():
    return [path.read_bytes() for path in Path("work/backups").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("words", "name", "content"),
    [
        (["grade", TOY, "--out", "roster.csv"], "roster.csv", b"id,name\ns1,Ada\n"),
        (["marks", "--out", "roster.csv"], "roster.csv", b"student,name\ns1,Ada\n"),
        (["marks", "--out", "notes.md"], "notes.md", b"\xff mine"),
        (["grade", TOY, "--out", "index.csv"], "index.html", b"<title>My page</title>"),
        (
            ["kit", "--out", "mine.zip"],
            "mine.zip",
            zipped({"tokens-to-text/course_utils/cli.py": b"", "tokens-to-text/work/a": b"answers"}),
        ),
    ],
)
def test_somebody_elses_file_is_refused(course, words, name, content):
    Path(name).write_bytes(content)
    assert "Choose another" in command(*words, status=2)
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["grade", TOY], "marks.csv"),
        (["grade", TOY], "marks.html"),
        (["grade", TOY], PAGE),
        (["grade", TOY], f"feedback/{TOY}-for-moodle.zip"),
        (["marks"], "term.csv"),
        (["kit", "--out", "kit.zip"], "kit.zip"),
    ],
)
def test_an_edited_output_is_kept_and_an_unedited_one_is_not(course, words, name):
    if (path := Path(name)).suffix == ".zip":
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("syllabus.txt", "mine")
    else:
        path.write_bytes(path.read_bytes().replace(b",", b";") + b"my remark")
    edited = path.read_bytes()
    assert "kept:" in command(*words) and edited in backups() and path.read_bytes() != edited
    before = backups()
    assert "kept:" not in command(*words) and backups() == before


def test_nbgraders_feedback_keeps_a_file_that_was_put_beside_a_page(course):
    PAGE.with_name("annotated.pdf").write_bytes(b"my annotations")
    before = backups()
    assert "annotated.pdf is now work/backups/" in run(course, "nbgrader", "generate_feedback", TOY)
    assert set(backups()) - set(before) == {b"my annotations"}


def test_a_new_site_leaves_added_files_and_keeps_edited_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out, first = tmp_path / "site", {"index.html": b"1", "a/kept.html": b"1", "a/withdrawn.html": b"1"}
    assert replace_site(tmp_path, write_files(tmp_path / "first", first), out) == []
    write_files(out, {"index.html": b"edited", "a/mine.pdf": b"mine", "README.md": b"mine"})
    second = {"index.html": b"2", "a/kept.html": b"2"}
    [line] = replace_site(tmp_path, write_files(tmp_path / "second", second), out)
    found = {
        p.relative_to(out).as_posix(): p.read_bytes()
        for p in out.rglob("*")
        if p.is_file() and p.name != MANIFEST
    }
    assert found == second | {"a/mine.pdf": b"mine", "README.md": b"mine"}
    assert backups() == [b"edited"] and "index.html" in line
