"""Grading gives the same result under the rules of Windows and of a Mac, which are imitated here.

tests/windows/ has the tests that need Windows' own Python.
"""

import errno
import os
import re
import stat
import subprocess
import sys
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from nbgrader.api import Gradebook

from autograder.intake.safe_names import safe_id, safe_name, safe_path
from course_utils.atomic_write import report_write_errors
from course_utils.errors import CourseError
from course_utils.execution.sandbox import session
from course_utils.read_only import delete
from tests.grading.instructor import command, grade, mark_by_hand, marks
from tests.grading.samples import NAME, ROOT, TOY, Work, feedback, rows, write_files, zipped

RIGHT, HALF_RIGHT = Work(TOY), Work(TOY).put(double="def double(x):\n    return 2")
EXCHANGE = {"timestamp.txt": b"2027-01-01 09:00:00 UTC", "submission_secret.txt": b"secret"}
REFUSED_BY_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.IGNORECASE)


def scores():
    return {student: row["score"] for student, row in marks().items()}


def roster(*ids):
    Path("roster.csv").write_text(
        "id,name\n" + "".join(f"{id_},Name{n}\n" for n, id_ in enumerate(ids)), "utf-8"
    )
    return "--roster", "roster.csv"


def stored_ids():
    """Return the ids in the gradebook, which must also be the names of the students' folders."""
    with Gradebook("sqlite:///gradebook.db") as book:
        ids = sorted(student.id for student in book.students)
    for step in ("submitted", "autograded", "feedback"):
        assert sorted(path.name for path in Path(step).iterdir()) == ids
    return ids


@pytest.fixture
def strict_read_only(monkeypatch):
    """Refuse to delete or replace a read-only file, as Windows does."""

    def refusing(call, position):
        def strict(*paths, **options):
            path, folder = paths[position], options.get("dir_fd")
            exists = os.access(path, os.F_OK, dir_fd=folder)
            if exists and not os.lstat(path, dir_fd=folder).st_mode & stat.S_IWUSR:
                raise PermissionError(errno.EACCES, "Access denied", str(path))
            return call(*paths, **options)

        return strict

    monkeypatch.setattr(os, "unlink", refusing(os.unlink, 0))
    monkeypatch.setattr(os, "replace", refusing(os.replace, 1))


def test_a_student_is_graded_again_where_read_only_files_cannot_be_replaced(course, strict_read_only):
    folder = write_files(course / "submitted/ada" / TOY, {"a.ipynb": RIGHT, **EXCHANGE})
    for path in folder.iterdir():
        path.chmod(0o444)
    grade(TOY)
    for work, score in ((HALF_RIGHT, "2"), (RIGHT, "3"), (HALF_RIGHT, "2")):
        grade(TOY, {"fix.ipynb": work}, "--student", "ada")
        assert scores() == {"ada": score}
    for name in EXCHANGE:
        delete(folder / name)
    grade(TOY)
    assert [path.name for path in (course / "autograded/ada" / TOY).iterdir()] == [f"{TOY}.ipynb"]


def test_a_folder_of_read_only_files_is_deleted_and_a_links_target_is_not(tmp_path, strict_read_only):
    write_files(tmp_path, {"folder/inner/a.txt": b"a", "outside/b.txt": b"b"})
    for path in tmp_path.rglob("*.txt"):
        path.chmod(0o444)
    (tmp_path / "folder/link").symlink_to(tmp_path / "outside")
    delete(tmp_path / "folder")
    assert [(path.name, path.stat().st_mode & 0o222) for path in tmp_path.glob("*/*")] == [("b.txt", 0)]


def test_a_file_that_another_program_has_open_gets_advice():
    error = PermissionError(errno.EACCES, "Access is denied")
    error.winerror = 5
    with pytest.raises(CourseError, match="another program has it open"), report_write_errors(Path("a.csv")):
        raise error


@pytest.mark.parametrize("name", ["con", "NUL.ipynb", "aux .txt", "com1.a.b", "a:b", "a. .", "why?", 'a"<|>'])
def test_a_safe_name_suits_windows_and_stays_as_it_is(name):
    for make_safe in (safe_name, safe_id):
        assert not REFUSED_BY_WINDOWS.search(safe := make_safe(name)) and make_safe(safe) == safe


def test_a_shortened_path_keeps_what_tells_versions_apart():
    first, *_, last = names = safe_path(["old", *["folder " * 15] * 6, f"ada {'x' * 100}_v2.ipynb"], 60)
    assert len("/".join(names)) <= 60
    assert first == "old" and last.startswith("ada ") and last.endswith("_v2.ipynb")


def test_everything_that_grading_writes_can_be_stored_on_windows(course):
    deep = "/".join(["a folder with a long name " * 4] * 4)
    files = {"con/nul.ipynb": RIGHT, "a:b/aux /why?.ipynb": RIGHT, f"{'s' * 150}/{deep}_v1.ipynb": HALF_RIGHT}
    files |= {f"{'s' * 150}/{deep}_v2.ipynb": RIGHT}
    write_files(course.parent, {"class.zip": zipped(files)})
    grade(TOY, None, "../class.zip", *roster("con", "a:b"))
    assert scores() == {"a_b": "3", "con_": "3", "s" * 64: "3"}
    assert [path for path in course.rglob("*") if REFUSED_BY_WINDOWS.search(path.name)] == []
    assert max(len(str(path)) for path in course.rglob("*")) < 260


