"""Checks for `softmax`."""

from math import inf, log

import torch
from torch import tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

ONE_APART = tensor([0.268941, 0.731059])  # The result for two logits that differ by 1.


@checks("softmax")
def formula(probe: Probe) -> None:
    probe(tensor([1.0, 2.0])).gives(ONE_APART)
    probe(tensor([0.0, -1.0, 0.0])).gives(tensor([0.422319, 0.155362, 0.422319]))
    probe(tensor([-7.0])).gives(tensor([1.0]))


@checks("softmax")
def large_logits(probe: Probe) -> None:
    probe(tensor([1000.0, 1001.0])).gives(ONE_APART, rtol=1e-3)
    probe(tensor([-1001.0, -1000.0])).gives(ONE_APART, rtol=1e-3)
    probe(tensor([-900.0, 900.0, 0.0])).gives(tensor([0.0, 1.0, 0.0]))


@checks("softmax")
def small_probabilities(probe: Probe) -> None:
    probe(tensor([0.0, -inf, 0.0])).gives(tensor([0.5, 0.0, 0.5]), atol=0)
    probe(tensor([0.0, -70.0])).gives(tensor([1.0, 3.97545e-31]), atol=0)


@checks("softmax")
def temperatures(probe: Probe) -> None:
    probe(tensor([1.0, 2.0]), temperature=0.5).gives(tensor([0.119203, 0.880797]))
    probe(tensor([1.0, -inf, 5.0]), temperature=4).gives(tensor([0.268941, 0.0, 0.731059]))


@checks("softmax")
def extreme_temperatures(probe: Probe) -> None:
    probe(tensor([0.0, -inf]), temperature=1e12).gives(tensor([1.0, 0.0]))
    probe(tensor([1.0, 2.0]), temperature=0.001).gives(tensor([0.0, 1.0]))
    probe(tensor([0.0, 1e-9]), temperature=1e-9).gives(ONE_APART)


@checks("softmax")
def zero_temperature(probe: Probe) -> None:
    probe(tensor([1.0, 3.0, 2.0]), temperature=0).gives(tensor([0.0, 1.0, 0.0]))
    probe(tensor([-4.0, -2.0, -2.0, -inf]), temperature=0.0).gives(tensor([0.0, 1.0, 0.0, 0.0]))
    probe(tensor([0.0, 1e-20]), temperature=0.0).gives(tensor([0.0, 1.0]))
    probe(torch.zeros(3), temperature=0).gives(tensor([1.0, 0.0, 0.0]))


@checks("softmax")
def negative_temperature(probe: Probe) -> None:
    for temperature in (-1.0, -1e-9):
        probe(tensor([1.0, 2.0]), temperature=temperature).raises(ValueError)


@checks("softmax")
def batches(probe: Probe) -> None:
    logits = tensor([[0.0, log(3)], [0.0, 0.0], [log(9), 0.0]])
    probe(logits).gives(tensor([[0.25, 0.75], [0.5, 0.5], [0.9, 0.1]]))
    probe(tensor([[0.0, 0.0], [500.0, 500.0]])).gives(torch.full((2, 2), 0.5))
    probe(Typed("torch.zeros(2, 1, 2, 1500)")).gives(torch.full((2, 1, 2, 1500), 1 / 1500))


@checks("softmax")
def other_dimensions(probe: Probe) -> None:
    probe(tensor([[0.0, log(3)], [0.0, 0.0]]), dim=0).gives(tensor([[0.5, 0.75], [0.5, 0.25]]))
    probe(tensor([[0.0, 500.0], [0.0, 500.0]]), dim=0).gives(torch.full((2, 2), 0.5))


@checks("softmax")
def zero_temperature_in_batches(probe: Probe) -> None:
    tied = tensor([[5.0, 5.0, 1.0], [0.0, 2.0, 2.0]])
    probe(tied, temperature=0).gives(tensor([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]))
    probe(tied.T.contiguous(), temperature=0, dim=0).gives(tensor([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]))


@checks("softmax")
def double_precision(probe: Probe) -> None:
    logits, probs = tensor([0.0, log(9)], dtype=torch.float64), tensor([0.1, 0.9], dtype=torch.float64)
    probe(logits).gives(probs, rtol=1e-13, atol=0)
    probe(logits * 2, temperature=2.0).gives(probs, rtol=1e-13, atol=0)
    probe(logits, temperature=0).gives(tensor([0.0, 1.0], dtype=torch.float64))


@cases("softmax")
def from_probabilities(draw: Draw) -> Case:
    """Draw the probabilities. Their logarithms, plus any constant, are logits for them."""
    batch, size, dtype = draw.batch(), draw.integer(1, 4), draw.dtype()
    dim = draw.one_of([-1, *range(len(batch) + 1), *range(-len(batch) - 1, -1)]) if batch else -1
    is_extreme, is_greedy = draw.maybe("extreme"), draw.rarely("greedy")
    temperature = draw.one_of([2.0, 0.5, 7, 0.1]) if draw.maybe("temperature") else 1.0

    def row() -> tuple[list[float], list[float]]:
        probs = draw.probabilities(size)
        offset = draw.one_of([300, -300, 0]) if is_extreme else draw.integer(0, 3)
        logits = [temperature * (log(p) + offset) for p in probs]
        if is_greedy:
            probs = [float(i == probs.index(max(probs))) for i in range(size)]
        place = draw.integer(0, size)
        if is_extreme:
            return [*logits[:place], -inf, *logits[place:]], [*probs[:place], 0.0, *probs[place:]]
        return logits, probs

    logits, probs = (part.movedim(-1, dim).contiguous() for part in stack_rows(batch, row, dtype))
    options: dict[str, float] = {} if dim == -1 else {"dim": dim}
    if is_greedy or temperature != 1:
        options["temperature"] = 0 if is_greedy else temperature
    return lambda probe, hint: probe(logits, **options).gives(probs, hint, rtol=1e-3)
