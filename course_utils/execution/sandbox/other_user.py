"""For root in a container that has no user namespaces: each worker runs as a new user who owns nothing.

This hides only what file modes hide, so it suits a machine that was set up for it, such as Gradescope's.
"""

import os
import pwd
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from course_utils.execution.sandbox.launch import Launcher, Process, WarmProcess
from course_utils.execution.sandbox.ration import Ration

UIDS = range(40_000, 60_000)  # A container may have no more than 65,536.


class OtherUser(Launcher):
    """`packages` holds a `course_utils` that anyone can read, as anyone must be able to read this Python."""

    ration: Ration

    def __init__(self, packages: Path, ration: Ration) -> None:
        if os.geteuid() != 0:
            raise OSError("only root can run students' code as another user")
        super().__init__([], ("user",), warm=WarmProcess(packages))
        self.ration = ration

    @property
    def is_contained(self) -> bool:
        return True

    @contextmanager
    def _start(self, method: str) -> Iterator[Process]:
        user = {"uid": _unused_uid(), "megabytes": self.ration.megabytes}
        with (
            tempfile.TemporaryDirectory(prefix="course-", dir="/tmp", ignore_cleanup_errors=True) as scratch,
            self._fork(scratch, False, user) as process,
        ):
            yield process


def _unused_uid() -> int:
    running = [process.info["uids"] or () for process in psutil.process_iter(["uids"])]
    taken = {user.pw_uid for user in pwd.getpwall()}.union(*running)
    while (uid := random.choice(UIDS)) in taken:
        pass
    return uid
