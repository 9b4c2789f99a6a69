"""Run an answer on all of its exercise's subtests: the written checks, and then the generated cases."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import torch

from course_utils.checks.failure import ENDLESS, NOT_STARTED, RECURSION, Diagnosis
from course_utils.checks.generated import GENERATORS, Case, Draw, drawn_cases, run_case
from course_utils.checks.observation import DEFAULT_SETTINGS, TorchSettings, notebook_settings
from course_utils.checks.probe import Probe
from course_utils.checks.registry import CHECKS, Check

GENERATED = "generated"
MAX_RECURSIONS = 5  # An endless recursion is slow to fail, so it is not tried on every subtest.
EXTRA_CASES, EXTRA_SEED = 20, 999_983


@dataclass(frozen=True, eq=False)
class Subtest:
    """One written check, or one generated case with the `draw` that made it."""

    name: str
    case: Case
    draw: Draw | None = None

    def run(self, probe: Probe) -> Diagnosis | None:
        """Run the subtest from a fixed seed, and return its failure if it fails."""
        torch.default_generator.manual_seed(0)
        return run_case(self.case, probe)

    @property
    def check(self) -> object:
        """The check that this counts as in "3 of 5 checks pass". All generated cases count as one."""
        return GENERATED if self.draw else self


Outcomes = dict[Subtest, Diagnosis | None]  # None means that the subtest passed.


def list_subtests(exercise: str) -> list[Subtest]:
    """List an exercise's subtests, in the order in which they run."""

    def from_check(check: Check) -> Subtest:
        return Subtest(check.__name__, lambda probe, _: check(probe))

    drawn = drawn_cases(*GENERATORS[exercise]) if exercise in GENERATORS else []
    return [*map(from_check, CHECKS[exercise]), *(Subtest(GENERATED, case, draw) for draw, case in drawn)]


def extra_subtests(exercise: str) -> list[Subtest]:
    """List more generated cases, which neither the public check nor a hidden test uses."""
    drawn = drawn_cases(GENERATORS[exercise][0], EXTRA_CASES, EXTRA_SEED) if exercise in GENERATORS else []
    return [Subtest(GENERATED, case, draw) for draw, case in drawn]


def run_subtests(probe: Probe, subtests: Sequence[Subtest]) -> Outcomes:
    """Run the subtests, and stop early at a stub or an endless loop. Only the first failure has a message."""
    outcomes: Outcomes = {}
    recursions = 0
    for subtest in subtests:
        outcomes[subtest] = failure = subtest.run(probe)
        recursions += bool(failure and failure.cause == RECURSION)
        if recursions == MAX_RECURSIONS or (failure and failure.cause in (NOT_STARTED, ENDLESS)):
            break
        probe = replace(probe, quiet=True) if failure else probe
    return outcomes


@contextmanager
def isolated_torch_state() -> Iterator[None]:
    """Build cases under torch's default settings, and restore the notebook's random state afterwards.

    The answer itself is still called under the notebook's settings.
    """
    token = notebook_settings.set(TorchSettings.current())
    try:
        with torch.random.fork_rng(devices=[]), DEFAULT_SETTINGS.applied():
            yield
    finally:
        notebook_settings.reset(token)
