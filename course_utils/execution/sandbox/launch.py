"""Starting a worker, in the safest and then the fastest way that this machine allows."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import psutil

from course_utils.errors import CourseError
from course_utils.execution.sandbox import landlock, namespaces, other_user
from course_utils.execution.sandbox.budget import ResourceBudget
from course_utils.execution.sandbox.mounts import SCRATCH, View, bubblewrap, private_paths, visible_paths
from course_utils.execution.sandbox.setup_help import setup_help
from course_utils.execution.sandbox.trial import PASSED, Trial, sample_files
from course_utils.folders import PACKAGE

METHODS = ("namespaces", "bubblewrap", "user", "fork", "process")
CONTAINED = ("namespaces", "bubblewrap", "user")
PACKAGES = PACKAGE.parent
SET_USER = 7  # CAP_SETUID, from <linux/capability.h>.
RISK = "it would run with your rights, and could reach the solutions, your files and the network"
CONSENT = (
    "To run it uncontained all the same, give `course grade` the option --no-require-containment,\n"
    "or put `c.RunTests.require_containment = False` in nbgrader_config.py."
)

Server = tuple[subprocess.Popen[bytes], socket.socket]
_spare: list[Server] = []


class NotContained(CourseError):
    """Students' code was not run, because this machine cannot contain it and nobody has consented."""


@dataclass(frozen=True)
class Process:
    pid: int
    stdin: IO[bytes]
    stdout: IO[bytes]
    watched: str = ""  # The folder that is its /tmp, if the kernel does not limit that.


class WarmProcess:
    """The process from which workers are forked. It starts at the first request, and again after `close`."""

    def __init__(self, packages: Path = PACKAGES) -> None:
        self.packages = packages  # The folder from which it imports `course_utils`.
        self._lock = threading.RLock()
        self._server: Server | None = None

    def send(self, request: bytes, descriptors: list[int]) -> None:
        with self._lock:
            if self._server is None or self._server[0].poll() is not None:
                self.close()
                can_borrow = _spare and self.packages == PACKAGES
                self._server = _spare.pop() if can_borrow else _start_server(self.packages)
            socket.send_fds(self._server[1], [request], descriptors)

    def close(self) -> None:
        with self._lock:
            if self._server:
                process, requests = self._server
                requests.close()
                process.wait()
                self._server = None


