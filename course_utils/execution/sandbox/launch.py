"""Choose the safest, and then the fastest, way to start workers here. docs/containment.md lists the ways."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from course_utils.errors import CourseError
from course_utils.execution.sandbox import landlock, linux, other_user
from course_utils.execution.sandbox.budget import ResourceBudget
from course_utils.execution.sandbox.mounts import SCRATCH, Mounts, bwrap_command, private_paths, visible_paths
from course_utils.execution.sandbox.processes import ForkServer, Process, spawn
from course_utils.execution.sandbox.setup_help import setup_help
from course_utils.execution.sandbox.verification import PASSED, Verification, sample_files
from course_utils.folders import PACKAGE

METHODS = ("namespaces", "bubblewrap", "user", "fork", "process")
CONTAINED = ("namespaces", "bubblewrap", "user")
RISK = "it would run with your rights, and could reach the solutions, your files and the network"
CONSENT = (
    "To run it uncontained all the same, give `course grade` the option --no-require-containment,\n"
    "or put `c.RunTests.require_containment = False` in nbgrader_config.py."
)


class NotContained(CourseError):
    """Students' code was not run, because this machine cannot contain it and nobody has consented."""


class Launcher:
    """Starts workers by the first of `methods` that works. Threads may share a launcher.

    It refuses to start an uncontained worker, unless `require_containment` is false. That is for the user's
    own code, and for students' code once the instructor has consented.

    Contained workers can read `mounts`. A first worker verifies that they cannot read the `private` paths.
    """

    budget: ResourceBudget | None = None

    def __init__(
        self,
        mounts: Mounts,
        methods: tuple[str, ...] = METHODS,
        *,
        private: Sequence[Path] = (),
        require_containment: bool = True,
        server: ForkServer | None = None,
    ) -> None:
        self.mounts, self.methods, self.require_containment = mounts, methods, require_containment
        self.private, self.server = private, server or ForkServer()
        self._failures: list[str] = []  # Why each method before the chosen one does not work.
        self._lock = threading.RLock()
        self._bwrap_takes_size = True

    @property
    def method(self) -> str:
        with self._lock:
            return self._first_working_method

    @property
    def is_contained(self) -> bool:
        return self.method in CONTAINED

    def why_uncontained(self) -> str:
        """Say why no method of containment is in use, and how to get one on this machine."""
        if sys.platform != "linux":
            return setup_help()
        if not set(self.methods[: self.methods.index(self.method)]) & set(CONTAINED):
            return "To contain it, take c.RunTests.methods out of nbgrader_config.py."
        return "\n".join([*(f"  {failure}" for failure in self._failures), setup_help()])

    def refuse_if_uncontained(self) -> None:
        """Raise `NotContained` if containment is required and no method provides it."""
        if self.require_containment and not self.is_contained:
            raise NotContained(
                f"Nobody was graded. Students' code cannot be contained here: {RISK}.\n"
                f"{self.why_uncontained()}\n{CONSENT}"
            )

    @contextmanager
    def start(self) -> Iterator[Process]:
        """Start a new worker. After the block, it and the processes that it started are gone."""
        self.refuse_if_uncontained()
        with self._start(self.method) as process:
            yield process

    def close(self) -> None:
        self.server.close()

    @contextmanager
    def _start(self, method: str, verification: Verification | None = None) -> Iterator[Process]:
        with ExitStack() as stack:
            user = stack.enter_context(self._new_user()) if method == "user" else None
            parent = SCRATCH if user else None  # The instructor's own TMPDIR may be closed to other users.
            folder = tempfile.TemporaryDirectory(prefix="course-", dir=parent, ignore_cleanup_errors=True)
            scratch = stack.enter_context(folder)
            watched = scratch if user or (method == "bubblewrap" and not self._bwrap_takes_size) else ""
            if method in ("bubblewrap", "process"):
                bwrap = bwrap_command(self.mounts, watched) if method == "bubblewrap" else []
                yield stack.enter_context(spawn(bwrap, self.server.packages, scratch, watched))
            else:
                mounts = self.mounts if method == "namespaces" else None
                request = {"scratch": scratch, "mounts": mounts, "user": user}
                request["verification"] = asdict(verification) if verification else None
                yield stack.enter_context(self.server.fork(request, watched))

    @contextmanager
    def _new_user(self) -> Iterator[dict[str, Any]]:
        """Reserve a user id for one worker, and yield the arguments for `privileges.become_user`."""
        version = landlock.version()
        with other_user.reserved_uid(self._uids_in_use) as uid:
            yield {
                "uid": uid,
                "megabytes": self.budget.megabytes if self.budget else 0,
                "mounts": self.mounts if version else [],
                "pass_closed_folders": version >= landlock.COMPLETE_VERSION and not self._is_world_readable,
            }

    @cached_property
    def _uids_in_use(self) -> set[int]:
        return other_user.uids_in_use(private_paths(self.private))

    @cached_property
    def _is_world_readable(self) -> bool:
        return other_user.is_world_readable(self.mounts)

    @cached_property
    def _first_working_method(self) -> str:
        for method in self.methods:
            try:
                self._try_method(method)
                return method
            except OSError as error:
                self._failures.append(f"{method}: {error}")
        raise OSError(f"student code cannot be started ({'; '.join(self._failures)})")

    def _try_method(self, method: str) -> None:
        """Raise `OSError` unless the method works on this machine."""
        if method != "process" and sys.platform != "linux":
            raise OSError("needs Linux")
        if method == "bubblewrap":
            if not shutil.which("bwrap"):
                raise OSError("bwrap is not installed")
            if "--size" in (error := self._bwrap_error()):
                self._bwrap_takes_size = False
                error = self._bwrap_error()
            if error:
                raise OSError(error)
        elif method == "fork":
            with self._start(method):
                pass
        elif method != "process":
            self._verify_containment(method)

    def _verify_containment(self, method: str) -> None:
        """Raise `OSError` unless a worker finds for itself that it is contained."""
        if method == "user" and not linux.has_capability(linux.CAP_SETUID):
            raise OSError("needs root")
        hidden = private_paths(self.private)
        relies_on_file_modes = method == "user" and not landlock.version()
        closed = [str(path) for path in hidden] if relies_on_file_modes else []
        grader_pid = os.getpid() if method == "user" else 0
        verification = Verification(sample_files(hidden, self.mounts), closed, grader_pid)
        with self._start(method, verification) as process:
            outcome = process.stdout.read().decode(errors="replace")
        if outcome != PASSED:
            raise OSError(outcome or "a trial worker crashed")

    def _bwrap_error(self) -> str:
        """Run Python under bubblewrap, and return the error message, or "" if it works."""
        with tempfile.TemporaryDirectory(prefix="course-") as scratch:
            bwrap = bwrap_command(self.mounts, "" if self._bwrap_takes_size else scratch)
            done = subprocess.run([*bwrap, sys.executable, "-V"], capture_output=True, errors="replace")
        return (done.stderr.strip() or f"exit status {done.returncode}") if done.returncode else ""


