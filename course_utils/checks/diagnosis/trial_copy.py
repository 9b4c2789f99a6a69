"""Run an edited copy of an answer on subtests, and charge the work to a budget.

The copy runs in this process, inside the guards of guards.py. So it works alike on every system, and beside
a GPU. The budget is counted in steps and not in seconds, so that every machine names the same cause.
"""

import time
import traceback
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from course_utils.checks.diagnosis.guards import Line
from course_utils.checks.diagnosis.program import Program
from course_utils.checks.failure import ENDLESS, Diagnosis
from course_utils.checks.probe import Probe
from course_utils.checks.subtests import Outcomes, Subtest

# The work that one search may do, in steps. A step is the time to run and trace one line of plain Python.
# benchmarks/diagnosis_speed.py shows how long the whole budget takes.
BUDGET_STEPS = 600_000
STEPS_TO_FIND_EDIT, STEPS_TO_COMPILE, STEPS_TO_CALL, STEPS_FOR_TENSOR_LINE = 50, 200, 125, 3
# One call of a copy may run this many lines on the input that failed, and this many on other inputs.
FIRST_CALL_STEPS, CALL_STEPS = 1_000, 150_000
# Steps do not count the time inside a library. So a clock ends a search that spends much time there.
MAX_SECONDS, MAX_WALL_SECONDS = 4, 20
BROKEN = Diagnosis("The copy could not be compiled, or its result broke the check itself.", cause=ENDLESS)


@dataclass
class Budget:
    """The work that is left. The search for a second slip shares it with the search for the first."""

    steps: int = field(default_factory=lambda: BUDGET_STEPS)
    line_cost: int = 1  # The steps for one line of the answer.
    processor_start: float = field(default_factory=time.thread_time)
    wall_start: float = field(default_factory=time.monotonic)

    def has_more_than(self, share: float = 0) -> bool:
        """Tell whether more than this share of the budget is left."""
        spent, waited = time.thread_time() - self.processor_start, time.monotonic() - self.wall_start
        return self.steps > share * BUDGET_STEPS and spent < MAX_SECONDS and waited < MAX_WALL_SECONDS


class Copy:
    """A runnable copy of a program. It remembers its outcomes, and the lines that it has run."""

    def __init__(self, probe: Probe, program: Program, budget: Budget, answer: Any = None) -> None:
        self.program, self.budget = program, budget
        self.outcomes: Outcomes = {}
        self.calls: dict[Subtest, int] = {}  # A written check may call the answer several times.
        self.lines: set[Line] = set()
        budget.steps -= STEPS_TO_COMPILE
        self.probe: Probe | None = None
        with suppress(Exception):
            answer = answer or program.build()
            self.probe = replace(probe, answer=answer, quiet=True, seconds=None, within=program.meter)

    def run(self, subtest: Subtest, steps: int = CALL_STEPS) -> Diagnosis | None:
        """Return the copy's failure on a subtest, if it fails."""
        if subtest not in self.outcomes:
            meter = self.program.meter
            meter.start(self.lines, min(steps, self.budget.steps // self.budget.line_cost))
            try:
                self.outcomes[subtest] = subtest.run(self.probe) if self.probe else BROKEN
            except Exception:
                self.outcomes[subtest] = BROKEN
            self.calls[subtest] = meter.calls
            self.budget.steps -= self.budget.line_cost * meter.steps + STEPS_TO_CALL * meter.calls
        return self.outcomes[subtest]

    def run_all(self, subtests: Iterable[Subtest]) -> Outcomes | None:
        """Return the outcomes of these subtests, or None if the copy does not finish one of them."""
        outcomes: Outcomes = {}
        for subtest in subtests:
            outcomes[subtest] = failure = self.run(subtest)
            if failure and failure.cause == ENDLESS:
                return None
        return outcomes


def crashed_lines(failure: Diagnosis) -> list[Line]:
    """List the lines in the traceback of the answer's error, the innermost last."""
    frames = traceback.walk_tb(failure.__cause__.__traceback__) if failure.__cause__ else ()
    return [(frame.f_code.co_filename, number) for frame, number in frames]
