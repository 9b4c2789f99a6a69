"""What students' code can reach. Every target is a file, process or loopback server that a test makes."""

import errno
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time

import psutil
import pytest

from course_utils.execution.sandbox import mounts
from course_utils.execution.sandbox.launch import CONTAINED, METHODS, Launcher
from course_utils.execution.sandbox.mounts import visible_paths
from course_utils.execution.sandbox.processes import process_tree
from course_utils.execution.sandbox.session import Limits, Setup, Stopped, start_session
from tests.grading.samples import BIN, NAME, ROOT, TOY, Work, new_course, write_files

LIMITS = Limits(seconds=120, megabytes=1024)


def unavailable(why):
    """Skip the test, or fail it in CI, where every method must be tried."""
    (pytest.fail if os.environ.get("COURSE_REQUIRE_CONTAINMENT") else pytest.skip)(why)


@pytest.fixture(scope="module", params=METHODS)
def launcher(request, tmp_path_factory):
    """Yield a launcher whose workers can read a library folder that has a private course inside it."""
    library = write_files(
        tmp_path_factory.mktemp("library"), {"shown.txt": b"", "course/source/key.txt": b""}
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mounts, "SYSTEM_LIBRARIES", (*mounts.SYSTEM_LIBRARIES, str(library)))
        patch.setenv("COURSE_TEST_TOKEN", "secret")
        launcher = Launcher(
            visible_paths([library / "course"]),
            (request.param,),
            private=[library / "course"],
            require_containment=False,
        )
        launcher.library = library
        try:
            assert launcher.method == request.param
        except OSError as error:
            # Neither root nor Landlock can be installed, so CI does not demand them.
            (pytest.skip if request.param == "user" else unavailable)(str(error))
        yield launcher
        launcher.close()


def runs(worker, source):
    return worker.ask("statement", source=source, cell=1, line=1).ok


def test_what_student_code_can_reach(launcher, tmp_path):
    """Without containment each of these succeeds, which shows that each is a fair test."""
    own = write_files(tmp_path, {"letter.txt": b"private"})
    name = f"\0course-test-{os.getpid()}"
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(name, family=socket.AF_UNIX),
        start_session(launcher, LIMITS, Setup("import os, socket")) as worker,
    ):
        reach = {
            "network": f"socket.create_connection({server.getsockname()}, 60)",
            "the instructor's file": f"open({str(own / 'letter.txt')!r})",
            "a course inside a library": f"open({str(launcher.library / 'course/source/key.txt')!r})",
            "writing to a library": f"open({str(launcher.library / 'new.txt')!r}, 'w')",
            "listing the instructor's folder": f"os.listdir({str(own)!r})",
            "changing the instructor's file": f"os.truncate({str(own / 'letter.txt')!r}, 7)",
            "its mode": f"os.chmod({str(own / 'letter.txt')!r}, 0o666)",
            "its time": f"os.utime({str(own / 'letter.txt')!r})",
            "a local server": f"socket.socket(socket.AF_UNIX).connect({name!r})",
            "a pair that could send elsewhere": "socket.socketpair(type=socket.SOCK_DGRAM)",
            "the grader": f"os.kill({os.getpid()}, 0)",
            **{
                name: f"open({str(ROOT / name)!r})"
                for name in (
                    f"source/{NAME}/{NAME}.ipynb",
                    "autograder/answers/derived.py",
                    "course_utils/figures/tokens.py",
                )
            },
        }
        reached = {name for name, source in reach.items() if runs(worker, source)}
        assert reached == (set() if launcher.method in CONTAINED else set(reach))
        assert runs(worker, f"open({str(launcher.library / 'shown.txt')!r}); open('scratch.txt', 'w')")
        assert runs(
            worker, "import torch, scipy.special; assert (torch.ones(9, 9) @ torch.ones(9)).sum() == 81"
        )
        assert runs(worker, "assert 'COURSE_TEST_TOKEN' not in os.environ")
        assert not runs(worker, "import autograder.answers")


def test_one_worker_cannot_reach_another(launcher):
    setup = Setup("import os")
    with start_session(launcher, LIMITS, setup) as first, start_session(launcher, LIMITS, setup) as second:
        share = "open('key.txt', 'w').close(); os.chmod('.', 0o777); print(os.getcwd())"
        folder = first.ask("statement", source=share, cell=1, line=1).printed.strip()
        pid = process_tree(first.process.pid)[-1].pid
        reach = {
            "its file": f"open({folder + '/key.txt'!r})",
            "a signal": f"os.kill({pid}, 0)",
            "its environment": f"open('/proc/{pid}/environ')",
            "its pipes": f"os.readlink('/proc/{pid}/fd/0')",
        }
        reached = {name for name, source in reach.items() if runs(second, source)}
        assert reached == (set() if launcher.is_contained else set(reach))


def test_what_libraries_need_is_there(launcher):
    with start_session(
        launcher, Limits(120), Setup("import asyncio, mimetypes, subprocess, sys, threadpoolctl")
    ) as worker:
        assert runs(
            worker, "asyncio.run(asyncio.sleep(0)); mimetypes.init(); threadpoolctl.threadpool_info()"
        )
        assert runs(worker, "subprocess.run([sys.executable, '-c', 'import json'], check=True)")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_nothing_is_left_behind(launcher):
    if not hasattr(os, "fork"):
        unavailable("needs fork")
    escape = "os.setsid(); os.fork() and os._exit(0); " if launcher.method in CONTAINED else ""
    before = set(process_tree(os.getpid()))
    with start_session(launcher, LIMITS, Setup("import os, time")) as worker:
        assert runs(worker, "wait, ready = os.pipe()")
        assert runs(worker, f"if not os.fork(): {escape}os.write(ready, b'.'); time.sleep(600); os._exit(0)")
        assert runs(worker, "os.read(wait, 1); open('note.txt', 'w')")
        started = set(process_tree(os.getpid())) - before
        assert len(started) >= 2
    deadline = time.monotonic() + 60
    while any(map(is_alive, started)):
        assert time.monotonic() < deadline, "a process outlived its worker"
        time.sleep(0.05)
    if launcher.method in ("namespaces", "user", "fork"):  # Only a fork server could carry something over.
        with start_session(launcher, LIMITS, Setup("")) as worker:
            assert not runs(worker, "open('note.txt')")


