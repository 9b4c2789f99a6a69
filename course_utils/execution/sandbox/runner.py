"""Runs one notebook's programs, in as few workers as it can, and outlives a step that hangs or crashes."""

import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Self

from course_utils.execution.sandbox.launch import Launcher
from course_utils.execution.sandbox.session import (
    START_SECONDS,
    Limits,
    Reply,
    Session,
    Setup,
    Stopped,
    session,
)

# For one notebook's cells, and again for its statements. Past either, only steps known to be quick are run.
MAX_STOPPED_STEPS, MAX_CELL_LIMITS = 12, 10
QUICK_SECONDS = 1
ENDLESS = "symptom.endless"  # As in `checks.diagnosis`, which cannot be imported without torch.
GAVE_UP = Reply(False, "It was not run: too much of the notebook hangs, crashes or is slow.", stopped=True)


@dataclass(frozen=True)
class Step:
    """A whole cell, which runs as in Jupyter, or one statement, which has a `line`."""

    source: str
    cell: int
    line: int = 0
    count: int = 0  # A cell's `In [n]` under Run All.
    is_import: bool = False

    @property
    def is_cell(self) -> bool:
        return not self.line


@dataclass(frozen=True)
class Test:
    """A hidden test, which runs in the test process, or a public check, which runs beside the answer."""

    source: str
    points: float = 1
    is_public: bool = False
    interface: frozenset[str] = frozenset()  # The methods and attributes that the master's answer defines.


class Runner:
    """Loads one notebook's programs into workers, and tests the answers that they define.

    A program goes on in the running worker if it begins with that worker's steps, and the worker has seen no
    hidden input or has no step left to run. Otherwise it gets a new worker.

    `progress` is told, a few times a second, what is running and for how many seconds it has been.
    """

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        setup: Setup,
        exercises: Sequence[str],
        progress: Callable[[str, float], None] = lambda doing, seconds: None,
    ) -> None:
        self._start = partial(session, launcher, limits, setup)
        self._exercises, self._progress = list(exercises), progress
        self._limits, self._doing = limits, ""
        self._stack, self._tester_stack = ExitStack(), ExitStack()
        self._session: Session | None = None
        self._tester: Session | None = None
        self._has_seen_hidden_inputs = False
        self.loaded: dict[Step, Reply] = {}  # In the worker that is running, in order.
        self.cells: dict[int, Reply] = {}  # What became of each cell that was run whole.
        self._latest: dict[Step, Reply] = {}
        self._succeeded: set[Step] = set()
        self._quick: set[Step] = set()
        self._stopped: dict[Step, Reply] = {}
        self._endless: dict[Test, dict[Hashable, Reply]] = {}  # By the fingerprint of the answer.
        self._seconds = {True: 0.0, False: 0.0}  # By `is_cell`.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()
        self._tester_stack.close()

    def restart(self) -> None:
        self._stack.close()
        self._session, self.loaded, self._has_seen_hidden_inputs = None, {}, False

    def test(self, steps: Sequence[Step], name: str, test: Test) -> Reply:
        """Test the answer that these steps define. An endless one is waited for only once in each test."""
        if test.is_public and self._has_seen_hidden_inputs:
            self.restart()  # What a check says is shown to the student.
        if test in self._endless and (known := self._endless[test].get(self._fingerprint(steps, name))):
            return known
        worker = self.load(steps)
        self._doing = f"the check of {name}" if test.is_public else f"a test of {name}"
        began = time.monotonic()
        try:
            if test.is_public:
                reply = worker.ask("check", source=test.source, name=name)
            else:
                reply = self._hidden(worker, name, test)
        except Stopped as stop:
            self.restart()
            reply = Reply(False, str(stop), str(stop), stopped=True)
        if (reply.stopped or reply.cause == ENDLESS) and time.monotonic() - began > QUICK_SECONDS:
            self._endless.setdefault(test, {})[self._fingerprint(steps, name)] = reply
        return reply

    def _hidden(self, worker: Session, name: str, test: Test) -> Reply:
        if self._tester is None:
            self._tester = self._tester_stack.enter_context(self._start(is_for_tests=True))
        self._has_seen_hidden_inputs = True
        try:
            return worker.be_tested(
                self._tester, source=test.source, name=name, interface=list(test.interface)
            )
        except Stopped:
            self._tester = None  # It may still be waiting for the answer, so it is ended too.
            self._tester_stack.close()
            raise

    def _fingerprint(self, steps: Sequence[Step], name: str) -> Hashable:
        """Return what tells this answer from another: its digest or, if it has none, the steps themselves."""
        worker = self.load(steps)
        try:
            return worker.ask("fingerprint", QUICK_SECONDS, name=name).fingerprint or tuple(steps)
        except Stopped:
            self.restart()
            return tuple(steps)

    def load(self, steps: Sequence[Step]) -> Session:
        """A worker that has run these steps. One that hangs or crashes is passed over from then on."""
        steps = list(dict.fromkeys(steps))
        # What becomes of a step shapes the feedback, so none is run in a worker that has seen hidden inputs.
        kept = steps if self._has_seen_hidden_inputs else steps[: len(self.loaded)]
        if list(self.loaded) != kept:
            self.restart()
        while len(self.loaded) < len(steps):
            step = steps[len(self.loaded)]
            if step in self._stopped:
                self.loaded[step] = self._stopped[step]
            elif step not in self._quick and self._is_spent(step.is_cell):
                self.loaded[step] = self._note(step, GAVE_UP)
            else:
                self._run(step)
        return self._worker()

    def cell_that_bound(self, steps: Sequence[Step], name: str) -> int | None:
        bound = [step.cell for step in steps if step in self._latest and name in self._latest[step].bound]
        return bound[-1] if bound else None

    def mishap(self, step: Step) -> Reply | None:
        """What became of a step that failed, or lacked something, every time that it was tried."""
        return None if step in self._succeeded else self._latest.get(step)

    def _is_spent(self, is_cell: bool) -> bool:
        stopped = sum(step.is_cell == is_cell for step in self._stopped)
        seconds = MAX_CELL_LIMITS * self._limits.for_a_cell
        return stopped >= MAX_STOPPED_STEPS or self._seconds[is_cell] > seconds

    def _worker(self) -> Session:
        if self._session is None:
            self._session = self._stack.enter_context(self._start())
            self._session.while_waiting = lambda seconds: self._progress(self._doing, seconds)
        return self._session

    def _run(self, step: Step) -> None:
        worker, began = self._worker(), time.monotonic()
        self._doing = f"cell {step.cell}" if step.is_cell else f"cell {step.cell}, line {step.line}"
        request = {"source": step.source, "watch": self._exercises}
        try:
            if step.is_cell:
                reply = worker.ask("cell", self._limits.for_a_cell, count=step.count, **request)
            else:
                # A large library is slow to import, and that is no student's fault.
                seconds = START_SECONDS if step.is_import else 0
                reply = worker.ask("statement", seconds, cell=step.cell, line=step.line, **request)
            self.loaded[step] = reply
        except Stopped as stop:
            reply = self._stopped[step] = Reply(False, str(stop), str(stop), stopped=True)
            self.restart()
        self._seconds[step.is_cell] += (took := time.monotonic() - began)
        if took < QUICK_SECONDS:
            self._quick.add(step)
        self._note(step, reply)

    def _note(self, step: Step, reply: Reply) -> Reply:
        self._latest[step] = reply
        if reply.ok and not reply.lack:
            self._succeeded.add(step)
        if step.is_cell:
            self.cells[step.cell] = reply
        return reply
