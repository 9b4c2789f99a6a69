"""Checks for `head_logits`."""

import math

import torch
from torch import tensor

from course_utils.checks.generated import ATOL, Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

WEIGHT, BIAS = [[1.0, 0.0], [0.0, -2.0], [1.0, 1.0]], [0.5, 0.0, -1.0]
HIDDEN = [[2.0, 3.0], [1.0, 0.0], [-1.0, 4.0], [0.0, 0.0]]
SCORES = [[2.0, -6.0, 5.0], [1.0, 0.0, 1.0], [-1.0, -8.0, 3.0], [0.0, 0.0, 0.0]]
MAX_NUMBERS = 24


@checks("head_logits")
def dot_products(probe: Probe) -> None:
    probe(tensor(HIDDEN[0]), tensor(WEIGHT)).gives(tensor(SCORES[0]))


@checks("head_logits")
def square_weight(probe: Probe) -> None:
    probe(tensor([1.0, 0.0]), tensor([[1.0, 2.0], [3.0, 4.0]])).gives(tensor([1.0, 3.0]))


@checks("head_logits")
def with_a_bias(probe: Probe) -> None:
    probe(tensor(HIDDEN[0]), tensor(WEIGHT), bias=tensor(BIAS)).gives(tensor([2.5, -6.0, 4.0]))


@checks("head_logits")
def every_position(probe: Probe) -> None:
    probe(tensor(HIDDEN), tensor(WEIGHT)).gives(tensor(SCORES))


@checks("head_logits")
def batches(probe: Probe) -> None:
    for shape in [(2, 2), (1, 4), (2, 1, 2)]:
        probe(tensor(HIDDEN).reshape(*shape, 2), tensor(WEIGHT)).gives(tensor(SCORES).reshape(*shape, 3))


@checks("head_logits")
def bias_at_every_position(probe: Probe) -> None:
    expected = tensor([[2.5, -6.0, 4.0], [1.5, 0.0, 0.0], [-0.5, -8.0, 2.0]])
    probe(tensor(HIDDEN[:3]), tensor(WEIGHT), bias=tensor(BIAS)).gives(expected)


@checks("head_logits")
def double_precision(probe: Probe) -> None:
    hidden, weight, scores = (
        tensor(values, dtype=torch.float64) for values in ([0.1, 0.3], WEIGHT, [0.1, -0.6, 0.4])
    )
    probe(hidden, weight).gives(scores, rtol=0, atol=1e-12)
    bias = tensor([0.1, 0.2, 0.3], dtype=torch.float64)
    probe(hidden, weight, bias=bias).gives(scores + bias, rtol=0, atol=1e-12)


@checks("head_logits")
def trainable_arguments(probe: Probe) -> None:
    """Ask for no result, since the statement allows numpy, which refuses such a tensor."""
    hidden, weight, bias = (tensor(values, requires_grad=True) for values in (HIDDEN, WEIGHT, BIAS))
    probe(hidden, weight, bias=bias).keeps_arguments()


@cases("head_logits", 56)
def from_scores(draw: Draw) -> Case | None:
    """Draw the logits, and build a weight row for each. Every hidden state is a multiple of one vector."""
    has_any_shape, dtype = draw.usually("shapes"), draw.dtype()
    batch = tuple(draw.several(lambda: draw.integer(1, 3), 0, 3)) if has_any_shape else (draw.integer(2, 3),)
    least = 1 if has_any_shape and draw.maybe() else 2
    size, dim = draw.integer(least, 4), draw.integer(least, 3)
    if math.prod(batch) * dim > MAX_NUMBERS:
        return None
    state = [draw.one_of([1, 2, -1, 0.5]) for _ in range(dim)]
    scores = [draw.one_of([1, 2, -3, 5, -8, 0]) for _ in range(size)]
    has_bias = draw.maybe("bias")
    offsets = [draw.one_of([1.0, -2.0, 0.3, 0.0]) if has_bias else 0.0 for _ in range(size)]

    def row(score: int) -> list[float]:
        parts = [draw.integer(0, 4) for _ in range(dim - 1)]
        return [part / x + 0.0 for part, x in zip([score - sum(parts), *parts], state, strict=True)]

    def position() -> tuple[list[float], list[float]]:
        scale = draw.one_of([1.0, 2.0, -1.0, 0.1, 3.0, -0.7])
        return [scale * x for x in state], [scale * s + b for s, b in zip(scores, offsets, strict=True)]

    weight = tensor([row(score) for score in scores], dtype=dtype)
    hidden, logits = stack_rows(batch, position, dtype)
    options = {"bias": tensor(offsets, dtype=dtype)} if has_bias else {}
    return lambda probe, hint: probe(hidden, weight, **options).gives(logits, hint, rtol=0, atol=ATOL[dtype])
