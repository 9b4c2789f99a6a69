"""Trying repairs on the checks, within a budget of time."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from course_utils.checks.diagnosis.fork import CAN_FORK, first_in_a_fork
from course_utils.checks.diagnosis.repair import Repair
from course_utils.checks.probe import Probe
from course_utils.checks.register import Step, Survey

SECONDS = 1.1  # of the processor's time, for all experiments
# For one call of a changed answer, which may well loop: on the check that failed, and on the others.
FIRST_CALL_SECONDS, CALL_SECONDS = 0.01, 0.2


class Lab:
    def __init__(self, probe: Probe, steps: Sequence[Step], found: Survey) -> None:
        self.probe, self.seconds = replace(probe, quiet=True, seconds=CALL_SECONDS), SECONDS
        self.failed = [step for step in steps if found.get(step)]
        self.others = [step for step in steps if not found.get(step)]

    def best(self, repairs: Iterable[Repair], partly: bool = False) -> Repair | None:
        """The first with which every check passes.

        An answer can have several slips. So failing that, `partly` takes one that mends the check that is
        shown and at least one more, and breaks none.
        """
        partial, began = None, time.thread_time()
        for repair in repairs:
            if time.thread_time() - began > self.seconds:
                break
            mended = self._mended(repair, partly and not partial)
            if len(mended) == len(self.failed):
                return repair
            still_failing = {step.check for step in self.failed if step not in mended}
            if len({step.check for step in mended} - still_failing) > 1:
                partial = repair
        self.seconds -= time.thread_time() - began
        return partial

    def first_edit(self, repairs: Sequence[Repair]) -> Repair | None:
        """The first with which every check passes. Where there is no fork, as on Windows, no edit is run."""
        if not CAN_FORK:
            return None
        number, spent = first_in_a_fork(len(repairs), lambda i: bool(self._mended(repairs[i])), self.seconds)
        self.seconds -= spent
        return None if number is None else repairs[number]

    def _mended(self, repair: Repair, partly: bool = False) -> list[Step]:
        """The failed steps that now pass; none if the first is not among them, or if another now fails."""
        first, *rest = self.failed
        mended = [first]
        try:
            probe = repair.applied(self.probe)
            if first.failure(replace(probe, seconds=FIRST_CALL_SECONDS)):
                return []
            for step in rest:
                if not step.failure(probe):
                    mended.append(step)
                elif not partly:
                    return []
            return [] if any(step.failure(probe) for step in self.others) else mended
        except Exception:  # A change may make nonsense, which neither compiles nor can be judged.
            return []
