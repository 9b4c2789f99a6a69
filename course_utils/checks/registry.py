"""The written checks of every exercise, by the exercise's name."""

from collections.abc import Callable

Check = Callable[..., None]  # It takes a `Probe`, and raises a `Diagnosis` if the answer fails.
CHECKS: dict[str, list[Check]] = {}


def checks(exercise: str) -> Callable[[Check], Check]:
    """Register a check of an exercise. Put the simplest first, since only the first failure is shown."""

    def register(function: Check) -> Check:
        CHECKS.setdefault(exercise, []).append(function)
        return function

    return register
