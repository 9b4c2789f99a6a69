"""The asking side of one worker: ask, and wait for the reply within the limits."""

import base64
import json
import math
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from course_utils.execution.sandbox.budget import OUT_OF_TIME, ResourceBudget
from course_utils.execution.sandbox.launch import Launcher, Process, family
from course_utils.execution.sandbox.lending import lend_pipes
from course_utils.execution.sandbox.mounts import SCRATCH_BYTES, SCRATCH_FILES

POLL_SECONDS, RATIONED_POLL_SECONDS = 0.2, 0.05
START_SECONDS = 120
MAX_REPLY_BYTES = 2**20
MAX_PROCESSES = 32
CONTROL_CHARACTERS = dict.fromkeys({*range(32), 127} - set(b"\n\t"))
CRASHED = "Python crashed or was ended by your code."


@dataclass(frozen=True)
class Limits:
    seconds: float = 10  # For one test, or one statement.
    megabytes: int = 2048
    cell_seconds: float | None = None

    @property
    def for_a_cell(self) -> float:
        return self.cell_seconds or 6 * self.seconds


@dataclass(frozen=True)
class Setup:
    """What every worker for one assignment starts with."""

    source: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)  # In its current folder.
    checks: Mapping[str, bytes] = field(default_factory=dict)  # The instructor's own modules.


@dataclass(frozen=True)
class Reply:
    ok: bool
    hint: str = ""
    error: str = ""
    printed: str = ""
    lack: str = ""  # What it asked for that this machine lacks, whether or not it failed for that.
    line: int = 0  # Where a whole cell failed; 0 if none of it ran.
    bound: tuple[str, ...] = ()  # The exercises whose names a step gave a new value.
    stopped: bool = False  # The worker died, or passed a limit.
    cause: str = ""  # The id that `hint` words, if it has one.
    forfeits: bool = False  # The answer made a call for which the whole exercise earns nothing.
    fingerprint: str = ""  # Only in reply to a request for one.
    # Of a hidden test that passed:
    aspects: tuple[tuple[str, ...], ...] = ()  # Of the cases that it generated.
    ruled_out: str = ""  # A pattern for the names of the functions that its exercise rules out.


class Stopped(Exception):
    """The worker died or passed a limit. The message says which, to the student."""


class Session:
    """One worker, as the grader sees it."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self.process, self.limits = process, limits
        self.while_waiting: Callable[[float], None] = lambda seconds: None  # Called a few times a second.
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._ration: ResourceBudget | None = None
        self._resting = 0

    def keep_to(self, budget: ResourceBudget) -> None:
        """Enforce a ration from now on. The memory so far is the warm process's, and is not counted."""
        self._ration, self._resting = budget, sum(_resident(self.process.pid))

    def ask(self, do: str, seconds: float = 0, **request: Any) -> Reply:
        """Send a request and wait for the reply. Raises `Stopped` if the worker dies or passes a limit."""
        return self._within_ration(lambda: self._wait_for(self, {"do": do, **request}, seconds))

    def be_tested(self, tester: "Session", **request: Any) -> Reply:
        """Have a test process run one test on this notebook process. The limits hold for the two together."""

        def test() -> Reply:
            try:
                pipes = lend_pipes([self.process.stdin, self.process.stdout], tester.process.stdout)
            except OSError:
                raise Stopped(CRASHED) from None
            reply = self._wait_for(tester, {"do": "test", "pipes": pipes, **request}, 0)
            if reply.stopped:
                raise Stopped(reply.hint)
            return reply

        return self._within_ration(test)

    def _within_ration(self, wait: Callable[[], Reply]) -> Reply:
        if self._ration and time.monotonic() > self._ration.cutoff:
            return Reply(False, OUT_OF_TIME, OUT_OF_TIME, stopped=True)
        try:
            return wait()
        except Stopped:
            if self._ration:
                self._ration.stops += 1
            raise

    def _wait_for(self, asked: "Session", request: dict[str, Any], seconds: float) -> Reply:
        began, until = time.monotonic(), self._ration.end_of_step() if self._ration else math.inf
        poll = RATIONED_POLL_SECONDS if self._ration else POLL_SECONDS
        line = json.dumps(request).encode() + b"\n"
        threading.Thread(target=asked._exchange, args=(line,), daemon=True).start()
        pids = {self.process.pid, asked.process.pid}
        meter = _Meter(pids, Limits(seconds or self.limits.seconds, self.limits.megabytes))
        while True:
            try:
                reply = _reply(json.loads(asked._lines.get(timeout=poll)))
            except queue.Empty:
                reply = None
                meter.enforce()
                self._enforce_ration(until)
                self.while_waiting(time.monotonic() - began)
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
                raise Stopped(CRASHED) from None
            if self.process.watched and _is_overfull(self.process.watched):
                raise Stopped(f"Your code wrote more than {SCRATCH_BYTES >> 20} MB, or too many files.")
            if reply:
                return reply

    def _enforce_ration(self, until: float) -> None:
        if not self._ration:
            return
        if time.monotonic() > until:
            raise Stopped(OUT_OF_TIME)
        added = sum(max(size - self._resting, 0) for size in _resident(self.process.pid))
        if added > self._ration.megabytes * 2**20:
            raise Stopped(
                f"Your code was stopped for taking more than {self._ration.megabytes} MB of memory."
            )

    def _exchange(self, request: bytes) -> None:
        """Pipes block, and a worker may neither read nor write, so this has a thread of its own."""
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
            self._lines.put(self.process.stdout.readline(MAX_REPLY_BYTES))
        except (OSError, ValueError):
            self._lines.put(b"")


