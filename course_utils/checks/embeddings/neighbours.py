"""Checks for `nearest`."""

from math import cos, sin

import torch
from torch import Tensor, tensor

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

# These angles, in radians, are so far apart that rounding a vector to two decimals changes no rank.
ACUTE, OBTUSE = [0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4], [1.8, 2.1, 2.4, 2.7]


@checks("nearest")
def by_cosine(probe: Probe) -> None:
    probe(tensor([[9.0, 9.0], [1.0, 0.0], [0.9, 0.5], [5.0, 0.5]]), 1, 2).gives(tensor([3, 2]))


@checks("nearest")
def one_neighbour(probe: Probe) -> None:
    probe(tensor([[1.0, 4.0], [3.0, 1.0], [0.0, 2.0]]), 2, 1).gives(tensor([0]))


@checks("nearest")
def negative_cosines(probe: Probe) -> None:
    probe(tensor([[1.0, 0.0], [-3.0, 1.0], [-1.0, 2.0], [1.0, 5.0]]), 0, 3).gives(tensor([3, 2, 1]))


@checks("nearest")
def same_direction(probe: Probe) -> None:
    for token_id in (0, 1):
        probe(tensor([[1.0, 0.0], [2.0, 0.0], [1.0, 1.0]]), token_id, 1).gives(tensor([1 - token_id]))


@checks("nearest")
def equal_rows(probe: Probe) -> None:
    for token_id in (0, 2):
        probe(tensor([[0.0, 2.0], [1.0, 1.0], [0.0, 2.0]]), token_id, 2).gives(tensor([2 - token_id, 1]))


@checks("nearest")
def opposite_direction(probe: Probe) -> None:
    for token_id in (0, 1):
        probe(tensor([[1.0, 0.0], [-1.0, 0.0]]), token_id, 1).gives(tensor([1 - token_id]))


@checks("nearest")
def tied_neighbours(probe: Probe) -> None:
    trial = probe(tensor([[1.0, 0.0], [1.0, 1.0], [1.0, 5.0], [1.0, -1.0]]), 0, 2)
    trial.shaped_like(tensor([1, 3]))
    trial.satisfies(lambda ids: set(ids.tolist()) == {1, 3}, "nearest.asks.both-tied")


@checks("nearest")
def close_cosines(probe: Probe) -> None:
    weight = tensor([[1.0, 0.009], [1.0, 0.0], [1.0, 0.005], [1.0, 0.013]])
    probe(weight, 1, 3).gives(tensor([2, 0, 3]))


@checks("nearest")
def short_rows(probe: Probe) -> None:
    probe(tensor([[1.0, 0.0], [9.0, 3.0], [0.0005, 0.0001]]), 0, 2).gives(tensor([2, 1]))


@checks("nearest")
def large_id(probe: Probe) -> None:
    weight = Typed("torch.tensor([[0.0, 1.0]] * 299 + [[1.0, 1.0], [1.0, 0.0]])")
    probe(weight, 300, 1).gives(tensor([299]))


@checks("nearest")
def trainable_weight(probe: Probe) -> None:
    """Ask for no result, since the statement allows numpy, which refuses such a tensor."""
    probe(tensor([[1.0, 0.0], [1.0, 2.0]], requires_grad=True), 0, 1).keeps_arguments()


@cases("nearest", 53)
def from_angles(draw: Draw) -> Case:
    """Draw rows at growing angles from the first row. Then scale, rotate and shuffle them."""
    dim, dtype = draw.integer(2, 4), draw.dtype()
    if draw.rarely("twin") and draw.integer(0, 2) == 2:
        return on_a_line(draw, dtype)
    angles = draw.shuffled(ACUTE)[: draw.integer(2, 5)]
    has_negatives = draw.maybe("negative")
    if has_negatives:
        angles += draw.shuffled(OBTUSE)[: draw.integer(1, 2)]
    unrotated = torch.zeros(1 + len(angles), dim, dtype=torch.float64)
    for row, angle in zip(unrotated, [0.0, *sorted(angles)], strict=True):
        length, side = draw.one_of([1, 2, 4, 9, 0.5]), draw.one_of([1, -1])
        row[0], row[draw.integer(1, dim - 1)] = length * cos(angle), side * length * sin(angle)
    rows = list(rotate(draw, unrotated).round(decimals=2) + 0.0)
    if draw.rarely("twin"):
        rows.insert(1, rows[0] * draw.one_of([2, 0.5, 1]))

    order = tensor(draw.shuffled(range(len(rows))))
    weight = torch.stack(rows).to(dtype)[order.argsort()]
    k = max(1, len(rows) - 1 - draw.integer(0, 3))
    return lambda probe, hint: probe(weight, int(order[0]), k).gives(order[1 : k + 1], hint)


def on_a_line(draw: Draw, dtype: torch.dtype) -> Case:
    """Draw three rows with `d = 1`: the token's, one in its direction, and one in the opposite direction."""
    order, sign = tensor(draw.shuffled(range(3))), draw.one_of([1, -1])
    rows = tensor([[side * sign * draw.integer(1, 4)] for side in (1, 1, -1)], dtype=dtype)
    return lambda probe, hint: probe(rows[order.argsort()], int(order[0]), 2).gives(order[1:], hint)


def rotate(draw: Draw, rows: Tensor) -> Tensor:
    for axis in range(1, rows.shape[1]):
        angle, x, y = draw.integer(0, 6), rows[:, 0].clone(), rows[:, axis].clone()
        rows[:, 0], rows[:, axis] = x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle)
    return rows