class Launcher:
    """Starts workers by the first of `methods` that works. Threads may share a launcher.

    It refuses to start an uncontained worker, unless `require_containment` is false. That is for the user's
    own code, and for students' code once the instructor has consented.

    Contained workers can read `paths`. A trial worker checks that they cannot read the `private` ones.
    """

    budget: ResourceBudget | None = None

    def __init__(
        self,
        paths: View,
        methods: tuple[str, ...] = METHODS,
        *,
        private: Sequence[Path] = (),
        require_containment: bool = True,
        warm: WarmProcess | None = None,
    ) -> None:
        self.paths, self.methods, self.require_containment = paths, methods, require_containment
        self.private, self.warm = private, warm or WarmProcess()
        self.refusals: list[str] = []
        self._lock = threading.RLock()
        self._sized = True

    @property
    def method(self) -> str:
        with self._lock:
            return self._first_that_works

    @property
    def is_contained(self) -> bool:
        return self.method in CONTAINED

    def why_uncontained(self) -> str:
        """Say why no method of containment is in use, and how to get one on this machine."""
        if sys.platform != "linux":
            return setup_help()
        if not set(self.methods[: self.methods.index(self.method)]) & set(CONTAINED):
            return "To contain it, take c.RunTests.methods out of nbgrader_config.py."
        return "\n".join([*(f"  {refusal}" for refusal in self.refusals), setup_help()])

    def refuse_if_uncontained(self) -> None:
        """Raise `NotContained` if `start` would."""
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
        self.warm.close()

    @contextmanager
    def _start(self, method: str, trial: Trial | None = None) -> Iterator[Process]:
        with ExitStack() as stack:
            user = stack.enter_context(self._new_user()) if method == "user" else None
            parent = SCRATCH if user else None  # The instructor's own TMPDIR may be closed to other users.
            folder = tempfile.TemporaryDirectory(prefix="course-", dir=parent, ignore_cleanup_errors=True)
            scratch = stack.enter_context(folder)
            if method in ("bubblewrap", "process"):
                yield stack.enter_context(self._spawn(scratch, method in CONTAINED))
            else:
                yield stack.enter_context(self._fork(scratch, method, user, trial))

    @contextmanager
    def _new_user(self) -> Iterator[dict[str, Any]]:
        """Reserve a user for one worker, and give the arguments of `privileges.become`."""
        version = landlock.version()
        with other_user.reserved_uid(self._uids_in_use) as uid:
            yield {
                "uid": uid,
                "megabytes": self.budget.megabytes if self.budget else 0,
                "paths": self.paths if version else [],
                "pass_closed_folders": version >= landlock.COMPLETE_VERSION and not self._is_open_to_all,
            }

    @cached_property
    def _uids_in_use(self) -> set[int]:
        return other_user.uids_in_use(private_paths(self.private))

    @cached_property
    def _is_open_to_all(self) -> bool:
        return other_user.is_open_to_all(self.paths)

    @cached_property
    def _first_that_works(self) -> str:
        for method in self.methods:
            try:
                self._try(method)
                return method
            except OSError as error:
                self.refusals.append(f"{method}: {error}")
        raise OSError(f"student code cannot be started ({'; '.join(self.refusals)})")

    def _try(self, method: str) -> None:
        if method != "process" and sys.platform != "linux":
            raise OSError("needs Linux")
        if method == "bubblewrap":
            if not shutil.which("bwrap"):
                raise OSError("bwrap is not installed")
            if "--size" in (refusal := self._bubblewrap_refusal()):
                self._sized = False
                refusal = self._bubblewrap_refusal()
            if refusal:
                raise OSError(refusal)
        elif method == "fork":
            with self._start(method):
                pass
        elif method != "process":
            self._run_trial(method)

    def _run_trial(self, method: str) -> None:
        """Raise `OSError` unless a worker finds for itself that it is contained."""
        if method == "user" and not namespaces.has_capability(SET_USER):
            raise OSError("needs root")
        hidden = private_paths(self.private)
        only_modes = method == "user" and not landlock.version()
        closed = [str(path) for path in hidden] if only_modes else []
        trial = Trial(sample_files(hidden, self.paths), closed, os.getpid() if method == "user" else 0)
        with self._start(method, trial) as process:
            outcome = process.stdout.read().decode(errors="replace")
        if outcome != PASSED:
            raise OSError(outcome or "a trial worker crashed")

    def _bubblewrap_refusal(self) -> str:
        with tempfile.TemporaryDirectory(prefix="course-") as scratch:
            command = [*bubblewrap(self.paths, "" if self._sized else scratch), sys.executable, "-V"]
            trial = subprocess.run(command, capture_output=True, text=True, errors="replace")
        return (trial.stderr.strip() or f"exit status {trial.returncode}") if trial.returncode else ""

    @contextmanager
    def _fork(
        self, scratch: str, method: str, user: Mapping[str, Any] | None, trial: Trial | None
    ) -> Iterator[Process]:
        paths = self.paths if method == "namespaces" else None
        fields = {"scratch": scratch, "view": paths, "user": user, "trial": trial and asdict(trial)}
        request = json.dumps(fields).encode()
        lifeline, theirs = socket.socketpair()
        (their_in, our_in), (our_out, their_out) = os.pipe(), _output_pipe()
        with lifeline, _pipes(os.fdopen(our_in, "wb"), os.fdopen(our_out, "rb")) as pipes:
            with theirs, os.fdopen(their_in), os.fdopen(their_out, "w"):
                self.warm.send(request, [theirs.fileno(), their_in, their_out])
            if not (answer := lifeline.recv(1000)).isdigit():
                raise OSError(answer.decode(errors="replace") or "the warm process ended")
            try:
                yield Process(int(answer), *pipes, watched=scratch if user else "")
            finally:
                if method != "namespaces":
                    _kill_tree(int(answer))
                lifeline.shutdown(socket.SHUT_WR)
                lifeline.recv(1)

    @contextmanager
    def _spawn(self, scratch: str, contained: bool) -> Iterator[Process]:
        watched = scratch if contained and not self._sized else ""
        wrapper = bubblewrap(self.paths, watched) if contained else []
        our_out, their_out = _output_pipe()
        with os.fdopen(their_out, "wb"):
            process = subprocess.Popen(
                [*wrapper, *_python("in_bubblewrap" if contained else "worker")],
                stdin=subprocess.PIPE,
                stdout=their_out,
                env=_environment(self.warm.packages),
                cwd=scratch,
                start_new_session=True,
            )
        assert process.stdin
        with _pipes(process.stdin, os.fdopen(our_out, "rb")) as pipes:
            try:
                yield Process(process.pid, *pipes, watched=watched)
            finally:
                _kill_tree(process.pid)
                process.wait()