def test_too_many_processes_are_stopped(launcher):
    if not hasattr(os, "fork"):
        unavailable("needs fork")
    many_forks = "for _ in range(40):\n    if not os.fork(): time.sleep(600); os._exit(0)\ntime.sleep(600)"
    with (
        start_session(launcher, Limits(120, 100_000), Setup("import os, time")) as worker,
        pytest.raises(Stopped, match="32 proc"),
    ):
        runs(worker, many_forks)


@pytest.mark.parametrize(
    "refusal", ["The --size option is not permitted in setuid mode", "Unknown option --size"]
)
def test_a_bwrap_that_refuses_size_contains_and_tmp_is_still_limited(refusal, tmp_path, monkeypatch):
    if not allows("bwrap", "--dev-bind", "/", "/", "--unshare-user"):
        unavailable("needs bubblewrap")
    refuse = f'case " $* " in *" --size "*) echo "bwrap: {refusal}" >&2; exit 1;; esac'
    (tmp_path / "bwrap").write_text(f'#!/bin/sh\n{refuse}\nexec {shutil.which("bwrap")} "$@"\n')
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    launcher = Launcher(visible_paths([]), ("bubblewrap", "fork"))
    assert launcher.method == "bubblewrap"
    setup = Setup("import os; from pathlib import Path; from tempfile import TemporaryFile")
    with start_session(launcher, LIMITS, setup) as worker:
        assert not runs(worker, f"os.stat({str(tmp_path / 'bwrap')!r})")
        assert not runs(worker, "TemporaryFile().truncate(65 * 2**20)")
        assert runs(worker, "Path('first').write_bytes(bytes(40 * 2**20))")
        with pytest.raises(Stopped, match="more than 64 MB"):
            runs(worker, "Path('second').write_bytes(bytes(40 * 2**20))")


def test_an_installed_copy_of_the_solutions_is_covered(tmp_path, monkeypatch):
    write_files(tmp_path, {"autograder/answers/a.py": b"", "course_utils/adaptive/a.py": b""})
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    paths = dict(visible_paths([]))
    assert [paths[str(tmp_path / name)] for name in ("", "autograder", "course_utils")] == [
        True,
        False,
        False,
    ]


ORDINARY_USER = """
import ctypes, os, sys
from course_utils.execution.sandbox import linux, namespaces
if os.geteuid() == 0:
    os.setgroups([]); os.setgid(4321); os.setuid(4321)
    ctypes.CDLL(None).prctl(4, 1, 0, 0, 0)  # Dumpable again, as after a login.
namespaces.enter([("/usr/lib", True)])
linux.drop_capabilities()
print(sorted(os.listdir("/")), bool(os.statvfs("/usr/lib").f_flag & os.ST_RDONLY))
"""


def allows(*command):
    return (
        shutil.which(command[0]) and subprocess.run([*command, "true"], capture_output=True).returncode == 0
    )


def test_an_ordinary_user_can_contain():
    if not allows("unshare", "--map-root-user", "--mount"):
        unavailable("no user namespaces here")
    done = subprocess.run([sys.executable, "-c", ORDINARY_USER], capture_output=True, text=True)
    assert done.stdout == "['dev', 'old', 'tmp', 'usr'] True\n", done.stderr


def test_without_namespaces_or_a_second_user_nobody_is_graded(tmp_path):
    forbid = ("bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns")
    if not allows(*forbid):
        unavailable("needs bubblewrap, to take user namespaces away")
    course = new_course(tmp_path / "course")
    sent = write_files(tmp_path / "sent", {"ada.ipynb": Work(TOY)})
    command = [*forbid, BIN / "course", "grade", TOY, sent]
    done = subprocess.run(command, cwd=course, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 2 and "cannot be contained" in done.stderr and "namespaces: " in done.stderr
    assert not (course / "autograded").exists()


@pytest.mark.parametrize("launcher", ["namespaces", "user"], indirect=True)
def test_a_method_is_refused_if_its_first_worker_can_read_a_private_file(launcher):
    leaky = Launcher(launcher.mounts, (launcher.method,), private=[launcher.library], server=launcher.server)
    with pytest.raises(OSError, match=r"a worker could read .*shown\.txt"):
        leaky.refuse_if_uncontained()


@pytest.mark.parametrize("launcher", CONTAINED, indirect=True)
def test_system_calls_that_no_answer_needs_are_refused(launcher):
    setup = Setup("import ctypes; libc = ctypes.CDLL(None, use_errno=True)")
    with start_session(launcher, LIMITS, setup) as worker:
        # Each of these is harmless, and succeeds where there is no filter.
        for call in ("libc.unshare(0)", "libc.process_vm_readv(0, None, 0, None, 0, 0)"):
            assert runs(worker, f"assert ({call}, ctypes.get_errno()) == (-1, {errno.EPERM})")
