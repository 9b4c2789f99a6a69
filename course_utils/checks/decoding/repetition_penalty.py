"""Checks for `repetition_penalty`."""

from math import inf

import torch
from torch import tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

# For each penalty, logits before and after it: the positive ones, and the others.
POSITIVE = {
    2.0: [(4.0, 2.0), (0.6, 0.3), (7.0, 3.5)],
    1.5: [(3.0, 2.0), (0.3, 0.2), (6.0, 4.0)],
    1.3: [(2.6, 2.0), (0.13, 0.1), (9.1, 7.0)],
    3: [(6.0, 2.0), (0.9, 0.3), (1.5, 0.5)],
    0.5: [(1.0, 2.0), (0.3, 0.6), (4.0, 8.0)],
}
NEGATIVE = {
    2.0: [(-1.0, -2.0), (-0.3, -0.6)],
    1.5: [(-2.0, -3.0), (-0.4, -0.6)],
    1.3: [(-1.0, -1.3), (-0.5, -0.65)],
    3: [(-2.0, -6.0), (-0.1, -0.3)],
    0.5: [(-4.0, -2.0), (-0.6, -0.3)],
}


@checks("repetition_penalty")
def positive_logits(probe: Probe) -> None:
    probe(tensor([4.0, 6.0, 1.0]), tensor([1]), 2.0).gives(tensor([4.0, 3.0, 1.0]))
    probe(tensor([4.0, 6.0, 1.0]), tensor([2, 0]), 2.0).gives(tensor([2.0, 6.0, 0.5]))


@checks("repetition_penalty")
def negative_logits(probe: Probe) -> None:
    probe(tensor([-4.0, 6.0]), tensor([0]), 2.0).gives(tensor([-8.0, 6.0]))


@checks("repetition_penalty")
def mixed_signs(probe: Probe) -> None:
    logits, ids = tensor([-0.5, 0.0, 0.5, -1.0]), tensor([2, 1, 0])
    probe(logits, ids, 4.0).gives(tensor([-2.0, 0.0, 0.125, -1.0]))


@checks("repetition_penalty")
def penalty_of_masked(probe: Probe) -> None:
    probe(tensor([-inf, 4.0, -inf]), tensor([0, 1]), 2.0).gives(tensor([-inf, 2.0, -inf]))


@checks("repetition_penalty")
def small_penalties(probe: Probe) -> None:
    logits, ids = tensor([-0.5, 0.5, -1.0]), tensor([1, 0])
    probe(logits, ids, 1.0).gives(logits)
    probe(logits, ids, 0.5).gives(tensor([-0.25, 1.0, -1.0]))


@checks("repetition_penalty")
def repeated_ids(probe: Probe) -> None:
    probe(tensor([8.0, 8.0, 8.0]), tensor([2, 0, 0, 0]), 2.0).gives(tensor([4.0, 8.0, 4.0]))


@checks("repetition_penalty")
def long_ago(probe: Probe) -> None:
    ids = Typed("torch.tensor([2] + [1] * 1200)")
    probe(tensor([8.0, 8.0, 8.0]), ids, 2.0).gives(tensor([8.0, 4.0, 4.0]))


@checks("repetition_penalty")
def penalty_in_batches(probe: Probe) -> None:
    probe(torch.ones(2, 3), tensor([[0], [2]]), 2.0).gives(tensor([[0.5, 1.0, 1.0], [1.0, 1.0, 0.5]]))


@checks("repetition_penalty")
def penalty_in_more_dimensions(probe: Probe) -> None:
    expected = tensor([[[0.5, 1.0, 1.0]], [[1.0, 1.0, 0.5]]])
    probe(torch.ones(2, 1, 3), tensor([[[0]], [[2]]]), 2.0).gives(expected)


@cases("repetition_penalty")
def known_pairs(draw: Draw) -> Case:
    batch, size, dtype = draw.batch(), draw.one_of([2, 3, 4, 5, 1]), draw.dtype()
    has_signs, has_repeats = draw.maybe("signs"), draw.maybe("repeats")
    penalty = draw.one_of([2.0, 1.5, 1.3, 3, 0.5] if has_signs else [2.0, 1.5, 1.3, 3])
    pairs = POSITIVE[penalty] + ([*NEGATIVE[penalty] * 2, (0.0, 0.0), (-inf, -inf)] if has_signs else [])
    length = draw.integer(1, 6 if has_repeats else size)

    def row() -> tuple[list[float], list[int], list[float]]:
        tokens = range(size)
        ids = [draw.one_of(tokens) for _ in range(length)] if has_repeats else draw.shuffled(tokens)
        ids, chosen = ids[:length], [draw.one_of(pairs) for _ in range(size)]
        after = [new if token in ids else old for token, (old, new) in enumerate(chosen)]
        return [old for old, _ in chosen], ids, after

    logits, ids, expected = stack_rows(batch, row, dtype)
    rtol = 1e-12 if dtype == torch.float64 else 1e-5
    return lambda probe, hint: probe(logits, ids, penalty).gives(expected, hint, rtol=rtol, atol=0)
