"""Checks for the logit filters `top_k`, `min_p` and `top_p`."""

import functools
from itertools import combinations_with_replacement
from math import inf, log

import torch
from torch import Tensor, tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

Row = tuple[list[float], list[float]]  # Logits before and after a filter.
Weights = tuple[int, ...]

FOUR_LOGITS = "torch.tensor([0.15, 0.5, 0.05, 0.3]).log()"  # As code, this shows the probabilities.
SIZES = [2, 3, 4, 5, 6, 4, 5, 6, 1]
MARGIN = 0.002  # Sums stay this far from top_p's p, so that rounding can't decide a case.


def expect_kept(probe: Probe, logits: Tensor | str, k_or_p: float, *kept: int) -> None:
    """Assert that a filter keeps just these positions of the flattened logits, and masks the rest."""
    given = Typed(logits) if isinstance(logits, str) else logits
    values = given.value() if isinstance(given, Typed) else given
    stays = torch.isin(torch.arange(values.numel()), tensor(kept)).reshape(values.shape)
    trial = probe(given, k_or_p)
    trial.gives(values.where(stays, -inf), "", wrong_filler(trial.result, values, stays), rtol=0, atol=0)


def wrong_filler(result: object, logits: Tensor, stays: Tensor) -> dict[str, Tensor]:
    """Build the mistake that gives all removed tokens the value which the result gives the first of them."""
    if not isinstance(result, Tensor) or result.shape != logits.shape or stays.all():
        return {}
    filler = result[~stays][0].item()
    if filler == -inf or torch.isclose(logits, logits.new_tensor(filler), rtol=0.01, atol=0.01).any():
        return {}  # A value near one of the logits may have been kept or moved, and not filled in.
    return {"filter.wrong-filler" if filler else "filter.zero": logits.where(stays, filler)}


def shuffled_row(draw: Draw, kept: list[float], removed: list[float]) -> Row:
    pairs = draw.shuffled([(logit, logit) for logit in kept] + [(logit, -inf) for logit in removed])
    return [before for before, _ in pairs], [after for _, after in pairs]


def draw_offset(draw: Draw) -> float:
    """Draw a constant to add to a row's logits, which does not change its probabilities."""
    return draw.one_of([0.0, 300.0, -300.0, 0.0]) if draw.maybe("extreme") else draw.one_of([1.3, -4.1, 6.7])


def filter_case(rows: list[Tensor], k_or_p: float) -> Case:
    logits, expected = rows
    return lambda probe, hint: probe(logits, k_or_p).gives(expected, hint, rtol=0, atol=0)


@checks("top_k")
def k_largest(probe: Probe) -> None:
    expect_kept(probe, tensor([1.0, 4.0, -2.0, 3.0, 2.0]), 2, 1, 3)
    expect_kept(probe, tensor([1.0, 4.0, -2.0, 3.0, 2.0]), 1, 1)


@checks("top_k")
def any_values(probe: Probe) -> None:
    expect_kept(probe, tensor([0.0, -5.0, 0.0, -1.0, -3.0]), 3, 0, 2, 3)
    expect_kept(probe, tensor([-300.0, 200.0, -100.0]), 2, 1, 2)


@checks("top_k")
def large_k(probe: Probe) -> None:
    for k in (3, 4, 100):
        expect_kept(probe, tensor([1.0, -2.0, 3.0]), k, 0, 1, 2)


@checks("top_k")
def k_of_masked(probe: Probe) -> None:
    expect_kept(probe, tensor([1.0, 2.0, -inf, -inf]), 3, 0, 1)


@checks("top_k")
def k_in_batches(probe: Probe) -> None:
    rows = tensor([[1.0, 2.0, 0.5, -1.0], [7.0, 5.0, 4.0, 6.0]])
    expect_kept(probe, rows, 1, 1, 4)
    expect_kept(probe, rows, 3, 0, 1, 2, 4, 5, 7)
    expect_kept(probe, rows, 5, *range(8))


