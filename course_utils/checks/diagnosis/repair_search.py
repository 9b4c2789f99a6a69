"""Search for a repair with which an answer passes its checks, within a time budget."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from types import CodeType

from course_utils.checks.diagnosis.fork import CAN_FORK, search_in_fork
from course_utils.checks.probe import Probe
from course_utils.checks.subtests import Outcomes, Subtest

BUDGET_SECONDS = 1.1  # The processor time for all repairs together.
# A changed answer may loop forever. One call of it gets this long on the first failed subtest, and on others.
FIRST_CALL_SECONDS, CALL_SECONDS = 0.01, 0.2


@dataclass(frozen=True)
class Repair:
    """A possible cause, the change that would undo it, and the line that the change is on."""

    cause: str
    apply: Callable[[Probe], Probe]  # It returns a probe of the changed answer.
    code: CodeType | None = None
    line: int = 0


class RepairSearch:
    """The search for one failing answer. Its methods share one time budget."""

    def __init__(self, probe: Probe, subtests: Sequence[Subtest], outcomes: Outcomes) -> None:
        self.probe, self.seconds_left = replace(probe, quiet=True, seconds=CALL_SECONDS), BUDGET_SECONDS
        self.failed = [subtest for subtest in subtests if outcomes.get(subtest)]
        self.others = [subtest for subtest in subtests if not outcomes.get(subtest)]

    def try_in_process(self, repairs: Iterable[Repair], allow_partial: bool = False) -> Repair | None:
        """Return the first repair with which every check passes.

        An answer can have several mistakes. So `allow_partial` falls back on a repair that fixes the first
        failed check and at least one more, and breaks none.
        """
        partial, start = None, time.thread_time()
        for repair in repairs:
            if time.thread_time() - start > self.seconds_left:
                break
            fixed = self._fixed_by(repair, allow_partial and not partial)
            if len(fixed) == len(self.failed):
                return repair
            still_failing = {subtest.check for subtest in self.failed if subtest not in fixed}
            if len({subtest.check for subtest in fixed} - still_failing) > 1:
                partial = repair
        self.seconds_left -= time.thread_time() - start
        return partial

    def try_in_fork(self, repairs: Sequence[Repair]) -> Repair | None:
        """Return the first repair with which every check passes. Without `fork`, as on Windows, try none."""
        if not CAN_FORK:
            return None
        index, spent = search_in_fork(len(repairs), lambda i: self._fixed_by(repairs[i]), self.seconds_left)
        self.seconds_left -= spent
        return None if index is None else repairs[index]

    def _fixed_by(self, repair: Repair, allow_partial: bool = False) -> list[Subtest]:
        """List the failed subtests that now pass. List none if the first still fails, or another breaks."""
        first, *rest = self.failed
        fixed = [first]
        try:
            probe = repair.apply(self.probe)
            if first.run(replace(probe, seconds=FIRST_CALL_SECONDS)):
                return []
            for subtest in rest:
                if not subtest.run(probe):
                    fixed.append(subtest)
                elif not allow_partial:
                    return []
            return [] if any(subtest.run(probe) for subtest in self.others) else fixed
        except Exception:  # The changed code may not compile, or may give a result that breaks a check.
            return []
