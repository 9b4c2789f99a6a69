"""Say how much a failure shows by itself, and how near to right it is."""

from difflib import SequenceMatcher
from enum import IntEnum
from typing import Any

import torch
from torch import Tensor

from course_utils.checks.compare import Tolerance, matches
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


def count_wrong_parts(result: Any, expected: Any) -> int:
    """Count the numbers and tokens of a result that are wrong, missing or extra.

    >>> count_wrong_parts(([1, 2, 3], {"a": 1}), ([1, 3], {"a": 2, "b": 0}))
    3
    """
    if isinstance(result, Tensor) and isinstance(expected, Tensor) and result.shape == expected.shape:
        return int((~torch.isclose(result.detach().double(), expected.double(), atol=1e-4)).sum())
    if isinstance(result, dict) and isinstance(expected, dict):
        return sum(count_wrong_parts(result.get(key), expected.get(key)) for key in result | expected)
    if isinstance(result, tuple) and isinstance(expected, tuple) and len(result) == len(expected):
        return sum(map(count_wrong_parts, result, expected))
    if isinstance(result, list) and isinstance(expected, list):
        blocks = SequenceMatcher(
            None, list(map(repr, result)), list(map(repr, expected))
        ).get_matching_blocks()
        return max(len(result), len(expected)) - sum(block.size for block in blocks)
    return 0 if matches(result, expected, Tolerance()) else 1
