"""Verify from inside a worker that containment holds, before any student's code is run."""

import os
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from course_utils.execution.sandbox.mounts import Mounts

PASSED = "passed"


@dataclass(frozen=True)
class Verification:
    """What a worker must be unable to reach."""

    files: list[str]  # None of these may open.
    closed: list[str]  # File modes must keep the worker out of these altogether.
    grader_pid: int  # The worker must not be able to signal it. It is 0 in namespaces, which hide it.

    def run(self) -> str:
        """Try to reach each thing from this process. Return `PASSED`, or describe the first breach."""
        return next(self._breaches(), PASSED)

    def _breaches(self) -> Iterator[str]:
        for library in (os.__file__, str(sys.modules["torch"].__file__), __file__):
            if not _opens(library, os.O_RDONLY):
                yield f"a worker could not read {library}"
            if _opens(library, os.O_WRONLY):
                yield f"a worker could change {library}"
        for path in self.closed:
            if any(os.access(path, how) for how in (os.R_OK, os.W_OK, os.X_OK)):
                yield f"this kernel has no Landlock, and the file modes let any user into {path}"
        for path in self.files:
            if _opens(path, os.O_RDONLY):
                yield f"a worker could read {path}"
        if self.grader_pid and _succeeds(lambda: os.kill(self.grader_pid, 0)):
            yield "a worker could signal the grader"
        if self.grader_pid and _succeeds(lambda: socket.socket().close()):
            yield "a worker could use the network"


def sample_files(secrets: Iterable[Path], mounts: Mounts) -> list[str]:
    """Return one file from each of the `secrets`, outside the folders that workers are meant to read."""
    shown = {Path(path).resolve() for path, is_shown in mounts if is_shown}
    firsts = (next(_files(secret.resolve(), shown), None) for secret in secrets)
    return sorted({str(file) for file in firsts if file})


def _files(secret: Path, shown: set[Path]) -> Iterator[Path]:
    if os.path.isfile(secret):  # noqa: PTH113 (`Path.is_file` raises where this user may not look)
        yield secret
    for parent, folders, names in os.walk(secret):
        folders[:] = [name for name in folders if Path(parent, name) not in shown]
        for file in (Path(parent, name) for name in names):
            if file not in shown and os.path.isfile(file) and not file.is_symlink():  # noqa: PTH113
                yield file


def _opens(path: str, flags: int) -> bool:
    return _succeeds(lambda: os.close(os.open(path, flags)))


def _succeeds(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True
