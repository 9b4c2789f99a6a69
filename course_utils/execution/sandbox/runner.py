"""Runs one notebook's programs, in as few workers as it can, and outlives a step that hangs or crashes."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import Self

from course_utils.execution.sandbox.session import START_SECONDS, Reply, Session, Stopped

# For one notebook's cells, and again for its statements. Past either, only steps known to be quick are run.
MAX_STOPPED_STEPS, MAX_CELL_LIMITS = 12, 10
QUICK_SECONDS = 1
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


class Runner:
    """A program goes on in the running worker if it begins with that worker's steps, or else in a new one."""

    def __init__(
        self, start: Callable[[], AbstractContextManager[Session]], exercises: Sequence[str]
    ) -> None:
        self._start, self._exercises = start, list(exercises)
        self._stack = ExitStack()
        self._session: Session | None = None
        self.loaded: dict[Step, Reply] = {}  # In the worker that is running, in order.
        self.cells: dict[int, Reply] = {}  # What became of each cell that was run whole.
        self._latest: dict[Step, Reply] = {}
        self._succeeded: set[Step] = set()
        self._quick: set[Step] = set()
        self._stopped: dict[Step, Reply] = {}
        self._seconds = {True: 0.0, False: 0.0}  # By `is_cell`.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()

    def restart(self) -> None:
        self._stack.close()
        self._session, self.loaded = None, {}

    def test(self, steps: Sequence[Step], name: str, source: str) -> Reply:
        try:
            return self.load(steps).ask("test", source=source, name=name)
        except Stopped as stop:
            self.restart()
            return Reply(False, str(stop), str(stop), stopped=True)

    def load(self, steps: Sequence[Step]) -> Session:
        """A worker that has run these steps. One that hangs or crashes is passed over from then on."""
        steps = list(dict.fromkeys(steps))
        if list(self.loaded) != steps[: len(self.loaded)]:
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
        seconds = MAX_CELL_LIMITS * self._worker().limits.for_a_cell
        return stopped >= MAX_STOPPED_STEPS or self._seconds[is_cell] > seconds

    def _worker(self) -> Session:
        if self._session is None:
            self._session = self._stack.enter_context(self._start())
        return self._session

    def _run(self, step: Step) -> None:
        session, began = self._worker(), time.monotonic()
        request = {"source": step.source, "watch": self._exercises}
        try:
            if step.is_cell:
                reply = session.ask("cell", session.limits.for_a_cell, count=step.count, **request)
            else:
                # A large library is slow to import, and that is no student's fault.
                seconds = START_SECONDS if step.is_import else 0
                reply = session.ask("statement", seconds, cell=step.cell, line=step.line, **request)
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