_shared: dict[str, Launcher] = {}
_shared_warm = WarmProcess()
_imported_checks: list[tuple[Path, int]] = []
_sharing = threading.Lock()


def shared_launcher(
    private: Sequence[Path], methods: tuple[str, ...] = METHODS, *, require_containment: bool = True
) -> Launcher:
    """Return a launcher whose contained workers see neither the `private` folders nor the user's home.

    One warm process serves all such launchers, until the checks that it has imported change.
    """
    checks = [(path, path.stat().st_mtime_ns) for path in sorted(PACKAGE.glob("checks/**/*.py"))]
    private = [*private, Path.home()]
    key = repr((private, methods, require_containment))
    with _sharing:
        if checks != _imported_checks:
            _shared_warm.close()
            _imported_checks[:] = checks
        if key not in _shared:
            _shared[key] = Launcher(
                visible_paths(private),
                methods,
                private=private,
                require_containment=require_containment,
                warm=_shared_warm,
            )
        return _shared[key]


def _start_server(packages: Path) -> Server:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen(
            _python("server", str(theirs.fileno())),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=_environment(packages),
            cwd="/",
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return process, ours


@contextmanager
def head_start() -> Iterator[None]:
    """Start the warm process now, so that it imports torch while this one does other work."""
    if sys.platform == "linux":
        _spare.append(_start_server(PACKAGES))
    try:
        yield
    finally:
        while _spare:  # nobody needed it
            process, requests = _spare.pop()
            requests.close()
            process.kill()
            process.wait()


def _output_pipe() -> tuple[int, int]:
    """Make our end and a worker's of its standard output: a socket if there can be one, for `lend_pipes`."""
    if sys.platform == "win32":
        return os.pipe()
    ours, theirs = socket.socketpair()
    return ours.detach(), theirs.detach()


@contextmanager
def _pipes(stdin: IO[bytes], stdout: IO[bytes]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Closing waits for a read to end, which a process that escaped an uncontained worker could put off."""

    def close() -> None:
        with suppress(OSError), stdin, stdout:
            pass

    try:
        yield stdin, stdout
    finally:
        threading.Thread(target=close, daemon=True).start()


def family(pid: int) -> list[psutil.Process]:
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def _kill_tree(pid: int) -> None:
    processes = family(pid)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _python(module: str, *args: str) -> list[str]:
    """Return the command that runs a module of the sandbox. `worker.main` turns garbage collection on."""
    # torch's import makes many objects and no garbage, and searching them is a fifth of its time.
    program = (
        f"import gc, runpy; gc.disable(); runpy.run_module('{__package__}.{module}', run_name='__main__')"
    )
    return [sys.executable, "-P", "-c", program, *args]


def _environment(packages: Path) -> dict[str, str]:
    """None of the instructor's tokens or keys: only what Python needs to start."""
    kept = {
        name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ
    }
    libraries = [path for path in sys.path if path.endswith("-packages")]
    libraries = libraries if str(packages) in libraries else [str(packages), *libraries]
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    return {
        **kept,
        **threads,
        "PYTHONPATH": os.pathsep.join(libraries),
        "PYTHONHASHSEED": "0",
        # With huge pages, a fork has far fewer page tables to copy, and a worker starts a third sooner.
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        "USER": "student",
        "USERNAME": "student",
        "CUDA_VISIBLE_DEVICES": "",
        "HF_HUB_OFFLINE": "1",
        "MPLBACKEND": "agg",
        # Without containment too, a cell that calls pip installs nothing.
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
        # Compiled code runs as the Python that it was written in: it needs no compiler, and hides no call.
        "PYTORCH_JIT": "0",
        "TORCHDYNAMO_DISABLE": "1",
        "NBGRADER_EXECUTION": "autograde",
    }
