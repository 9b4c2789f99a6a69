"""`check(fn)`, and the register of public checks that it runs."""

import textwrap
from collections.abc import Callable
from typing import Any

import torch

from course_utils.checks.diagnosis import CheckFailed, Diagnosis, NotStarted
from course_utils.checks.probe import Probe

Check = Callable[[Probe], None]

CHECKS: dict[str, list[Check]] = {}


def checks(exercise: str) -> Callable[[Check], Check]:
    """Register a check. Only the first failure is shown, so list small and basic cases first."""

    def register(function: Check) -> Check:
        CHECKS.setdefault(exercise, []).append(function)
        return function

    return register


def check(answer: Callable[..., Any]) -> None:
    """Test an answer, which is found by its name. Raises an AssertionError that says what is wrong."""
    name = getattr(answer, "__name__", type(answer).__name__)
    if not callable(answer):
        hint = "Give `check` the function itself: `check(softmax)`, not `check(softmax(...))`."
        raise CheckFailed(hint, hint)
    if name not in CHECKS:
        hint = (
            "`check` finds an exercise by the function's name, so define it with `def` and the stub's name."
        )
        raise CheckFailed(f"No exercise is called {name!r}. {hint}\nExercises: {', '.join(CHECKS)}", hint)
    check_as(name, answer)
    print(f"{name}: all {len(CHECKS[name])} checks pass")


def check_as(name: str, answer: Callable[..., Any]) -> None:
    """`check`, in silence, for an answer under any name."""
    if name not in CHECKS:
        hint = f"{name}: it has no public check"
        raise CheckFailed(hint, hint)
    probe, total = Probe(name, answer, strict=True), len(CHECKS[name])
    failures = [failure for one in CHECKS[name] if (failure := _run(one, probe))]
    if not failures:
        return
    first = failures[0]
    if isinstance(first, NotStarted):
        raise CheckFailed(f"{name}: not started\n  {first.hint.removeprefix('Not started. ')}", first.hint)
    headline = f"{name}: not yet ({total - len(failures)} of {total} checks pass)"
    raise CheckFailed(f"{headline}\n{textwrap.indent(str(first), '  ')}", first.hint) from first.__cause__


def _run(one: Check, probe: Probe) -> Diagnosis | None:
    # The cases are the same every time, and the student's own random stream goes on undisturbed.
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        try:
            one(probe)
        except Diagnosis as failure:
            return failure
    return None
