"""Checks for `top_p`."""

import functools
from itertools import combinations_with_replacement
from math import inf, log

from torch import tensor

from course_utils.checks.decoding.filters import (
    FOUR_LOGITS,
    SIZES,
    Row,
    draw_offset,
    exact_case,
    expect_kept,
    shuffled_row,
)
from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

Weights = tuple[int, ...]

MARGIN = 0.002  # Sums stay this far from p, so that rounding can't decide a case.


@checks("top_p")
def nucleus(probe: Probe) -> None:
    expect_kept(probe, FOUR_LOGITS, 0.6, 1, 3)
    expect_kept(probe, FOUR_LOGITS, 0.81, 0, 1, 3)


@checks("top_p")
def close_to_p(probe: Probe) -> None:
    expect_kept(probe, FOUR_LOGITS, 0.7998, 1, 3)
    expect_kept(probe, FOUR_LOGITS, 0.8002, 0, 1, 3)


@checks("top_p")
def nucleus_of_any_values(probe: Probe) -> None:
    expect_kept(probe, tensor([0.0, -3.0, 0.0, -1.0]), 0.9, 0, 2, 3)
    for shift in ("+ 2", "+ 500", "- 500"):
        expect_kept(probe, f"{FOUR_LOGITS} {shift}", 0.6, 1, 3)


@checks("top_p")
def tiny_p(probe: Probe) -> None:
    for p in (0.3, 1e-10):
        expect_kept(probe, FOUR_LOGITS, p, 1)


@checks("top_p")
def whole_mass(probe: Probe) -> None:
    expect_kept(probe, FOUR_LOGITS, 1.0, *range(4))
    expect_kept(probe, tensor([2.0]), 1.0, 0)
    for size in range(2, 30):  # In some of these, rounding leaves the total just short of 1.
        expect_kept(probe, f"torch.arange({size}) / {size}", 1.0, *range(size))


@checks("top_p")
def p_of_masked(probe: Probe) -> None:
    masked = "torch.tensor([0.2, 0.5, 0.0, 0.3]).log()"
    expect_kept(probe, masked, 0.75, 1, 3)
    expect_kept(probe, masked, 1.0, 0, 1, 3)


@checks("top_p")
def p_in_batches(probe: Probe) -> None:
    rows = "torch.tensor([[0.9, 0.06, 0.04], [0.25, 0.4, 0.35]]).log()"
    expect_kept(probe, rows, 0.7, 0, 4, 5)
    expect_kept(probe, rows, 1.0, *range(6))


@checks("top_p")
def p_in_more_dimensions(probe: Probe) -> None:
    expect_kept(probe, "torch.tensor([[[0.9, 0.06, 0.04]], [[0.25, 0.4, 0.35]]]).log()", 0.7, 0, 4, 5)


@checks("top_p")
def flat_distribution(probe: Probe) -> None:
    expect_kept(probe, "torch.arange(600) * -1e-5", 0.7998, *range(480))


@functools.cache
def clear_splits(size: int, p: float) -> list[tuple[Weights, Weights]]:
    """List rows of small weights, each split into a nucleus and a tail with no borderline token."""

    def is_clear(head: Weights, tail: Weights) -> bool:
        total = sum(head + tail)
        is_enough = not tail or (head[-1] > tail[0] and sum(head) / total > p + MARGIN)
        return is_enough and (len(head) == 1 or sum(head[:-1]) / total < p - MARGIN)

    rows = combinations_with_replacement((13, 8, 5, 3, 2, 1), size)
    every = ((row[:count], row[count:]) for row in rows for count in range(1, size + 1))
    return [split for split in every if is_clear(*split)]


@cases("top_p")
def head_and_tail(draw: Draw) -> Case:
    batch, size, dtype = draw.batch(), draw.one_of(SIZES), draw.dtype()
    has_limits = draw.maybe("limits")
    p = draw.one_of([0.7, 0.5, 0.9, 0.8, 0.35, *([1.0, 1e-9] if has_limits else [])])

    def row() -> Row:
        masked = draw.integer(0, size // 2) if has_limits else 0
        head, tail = draw.one_of(clear_splits(size - masked, p))
        shift = draw_offset(draw)
        kept, removed = ([log(weight / head[0]) + shift for weight in part] for part in (head, tail))
        return shuffled_row(draw, kept, removed + [-inf] * masked)

    logits, expected = stack_rows(batch, row, dtype)
    return exact_case(logits, p, expected)
