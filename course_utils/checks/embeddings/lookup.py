"""Checks for `embed`."""

import torch
from torch import Tensor, tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.gradients import expect_gradient
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

ZERO, ONE, TWO = WEIGHT = [[0.0, 1.0], [10.0, 11.0], [20.0, 21.0]]


@checks("embed")
def rows(probe: Probe) -> None:
    probe(tensor(WEIGHT), tensor([2, 0])).gives(tensor([TWO, ZERO]))


@checks("embed")
def repeated_ids(probe: Probe) -> None:
    probe(tensor(WEIGHT), tensor([1, 0, 2, 1])).gives(tensor([ONE, ZERO, TWO, ONE]))


@checks("embed")
def batches_of_ids(probe: Probe) -> None:
    probe(tensor(WEIGHT), tensor([[2, 0, 1], [1, 1, 0]])).gives(tensor([[TWO, ZERO, ONE], [ONE, ONE, ZERO]]))
    probe(tensor(WEIGHT), tensor([[[2, 0]], [[0, 1]]])).gives(tensor([[[TWO, ZERO]], [[ZERO, ONE]]]))


@checks("embed")
def one_bare_id(probe: Probe) -> None:
    probe(tensor(WEIGHT), tensor(1)).gives(tensor(ONE))


@checks("embed")
def dimensions_of_size_one(probe: Probe) -> None:
    probe(tensor(WEIGHT), tensor([1])).gives(tensor([ONE]))
    probe(tensor(WEIGHT), tensor([[2]])).gives(tensor([[TWO]]))


@checks("embed")
def large_ids(probe: Probe) -> None:
    weight = Typed("torch.arange(40_000.0).reshape(40_000, 1)")
    probe(weight, tensor([39_999, 300])).gives(tensor([[39_999.0], [300.0]]), rtol=0)


@checks("embed")
def double_precision(probe: Probe) -> None:
    weight = tensor([[0.1, 0.2], [0.3, 0.4]], dtype=torch.float64)
    probe(weight, tensor([1, 0])).gives(weight.flip(0), rtol=1e-13, atol=0)


@checks("embed")
def gradients(probe: Probe) -> None:
    expect_use_counts(probe, tensor(WEIGHT), tensor([2, 0, 2]), [1, 0, 2])


def expect_use_counts(probe: Probe, weight: Tensor, ids: Tensor, uses: list[int], hint: str = "") -> None:
    """Assert that the gradient of the result's sum counts how often each row was used."""
    trial = probe(weight.clone().requires_grad_(), ids)
    vectors = trial.shaped_like(torch.zeros(*ids.shape, weight.shape[1]))
    if probe.strict:
        trial.keeps_arguments()  # The backward pass reads the ids, and may fail if they were changed.
    if trial.args[0].grad is not None:
        raise trial.fault("embed.fills-grad")
    expected = tensor(uses, dtype=weight.dtype)[:, None].expand_as(weight)
    expect_gradient(trial, vectors.sum(), trial.args[0], expected, hint)


@cases("embed", 50)
def from_entries(draw: Draw) -> Case:
    """Draw each id together with its vector."""
    has_any_shape, dtype = draw.maybe("shapes"), draw.dtype()
    shape = tuple(draw.several(lambda: draw.integer(1, 3), 0, 3)) if has_any_shape else (draw.integer(2, 5),)
    least = 1 if has_any_shape else 2
    size, dim = draw.integer(least, 4), draw.integer(least, 3)
    table = [[draw.integer(1, 40) * draw.one_of([1, -1]) / 10 for _ in range(dim)] for _ in range(size)]
    weight, entries = tensor(table, dtype=dtype), list(enumerate(table))
    ids, vectors = stack_rows(shape, lambda: draw.one_of(entries), dtype)
    if draw.rarely("gradients"):
        uses = [int((ids == i).sum()) for i in range(size)]
        return lambda probe, hint: expect_use_counts(probe, weight, ids, uses, hint)
    rtol = 1e-13 if dtype == torch.float64 else 1e-6
    return lambda probe, hint: probe(weight, ids).gives(vectors, hint, rtol=rtol, atol=0)
