"""Checks for `next_token_loss`."""

from math import log

import torch
from torch import tensor

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

FIRST, SECOND, THIRD = [1.0, 0.0, 3.0], [2.0, 4.0, 1.0], [2.0, 1.0, 1.0]
# By vocabulary size: sets of logits, each logit with the loss if its token is the target.
KNOWN_LOSSES = {
    2: [{0.0: 1.313262, 1.0: 0.313262}, {-1.0: 3.048587, 2.0: 0.048587}, {1.0: 2.126928, 3.0: 0.126928}],
    3: [{0.0: 2.407606, 1.0: 1.407606, 2.0: 0.407606}, {-1.0: 3.169846, 0.0: 2.169846, 2.0: 0.169846}],
    4: [{0.0: 3.440190, 1.0: 2.440190, 2.0: 1.440190, 3.0: 0.440190}],
}
MAX_NUMBERS = 36


@checks("next_token_loss")
def one_target(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND]]), tensor([[1, 2]]), 0).gives(tensor(0.169846))


@checks("next_token_loss")
def mean_of_targets(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND, THIRD]]), tensor([[2, 1, 2]]), 0).gives(tensor(3.169846))
    probe(tensor([[FIRST, SECOND, THIRD]]), tensor([[1, 1, 1]]), 0).gives(tensor(1.669846))


@checks("next_token_loss")
def padding(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND, THIRD]]), tensor([[1, 2, 0]]), 0).gives(tensor(0.169846))


@checks("next_token_loss")
def another_pad_id(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND, THIRD]]), tensor([[1, 0, 2]]), 2).gives(tensor(2.169846))


@checks("next_token_loss")
def padding_before_a_target(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND, THIRD]]), tensor([[1, 0, 2]]), 0).gives(tensor(3.169846))


@checks("next_token_loss")
def one_mean_for_the_batch(probe: Probe) -> None:
    logits = tensor([[FIRST, SECOND, THIRD], [THIRD, FIRST, SECOND]])
    probe(logits, tensor([[2, 2, 1], [1, 1, 0]]), 0).gives(tensor(0.630379))


@checks("next_token_loss")
def a_row_with_no_target(probe: Probe) -> None:
    probe(tensor([[FIRST, SECOND], [THIRD, FIRST]]), tensor([[2, 1], [1, 0]]), 0).gives(tensor(3.169846))


@checks("next_token_loss")
def large_logits(probe: Probe) -> None:
    probe(tensor([[[999.0, 1000.0], [0.0, 0.0]]]), tensor([[1, 1]]), 0).gives(tensor(0.313262), atol=1e-3)


@checks("next_token_loss")
def unlikely_target(probe: Probe) -> None:
    probe(tensor([[[1000.0, 0.0], [0.0, 0.0]]]), tensor([[1, 1]]), 0).gives(tensor(1000.0))


@checks("next_token_loss")
def certain_target(probe: Probe) -> None:
    logits = tensor([[[0.0, 1000.0], [1.0, 0.0], [0.0, 0.0]]])
    probe(logits, tensor([[1, 1, 1]]), 0).gives(tensor(0.656631))


@checks("next_token_loss")
def double_precision(probe: Probe) -> None:
    logits = tensor([[[600.1, 600.0], [0.0, 0.0]]], dtype=torch.float64)
    probe(logits, tensor([[1, 1]]), 0).gives(tensor(0.74439666, dtype=torch.float64), rtol=1e-6, atol=0)


@checks("next_token_loss")
def trainable_logits(probe: Probe) -> None:
    """Ask for no result, since the statement allows numpy, which refuses such a tensor."""
    probe(tensor([[FIRST, SECOND]], requires_grad=True), tensor([[1, 2]]), 0).keeps_arguments()


@cases("next_token_loss", 52)
def from_losses(draw: Draw) -> Case | None:
    """Draw each target's loss, and give the target the logit that has this loss."""
    rows = draw.integer(2, 3) if draw.maybe("batches") else 1
    length, size = draw.integer(2 if draw.maybe("short") else 3, 4), draw.integer(2, 4)
    dtype, is_anywhere = draw.dtype(), draw.maybe("padding")
    is_extreme = all(draw.maybe("extreme") for _ in range(3))
    pad_id = draw.integer(0, size - 1) if is_anywhere else 0
    words = [i for i in range(size) if i != pad_id]
    losses: list[float] = []

    def position(token: int, is_counted: bool) -> list[float]:
        all_equal = [(0.0, log(size))] * size
        options = [*(list(known.items()) for known in KNOWN_LOSSES[size]), all_equal]
        (chosen, loss), *others = draw.shuffled(draw.one_of(options))
        values = [logit for logit, _ in others]
        values.insert(token, chosen)
        if is_counted:
            losses.append(loss)
        offset = draw.one_of([900, -900]) if is_extreme else draw.integer(0, 2)
        return [value + offset for value in values]

    logits, ids = [], []
    for _ in range(rows):
        real = length - 1 - (draw.integer(0, length - 1) if is_anywhere or rows > 1 else 0)
        counted = [t < real for t in range(length - 1)]
        counted = draw.shuffled(counted) if is_anywhere else counted
        targets = [draw.one_of(words) if is_counted else pad_id for is_counted in counted]
        ids.append([draw.one_of([*words, pad_id] if is_anywhere else words), *targets])
        logits.append([*map(position, targets, counted), position(0, is_counted=False)])
    if not losses or rows * length * size > MAX_NUMBERS:
        return None
    given, expected = (tensor(logits, dtype=dtype), tensor(ids), pad_id), tensor(losses, dtype=dtype).mean()
    return lambda probe, hint: probe(*given).gives(expected, hint, atol=1e-3 if is_extreme else 1e-5)
