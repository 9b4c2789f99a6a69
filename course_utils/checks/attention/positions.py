"""Checks for `add_positions`."""

from torch import tensor

from course_utils.checks.attention.batches import expect_same_in_batches
from course_utils.checks.generated import ATOL, Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

TABLE = [[10.0, 20.0], [30.0, 40.0], [50.0, 60.0], [70.0, 80.0]]
THREE = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]


@checks("add_positions")
def from_the_start(probe: Probe) -> None:
    probe(tensor(THREE), tensor(TABLE)).gives(tensor([[11.0, 22.0], [33.0, 44.0], [55.0, 66.0]]))


@checks("add_positions")
def later_start(probe: Probe) -> None:
    probe(tensor(THREE[:2]), tensor(TABLE), start=1).gives(tensor([[31.0, 42.0], [53.0, 64.0]]))


@checks("add_positions")
def last_row(probe: Probe) -> None:
    probe(tensor(THREE[:1]), tensor(TABLE), start=3).gives(tensor([[71.0, 82.0]]))


@checks("add_positions")
def batches(probe: Probe) -> None:
    expect_same_in_batches(probe, [tensor(THREE[:1])], [tensor(TABLE)], tensor([[11.0, 22.0]]))


@checks("add_positions")
def too_long(probe: Probe) -> None:
    probe(tensor(THREE[:2]), tensor(TABLE), start=3).raises(ValueError)
    probe(tensor([THREE]), tensor(TABLE[:2])).raises(ValueError)


@cases("add_positions", 50)
def from_sums(draw: Draw) -> Case | None:
    """Draw the sums, and subtract the table's rows from them."""
    batch, length, dim, dtype = draw.batch(), draw.integer(1, 3), draw.integer(1, 3), draw.dtype()
    start = draw.integer(1, 3) if draw.maybe("start") else 0
    before, used, after = (
        [[draw.integer(1, 9) * 10.0 for _ in range(dim)] for _ in range(rows)]
        for rows in (start, length, draw.integer(0, 2))
    )

    def sequence() -> list[list[list[float]]]:
        return [[[draw.integer(0, 99) + 0.1 for _ in range(dim)] for _ in range(length)]]

    [sums] = stack_rows(batch, sequence, dtype)
    given = sums - tensor(used, dtype=dtype), tensor(before + used + after, dtype=dtype)
    options = {"start": start} if start else {}
    if sums.numel() > 36:
        return None
    if draw.rarely("too long"):
        short = given[1][: draw.integer(1, start + length) - 1]
        return (
            (lambda probe, hint: probe(given[0], short, **options).raises(ValueError, hint))
            if len(short)
            else None
        )
    return lambda probe, hint: probe(*given, **options).gives(sums, hint, rtol=0, atol=ATOL[dtype])
