"""A worker that leaves root for a user of its own, and the clearing up after it. Linux only."""

import os
import resource
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from course_utils.execution.sandbox import namespaces, seccomp
from course_utils.execution.sandbox.view import SCRATCH_BYTES

MAX_TASKS = 128  # Processes and threads.
OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")


def become(uid: int, megabytes: int) -> None:
    """The current folder becomes that user's. A process can add `megabytes` to the memory that it has now."""
    with suppress(OSError):  # If the host's memory runs out all the same, the kernel ends us and no other.
        Path("/proc/self/oom_score_adj").write_text("1000")
    limits = {
        resource.RLIMIT_DATA: psutil.Process().memory_info().data + megabytes * 2**20,
        resource.RLIMIT_NPROC: MAX_TASKS,
        resource.RLIMIT_FSIZE: SCRATCH_BYTES,
    }
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))
    namespaces.adopt_orphans()
    os.chown(".", uid, uid)
    os.environ["TMPDIR"] = str(Path.cwd())
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    os.setresuid(uid, uid, uid)
    namespaces.drop_privileges()
    seccomp.install()


def end_descendants() -> None:
    """After `adopt_orphans`, a process that has no child has no descendant either."""
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def remove_files(uid: int) -> None:
    """What a worker left where the next one could read it."""
    for path in (path for folder in OPEN_TO_ALL for path in Path(folder).glob("*")):
        with suppress(OSError, RecursionError):
            if path.lstat().st_uid == uid:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
