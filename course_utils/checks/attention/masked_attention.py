"""Checks for `causal_attention`."""

import math

import torch
from torch import tensor

from course_utils.checks.attention.batches import expect_same_in_batches
from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

VALUES = [[6.0, 0.0], [0.0, 12.0], [3.0, 3.0]]
MEANS = [[6.0, 0.0], [3.0, 6.0], [3.0, 5.0]]
QUERY, KEYS = [1.0, 2.0, 0.0, 1.0], [[0.0, 0.0, 5.0, 0.0], [1.0, 1.0, 0.0, -1.0]]
MIXED = [1.613649, 8.772703]  # The scores are 0 and 1.
Rows = list[list[float]]


@checks("causal_attention")
def only_the_past(probe: Probe) -> None:
    probe(torch.zeros(3, 1), torch.ones(3, 1), tensor(VALUES)).gives(tensor(MEANS))


@checks("causal_attention")
def scaled_scores(probe: Probe) -> None:
    probe(tensor([QUERY, QUERY]), tensor(KEYS), tensor(VALUES[:2])).gives(tensor([VALUES[0], MIXED]))


@checks("causal_attention")
def one_new_query(probe: Probe) -> None:
    probe(torch.zeros(1, 1), torch.ones(3, 1), tensor(VALUES)).gives(tensor(MEANS[2:]))


@checks("causal_attention")
def several_new_queries(probe: Probe) -> None:
    probe(torch.zeros(2, 1), torch.ones(3, 1), tensor(VALUES)).gives(tensor(MEANS[1:]))


@checks("causal_attention")
def batches(probe: Probe) -> None:
    given = [tensor(rows) for rows in ([QUERY, QUERY], KEYS, VALUES[:2])]
    expect_same_in_batches(probe, given, [], tensor([VALUES[0], MIXED]))


@checks("causal_attention")
def large_scores(probe: Probe) -> None:
    queries, values = tensor([[100.0], [100.0]]), tensor(VALUES[:2])
    for keys in ([[1.0], [9.0]], [[-9.0], [-1.0]], [[-10.0], [10.0]]):
        probe(queries, tensor(keys), values).gives(values)


@checks("causal_attention")
def double_precision(probe: Probe) -> None:
    ones, values = torch.ones(2, 2, dtype=torch.float64), tensor([[0.1], [0.7]], dtype=torch.float64)
    probe(ones, ones, values).gives(tensor([[0.1], [0.4]], dtype=torch.float64), rtol=0, atol=1e-12)


@cases("causal_attention", 56)
def from_weights(draw: Draw) -> Case | None:
    """Draw the attention weights. Each key has its own axis, so a query can be built for any weights."""
    batch, length, dtype = draw.batch(), draw.one_of([2, 3, 3, 1]), draw.dtype()
    n_queries = draw.integer(1, length - 1) if length > 1 and draw.maybe("fewer") else length
    dim, width, is_flat = length + draw.integer(0, 2), draw.integer(1, 2), not draw.maybe("scores")

    def sequence() -> tuple[Rows, Rows, Rows, Rows]:
        axes, sizes = draw.shuffled(range(dim)), [draw.one_of([1.0, 2.0, -0.5]) for _ in range(length)]
        keys = [[sizes[j] * (axis == axes[j]) + 0.0 for axis in range(dim)] for j in range(length)]
        values = [[float(draw.integer(0, 9) + 10 * j) for _ in range(width)] for j in range(length)]
        queries, outputs = [], []
        for n_visible in range(length - n_queries + 1, length + 1):
            weights = [1 / n_visible] * n_visible if is_flat else draw.probabilities(n_visible)
            query = [0.0 if is_flat else 1.0] * dim
            for j, weight in enumerate([] if is_flat else weights):
                query[axes[j]] = math.log(weight) * dim**0.5 / sizes[j]
            queries.append(query)
            columns = zip(*values, strict=True)
            outputs.append([math.fsum(map(float.__mul__, weights, column)) for column in columns])
        return queries, keys, values, outputs

    if math.prod(batch) * length * dim > 48:
        return None
    *given, expected = stack_rows(batch, sequence, dtype)
    return lambda probe, hint: probe(*given).gives(expected, hint, atol=1e-5)
