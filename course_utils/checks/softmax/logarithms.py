"""Checks for `log_softmax` and `entropy`."""

from math import log

import torch
from torch import tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

ONE_APART = tensor([-1.313262, -0.313262])  # The result for two logits that differ by 1.


@checks("log_softmax")
def log_formula(probe: Probe) -> None:
    probe(tensor([1.0, 2.0])).gives(ONE_APART)
    probe(tensor([3.0])).gives(tensor([0.0]))


@checks("log_softmax")
def log_of_large_logits(probe: Probe) -> None:
    probe(tensor([1000.0, 1001.0])).gives(ONE_APART, atol=1e-3)
    probe(tensor([-1001.0, -1000.0])).gives(ONE_APART, atol=1e-3)


@checks("log_softmax")
def unlikely_tokens(probe: Probe) -> None:
    probe(tensor([0.0, -200.0])).gives(tensor([0.0, -200.0]))
    probe(tensor([-1e30, 0.0])).gives(tensor([-1e30, 0.0]))


@checks("log_softmax")
def log_of_batches(probe: Probe) -> None:
    probe(tensor([[1.0, 2.0], [4.0, 5.0], [0.0, 1.0]])).gives(ONE_APART.repeat(3, 1), atol=1e-5)
    probe(tensor([[1.0, 2.0], [400.0, 401.0]])).gives(ONE_APART.repeat(2, 1), atol=1e-3)
    probe(Typed("torch.zeros(2, 1, 2, 1500)")).gives(torch.full((2, 1, 2, 1500), -log(1500)))


@checks("log_softmax")
def log_along_columns(probe: Probe) -> None:
    probe(tensor([[1.0, 4.0], [2.0, 5.0]]), dim=0).gives(ONE_APART.repeat(2, 1).T, atol=1e-5)
    probe(tensor([[1.0, 400.0], [2.0, 401.0]]), dim=0).gives(ONE_APART.repeat(2, 1).T, atol=1e-3)


@checks("log_softmax")
def log_in_double_precision(probe: Probe) -> None:
    logs = tensor([log(0.1), log(0.9)], dtype=torch.float64)
    probe(logs + 1).gives(logs, rtol=0, atol=1e-13)


@cases("log_softmax")
def from_log_probabilities(draw: Draw) -> Case:
    batch, size, dtype = draw.batch(), draw.integer(1, 4), draw.dtype()
    dim = draw.one_of([-1, *range(len(batch) + 1), *range(-len(batch) - 1, -1)]) if batch else -1
    is_extreme = draw.maybe("extreme")

    def row() -> tuple[list[float], list[float]]:
        logs = [log(p) for p in draw.probabilities(size)]
        if is_extreme:
            logs.insert(draw.integer(0, size), draw.one_of([-200.0, -900.0, -40.0]))
        offset = draw.one_of([0, 300, -300]) if is_extreme else draw.integer(0, 3)
        return [value + offset for value in logs], logs

    logits, logs = (part.movedim(-1, dim).contiguous() for part in stack_rows(batch, row, dtype))
    options = {} if dim == -1 else {"dim": dim}
    return lambda probe, hint: probe(logits, **options).gives(logs, hint, atol=1e-3)


@checks("entropy")
def entropy_formula(probe: Probe) -> None:
    probe(tensor([0.25, 0.75])).gives(tensor(0.562335))


@checks("entropy")
def impossible_tokens(probe: Probe) -> None:
    probe(tensor([0.5, 0.0, 0.5])).gives(tensor(log(2)), atol=1e-5)


@checks("entropy")
def entropy_of_batches(probe: Probe) -> None:
    rows, entropies = tensor([[0.2, 0.3, 0.5], [0.8, 0.1, 0.1]]), tensor([1.029653, 0.639032])
    probe(rows).gives(entropies)
    probe(rows[:, None]).gives(entropies[:, None])


@checks("entropy")
def zeros_in_batches(probe: Probe) -> None:
    probe(tensor([[0.0, 1.0, 0.0], [0.5, 0.5, 0.0]])).gives(tensor([0.0, log(2)]), atol=1e-5)


@checks("entropy")
def many_small_probabilities(probe: Probe) -> None:
    probs = Typed("torch.full((50_000,), 1 / 50_000, dtype=torch.float64)")
    probe(probs).gives(tensor(log(50_000), dtype=torch.float64))


@cases("entropy")
def by_halving(draw: Draw) -> Case:
    """Split tokens in half. Splitting a token of probability p adds p ln 2 to the entropy."""
    batch, splits, dtype = draw.batch(), draw.integer(0, 4), draw.dtype()
    zeros = draw.integer(1, 2) if draw.maybe("zeros") else 0

    def row() -> tuple[list[float], float]:
        probs, nats = [1.0], 0.0
        for _ in range(draw.integer(0, splits) if zeros else splits):
            p = probs.pop(draw.integer(0, len(probs) - 1))
            probs, nats = [*probs, p / 2, p / 2], nats + p * log(2)
        return draw.shuffled(probs + [0.0] * (1 + splits + zeros - len(probs))), nats

    probs, entropies = stack_rows(batch, row, dtype)
    return lambda probe, hint: probe(probs).gives(entropies, hint, atol=1e-5)