@pytest.mark.parametrize("name", ["Timestamp.txt", "timestamp.txt.", " timestamp.txt"])
def test_an_upload_cannot_pass_for_the_exchanges_timestamp(course, name):
    sent = {f"Ada King_1_assignsubmission_file/{file}": b"2020-01-01" for file in (name, "a.ipynb")}
    grade(TOY, sent)
    names = [path.name.lower() for path in (course / "submitted/Ada King" / TOY).iterdir()]
    assert sorted(names) == ["_timestamp.txt", "a.ipynb"]


@pytest.mark.parametrize("stored", ["con", "a:b", "s" * 100, "Zoe\u0308"])
def test_an_id_that_an_earlier_release_stored_stays(course, stored):
    write_files(course / "submitted" / stored / TOY, {"a.ipynb": HALF_RIGHT})
    grade(TOY, None, *roster(stored))
    assert scores() == {stored: "2"}
    grade(TOY, {"fix.ipynb": RIGHT}, "--student", stored)
    assert scores() == {stored: "3"} and stored_ids() == [stored]


def test_two_stored_ids_stay_apart_although_new_ones_would_be_the_same(course):
    write_files(course / "submitted", {f"a:b/{TOY}/a.ipynb": RIGHT, f"a|b/{TOY}/a.ipynb": HALF_RIGHT})
    grade(TOY, None, *roster("a:b", "a|b"))
    assert scores() == {"a:b": "3", "a|b": "2"}


@pytest.mark.parametrize(("sent_as", "listed", "id_"), [("S1", "s1", "s1"), ("ZOË", "zoe\u0308", "zoë")])
def test_a_roster_takes_over_all_work_under_another_spelling_of_its_id(course, sent_as, listed, id_):
    grade(TOY, {f"{sent_as}.ipynb": HALF_RIGHT})
    mark_by_hand(TOY, sent_as, "double-large", 0.5)
    grade(NAME, {f"{sent_as}.ipynb": b"not a notebook"}, *roster(listed))
    assert list(marks()) == stored_ids() == [id_]
    command("marks", "--out", "term.csv")
    assert list(rows(Path("term.csv"))) == [id_]
    assert "0 to grade" in grade(TOY) and scores() == {id_: "2.5"} and feedback(course, id_, TOY)


def test_without_a_roster_the_first_spelling_of_an_id_stays(course):
    for name, work in (("S1.ipynb", HALF_RIGHT), ("s1.ipynb", RIGHT)):
        grade(TOY, None, write_files(course.parent, {name: work}) / name)
    assert scores() == {"S1": "3"}


def test_a_login_on_the_exchange_stays_in_an_assignment_that_comes_another_way(course):
    write_files(course / "submitted/S1" / NAME, {"a.ipynb": b"", **EXCHANGE})
    grade(TOY, {"s1.ipynb": RIGHT}, *roster("s1"))
    assert scores() == {"S1": "3"} and stored_ids() == ["S1"]


def test_two_students_never_share_a_folder(course):
    sent = {"ab.ipynb": RIGHT, "AB.ipynb": HALF_RIGHT}
    assert "a:b and a|b would share" in grade(TOY, sent, *roster("a:b", "a|b"), status=2)
    grade(TOY, sent, *roster("ab", "AB"))
    assert scores() == {"ab": "3", "AB": "2"}
    Path("NBGRADER_CONFIG.PY").symlink_to("nbgrader_config.py")  # This is how a disk that ignores case looks.
    assert "ab and AB would share" in grade(TOY, sent, *roster("ab", "AB"), status=2)


@pytest.mark.parametrize(("share_of_a_core", "seconds"), [(0, 10), (1, 10), (0.25, 40)])
def test_sleeping_counts_and_waiting_for_a_core_does_not(monkeypatch, share_of_a_core, seconds):
    now = 0
    process = SimpleNamespace(
        status=lambda: psutil.STATUS_RUNNING,
        cpu_times=lambda: (now * share_of_a_core, 0),
        memory_info=lambda: SimpleNamespace(rss=0),
        oneshot=nullcontext,
    )
    monkeypatch.setattr(session, "STATUS_SHOWS_SLEEP", False)
    monkeypatch.setattr(session, "process_tree", lambda pid: [process])
    monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=lambda: now))
    monitor = session._LimitMonitor([1], seconds=10, megabytes=1)
    with pytest.raises(session.Stopped, match="after 10 s"):
        for now in count(0.25, 0.25):  # noqa: B007 (the clock and the process read it)
            monitor.enforce()
    assert now == pytest.approx(seconds, abs=0.5)


def test_a_pipe_with_a_small_code_page_loses_no_letter(tmp_path):
    write_files(tmp_path, {f"release/{NAME}/{NAME}.ipynb": Work(), f"release/{NAME}/é李.txt": b"notes"})
    done = subprocess.run(
        [sys.executable, "-c", "from course_utils.cli import app; app()", "update"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert done.returncode == 0 and f"work/{NAME}/é\\u674e.txt" in done.stdout.decode("cp1252")