def _reply(sent: dict[str, Any]) -> Reply:
    """Nothing that a worker sends is trusted to have the right type."""
    texts: dict[str, Any] = {}
    for key in ("hint", "error", "printed", "lack", "cause", "fingerprint", "ruled_out"):
        texts[key] = str(sent.get(key, "")).encode(errors="replace").decode().translate(CONTROL_CHARACTERS)
    line, bound = int(sent.get("line", 0)), tuple(map(str, sent.get("bound", ())))
    flags: dict[str, Any] = {key: sent.get(key) is True for key in ("ok", "stopped", "forfeits")}
    aspects = tuple(tuple(map(str, names)) for names in sent.get("aspects", ()))
    return Reply(line=line, bound=bound, aspects=aspects, **flags, **texts)


def _resident(pid: int) -> Iterator[int]:
    for process in family(pid):
        with suppress(psutil.Error):
            yield process.memory_info().rss


def _is_overfull(folder: str) -> bool:
    """A folder that cannot be looked into could hold anything."""
    size, count, errors = 0, 0, list[OSError]()
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        for name in (*folders, *files):
            try:
                size, count = size + Path(parent, name).lstat().st_size, count + 1
            except OSError as error:
                errors.append(error)
        if size > SCRATCH_BYTES or count > SCRATCH_FILES:
            return True
    return any(not isinstance(error, FileNotFoundError) for error in errors)


class _Meter:
    """Charges workers for computing and for sleeping, but not for waiting their turn on a busy machine."""

    def __init__(self, pids: Collection[int], limits: Limits) -> None:
        self.pids, self.limits = pids, limits
        self.charged, self.clock = 0.0, time.monotonic()
        self.cpu: float | None = None

    def enforce(self) -> None:
        families, cpu, running = {pid: family(pid) for pid in self.pids}, 0.0, False
        memory = dict.fromkeys(families, 0)
        for pid, processes in families.items():
            for process in processes:
                with suppress(psutil.Error), process.oneshot():
                    cpu += sum(process.cpu_times()[:2])
                    memory[pid] += process.memory_info().rss
                    running |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        now = time.monotonic()
        # Some systems call every live process "running", so a little of the wall time always counts.
        waited = min(now - self.clock, 5 * POLL_SECONDS) * (0.05 if running else 1)
        self.charged += max(waited, 0 if self.cpu is None else cpu - self.cpu)
        self.cpu, self.clock = cpu, now
        if self.charged > self.limits.seconds:
            raise Stopped(f"Your code was stopped after {self.limits.seconds:g} s. Is there an endless loop?")
        if max(map(len, families.values())) > MAX_PROCESSES:
            raise Stopped(f"Your code was stopped for starting more than {MAX_PROCESSES} processes.")
        if max(memory.values()) > self.limits.megabytes * 2**20:
            raise Stopped(f"Your code was stopped for using more than {self.limits.megabytes} MB of memory.")


@contextmanager
def session(
    launcher: Launcher, limits: Limits, setup: Setup, is_for_tests: bool = False
) -> Iterator[Session]:
    """Start a worker and run the setup cell in it. A failure is not the student's, so it is an OSError."""
    with launcher.start() as process:
        started = Session(process, limits)
        if sys.platform == "linux":
            with suppress(OSError):  # The caller may be keeping to one core.
                os.sched_setaffinity(process.pid, os.sched_getaffinity(0))
        try:
            reply = started.ask(
                "prepare",
                START_SECONDS,
                is_for_tests=is_for_tests,
                megabytes=limits.megabytes,
                files=_encoded(setup.files),
                checks=_encoded(setup.checks),
                file_bytes=SCRATCH_BYTES if process.watched else 0,
            )
            if reply.ok:
                reply = started.ask("setup", START_SECONDS, source=setup.source)
        except Stopped as error:
            raise OSError(f"the process for student code did not start ({launcher.method})") from error
        if not reply.ok:
            raise OSError(f"the setup cell failed: {reply.error}")
        if launcher.budget and not is_for_tests:
            started.keep_to(launcher.budget)
        yield started


def _encoded(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: base64.b64encode(content).decode() for name, content in files.items()}
