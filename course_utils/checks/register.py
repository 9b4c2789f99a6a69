"""The register of public checks, and the steps in which an answer goes through them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import torch

from course_utils.checks.failure import ENDLESS, NOT_STARTED, Diagnosis
from course_utils.checks.generated import GENERATORS, Case, Draw, drawn_cases, failure_of
from course_utils.checks.observation import DEFAULT_SETTINGS, Settings, notebook_settings
from course_utils.checks.probe import Probe

Check = Callable[[Probe], None]

CHECKS: dict[str, list[Check]] = {}
GENERATED = "generated"


def checks(exercise: str) -> Callable[[Check], Check]:
    """Register a check. Only the first failure is shown, so list small and basic cases first."""

    def register(function: Check) -> Check:
        CHECKS.setdefault(exercise, []).append(function)
        return function

    return register


@dataclass(frozen=True, eq=False)
class Step:
    """A written check, or one generated case. The generated cases together count as one check."""

    name: str
    case: Case
    draw: Draw | None = None

    def failure(self, probe: Probe) -> Diagnosis | None:
        torch.default_generator.manual_seed(0)
        return failure_of(self.case, probe)

    @property
    def check(self) -> object:
        return GENERATED if self.draw else self


Survey = dict[Step, Diagnosis | None]


def steps(exercise: str) -> list[Step]:
    def written(check: Check) -> Step:
        return Step(check.__name__, lambda probe, _: check(probe))

    drawn = drawn_cases(*GENERATORS[exercise]) if exercise in GENERATORS else []
    return [*map(written, CHECKS[exercise]), *(Step(GENERATED, case, draw) for draw, case in drawn)]


def survey(probe: Probe, todo: list[Step]) -> Survey:
    """Every step's failure, of which only the first is worded. A stub or an endless loop ends it early."""
    found: Survey = {}
    for step in todo:
        found[step] = failure = step.failure(probe)
        if failure and failure.cause in (NOT_STARTED, ENDLESS):
            break
        probe = replace(probe, quiet=True) if failure else probe
    return found


@contextmanager
def undisturbed() -> Iterator[None]:
    """Make the cases the same every time, while the answer keeps the notebook's settings.

    Afterwards, the student's own random stream goes on where it was.
    """
    token = notebook_settings.set(Settings.current())
    try:
        with torch.random.fork_rng(devices=[]), DEFAULT_SETTINGS.applied():
            yield
    finally:
        notebook_settings.reset(token)
