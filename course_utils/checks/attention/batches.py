"""Test that an answer which is right for one sequence is also right for a batch of them."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from course_utils.checks.failure import error_causes
from course_utils.checks.probe import Probe

NO_BATCH = "sequences.no-batch"


def expect_same_in_batches(
    probe: Probe, sequences: Sequence[Tensor], rest: Sequence[Any], expected: Tensor
) -> None:
    """Call the answer on `sequences`, and then on batches of their copies. `rest` is the other arguments."""
    probe(*sequences, *rest).gives(expected)
    with error_causes({NO_BATCH: "^(Runtime|Index|Value)Error"}):
        for shape in [(3,), (1, 2)]:
            copies = (sequence.repeat(*shape, 1, 1) for sequence in sequences)
            probe(*copies, *rest).gives(expected.repeat(*shape, 1, 1), NO_BATCH)