_shared_launchers: dict[str, Launcher] = {}
_shared_server = ForkServer()
_imported_checks: list[tuple[Path, int]] = []  # The files that the server imported, and when each was saved.
_shared_lock = threading.Lock()


def shared_launcher(
    private: Sequence[Path], methods: tuple[str, ...] = METHODS, *, require_containment: bool = True
) -> Launcher:
    """Return a launcher whose contained workers see neither the `private` folders nor the user's home."""
    private = [*private, Path.home()]
    key, server = repr((private, methods, require_containment)), _up_to_date_server()
    with _shared_lock:
        if key not in _shared_launchers:
            mounts = visible_paths(private)
            _shared_launchers[key] = Launcher(
                mounts, methods, private=private, require_containment=require_containment, server=server
            )
        return _shared_launchers[key]


@contextmanager
def preload_fork_server() -> Iterator[None]:
    """Start the shared fork server now, so that it imports torch while this process does other work."""
    if sys.platform == "linux":
        _up_to_date_server().start()
    try:
        yield
    finally:
        _shared_server.close_if_unused()


def _up_to_date_server() -> ForkServer:
    """Return the fork server that all shared launchers use. End it first if a file of checks has changed."""
    checks = [(path, path.stat().st_mtime_ns) for path in sorted(PACKAGE.glob("checks/**/*.py"))]
    with _shared_lock:
        if checks != _imported_checks:
            _shared_server.close()
            _imported_checks[:] = checks
    return _shared_server
