"""A mistake in a combination of aspects costs marks. A mistake in one aspect costs them only once."""

import pytest

from course_utils.checks import Diagnosis, Probe
from course_utils.checks.combined_aspects import generated_on_top


def mark_batches(answer, strict=False):
    probe = Probe("entropy", answer, strict=strict)
    generated_on_top(probe, "Batches with zeros.", "batches", on_top_of=("zeros",), seed=1)


def right(probs):
    return -probs.xlogy(probs).sum(-1)


def nan_at_zero(probs):
    return -(probs * probs.log()).sum(-1)


@pytest.mark.parametrize(
    ("for_one_row", "for_a_batch", "passes"),
    [(right, right, True), (right, nan_at_zero, False), (nan_at_zero, nan_at_zero, True)],
)
def test_only_an_answer_that_is_right_on_one_row_can_fail_the_combination(for_one_row, for_a_batch, passes):
    try:
        mark_batches(lambda probs: (for_one_row if probs.dim() == 1 else for_a_batch)(probs))
    except Diagnosis:
        assert not passes
    else:
        assert passes


def test_a_changed_argument_is_not_excused():
    with pytest.raises(Diagnosis) as caught:
        mark_batches(lambda probs: right(probs.masked_fill_(probs == 0, 1)), strict=True)
    assert caught.value.cause == "slip.changes-tensor"
