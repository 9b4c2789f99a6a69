"""Drop a worker's privileges, and clear up after one that ran as a user of its own. Linux only."""

import os
import platform
import re
import resource
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from course_utils.execution.sandbox import landlock, namespaces, seccomp
from course_utils.execution.sandbox.mounts import SCRATCH_BYTES, View

MAX_TASKS = 128  # Processes and threads.
OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")
# From <linux/capability.h>. Docker gives root only the second, which also lets it write.
READ_ANY_FILE, OVERRIDE_FILE_MODES = 2, 1


def die_first_if_memory_runs_out() -> None:
    """Have the kernel end this process and its children before any other."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def restrict_in_namespaces() -> None:
    """Drop all capabilities, cap the number of processes, and filter system calls."""
    namespaces.drop_privileges()
    # An earlier kernel would count all of the instructor's own processes too.
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (5, 14):
        _lower_limit(resource.RLIMIT_NPROC, MAX_TASKS)
    with suppress(OSError):  # The namespaces contain it without the filter.
        seccomp.install(has_namespaces=True)


def become(uid: int, megabytes: int, paths: View, pass_closed_folders: bool) -> None:
    """Become the user `uid`, with the current folder as their own, and no network.

    With `paths`, Landlock keeps it from all other files. Only then may it `pass_closed_folders`, such as
    /root, on the way to Python. With `megabytes`, it can add that much to the memory that it has now.
    """
    if megabytes:
        _lower_limit(resource.RLIMIT_DATA, psutil.Process().memory_info().data + megabytes * 2**20)
    _lower_limit(resource.RLIMIT_NPROC, MAX_TASKS)
    _lower_limit(resource.RLIMIT_FSIZE, SCRATCH_BYTES)
    kept = None
    if paths and pass_closed_folders:
        kept = READ_ANY_FILE if namespaces.has_capability(READ_ANY_FILE) else OVERRIDE_FILE_MODES
    namespaces.adopt_orphans()
    namespaces.forbid_new_privileges()
    os.environ["TMPDIR"] = scratch = str(Path.cwd())
    if paths:
        landlock.restrict(paths, scratch)
    try:
        os.chown(scratch, uid, uid)
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        namespaces.keep_capabilities_as_another_user()
        os.setresuid(uid, uid, uid)
    except OSError as error:
        raise OSError(f"cannot change to another user ({error.strerror})") from error
    namespaces.drop_privileges(but=kept)
    seccomp.install(has_namespaces=False, overrides_file_modes=kept == OVERRIDE_FILE_MODES)


def _lower_limit(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (limit, limit))


def end_descendants() -> None:
    """Kill every descendant. After `adopt_orphans`, a process that has no child has no descendant either."""
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def remove_files(uid: int) -> None:
    """Remove what a worker left where the next one could read it."""
    for path in (path for folder in OPEN_TO_ALL for path in Path(folder).glob("*")):
        with suppress(OSError, RecursionError):
            if path.lstat().st_uid == uid:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