@checks("top_k")
def k_in_more_dimensions(probe: Probe) -> None:
    expect_kept(probe, tensor([[[1.0, 2.0, 0.5]], [[7.0, 5.0, 6.0]]]), 2, 0, 1, 3, 5)


@checks("top_k")
def k_of_many(probe: Probe) -> None:
    expect_kept(probe, "torch.arange(600.0)", 450, *range(150, 600))


@cases("top_k")
def falling_logits(draw: Draw) -> Case:
    """Draw each row from its largest logit downwards, and shuffle it."""
    batch, size, dtype = draw.batch(), draw.one_of(SIZES), draw.dtype()
    is_extreme, has_limits = draw.maybe("extreme"), draw.maybe("limits")
    k = draw.integer(1, size + 1 if has_limits else max(size - 1, 1))

    def row() -> Row:
        logits = [draw.one_of([1.0, 0.0, 200.0]) if is_extreme else draw.one_of([2.3, -0.4, 7.1])]
        for place in range(1, size):
            extreme_gaps = [150, 1 if place == k else 0] if is_extreme else []
            gaps = [1, 2, 0.5, *extreme_gaps, *([inf] if has_limits else [])]
            logits.append(logits[-1] - draw.one_of(gaps))
        return shuffled_row(draw, logits[:k], logits[k:])

    return filter_case(stack_rows(batch, row, dtype), k)


@checks("min_p")
def relative_to_the_best(probe: Probe) -> None:
    expect_kept(probe, FOUR_LOGITS, 0.2, 0, 1, 3)
    expect_kept(probe, FOUR_LOGITS, 0.31, 1, 3)
    expect_kept(probe, FOUR_LOGITS, 0.099, 0, 1, 2, 3)


@checks("min_p")
def bar_of_shifted_logits(probe: Probe) -> None:
    for shift in ("+ 2", "+ 1000", "- 1000"):
        expect_kept(probe, f"{FOUR_LOGITS} {shift}", 0.5, 1, 3)
    expect_kept(probe, tensor([-1.0, 0.5, 0.0]), 0.5, 1, 2)


@checks("min_p")
def only_the_best(probe: Probe) -> None:
    expect_kept(probe, FOUR_LOGITS, 1.0, 1)


@checks("min_p")
def tiny_bar(probe: Probe) -> None:
    expect_kept(probe, tensor([0.0, -inf, -20.0, -30.0]), 1e-10, 0, 2)


@checks("min_p")
def bar_in_batches(probe: Probe) -> None:
    expect_kept(probe, "torch.tensor([[0.9, 0.06, 0.04], [0.15, 0.44, 0.41]]).log()", 0.5, 0, 4, 5)


@checks("min_p")
def bar_in_more_dimensions(probe: Probe) -> None:
    expect_kept(probe, "torch.tensor([[[0.9, 0.06, 0.04]], [[0.15, 0.44, 0.41]]]).log()", 0.5, 0, 4, 5)


@checks("min_p")
def bar_of_many(probe: Probe) -> None:
    expect_kept(probe, "torch.arange(1.0, 601.0).log()", 0.251, *range(150, 600))


@cases("min_p")
def around_the_threshold(draw: Draw) -> Case:
    """Draw the best logit, some above the threshold, and the rest below it."""
    batch, size, dtype = draw.batch(), draw.one_of(SIZES), draw.dtype()
    has_limits = draw.maybe("limits")
    p = draw.one_of([0.5, 0.1, 0.3, 0.8, 0.02, *([1.0, 1e-12] if has_limits else [])])

    def row() -> Row:
        best, above = draw_offset(draw), draw.integer(0, size - 1) if p < 1 else 0
        kept = [best + log(p) * draw.one_of([0.5, 0.2, 0.95, 0]) for _ in range(above)]
        gaps = [1, 0.02, 0.4, 4, *([inf] if has_limits else [])]
        removed = [best + log(p) - draw.one_of(gaps) for _ in range(size - 1 - above)]
        return shuffled_row(draw, [best, *kept], removed)

    return filter_case(stack_rows(batch, row, dtype), p)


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

    return filter_case(stack_rows(batch, row, dtype), p)
