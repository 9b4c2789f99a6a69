"""Drop a worker's privileges, and clear up after one that ran as a user of its own. Linux only."""

import os
import platform
import re
import resource
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from course_utils.execution.sandbox import landlock, linux, seccomp
from course_utils.execution.sandbox.mounts import SCRATCH_BYTES, Mounts

MAX_TASKS = 128  # Processes and threads.
WORLD_WRITABLE = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def die_first_if_memory_runs_out() -> None:
    """Have the kernel end this process and its children before any other."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def restrict_in_namespaces() -> None:
    """Drop all capabilities, cap the number of processes, and filter system calls."""
    linux.drop_capabilities()
    # An earlier kernel would count all of the instructor's own processes too.
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (5, 14):
        _lower_limit(resource.RLIMIT_NPROC, MAX_TASKS)
    with suppress(OSError):  # The namespaces contain the worker even without the filter.
        seccomp.install(has_namespaces=True)


def become_user(uid: int, megabytes: int, mounts: Mounts, pass_closed_folders: bool) -> None:
    """Become the user `uid`, who owns the current folder and has no network.

    With `mounts`, Landlock keeps the worker from all other files. Only then may it `pass_closed_folders`,
    such as /root, on the way to Python. With `megabytes`, its memory can grow by that much.
    """
    if megabytes:
        _lower_limit(resource.RLIMIT_DATA, psutil.Process().memory_info().data + megabytes * 2**20)
    _lower_limit(resource.RLIMIT_NPROC, MAX_TASKS)
    _lower_limit(resource.RLIMIT_FSIZE, SCRATCH_BYTES)
    kept = None
    if mounts and pass_closed_folders:
        # Docker gives root only CAP_DAC_OVERRIDE, which also allows writing.
        can_search = linux.has_capability(linux.CAP_DAC_READ_SEARCH)
        kept = linux.CAP_DAC_READ_SEARCH if can_search else linux.CAP_DAC_OVERRIDE
    adopt_orphans()
    linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
    os.environ["TMPDIR"] = scratch = str(Path.cwd())
    if mounts:
        landlock.restrict(mounts, scratch)
    try:
        os.chown(scratch, uid, uid)
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        linux.prctl(linux.PR_SET_KEEPCAPS, 1)  # Otherwise the change of user would drop `kept` too.
        os.setresuid(uid, uid, uid)
    except OSError as error:
        raise OSError(f"cannot change to another user ({error.strerror})") from error
    linux.drop_capabilities(keep=kept)
    seccomp.install(has_namespaces=False, overrides_file_modes=kept == linux.CAP_DAC_OVERRIDE)


def _lower_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (limit, limit))


def adopt_orphans() -> None:
    """Become the parent of each descendant whose own parent ends, so that it can still be found."""
    linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)


def kill_descendants() -> None:
    """Kill every descendant. After `adopt_orphans`, a process that has no child has no descendant either."""
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def remove_files(uid: int) -> None:
    """Remove the files that a worker left in shared folders, where the next one could read them."""
    for path in (path for folder in WORLD_WRITABLE for path in Path(folder).glob("*")):
        with suppress(OSError, RecursionError):
            if path.lstat().st_uid == uid:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
