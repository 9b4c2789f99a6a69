"""Say how much a failure shows by itself, and how near to right it is."""

from enum import IntEnum

from course_utils.checks.failure import ENDLESS, Diagnosis

# These errors often follow from another slip, so they prove nothing by themselves.
INDIRECT = ("slip.python-on-tensor", "slip.used-none", "slip.joins-unlike", "slip.unassigned", "slip.ragged")


class Stage(IntEnum):
    """What a check tests, in order. An answer that fails at a later stage is nearer to right."""

    ERROR = 0
    WRONG_FORM = 1  # The result's type or shape.
    WRONG_VALUE = 2
    SIDE_EFFECT = 3  # The values are right, but an argument or the dtype has changed.
    PASSED = 4


def stage_of(failure: Diagnosis | None) -> Stage:
    """Return the stage at which a subtest failed."""
    if not failure:
        return Stage.PASSED
    if failure.__cause__ or failure.cause == ENDLESS:
        return Stage.ERROR
    if failure.cause.startswith("symptom."):
        return Stage.WRONG_FORM
    return Stage.SIDE_EFFECT if is_self_evident(failure) else Stage.WRONG_VALUE


def is_self_evident(failure: Diagnosis) -> bool:
    """Tell whether a failure proves its own cause, as a name that was never imported does."""
    return failure.cause.startswith("slip.") and failure.cause not in INDIRECT
