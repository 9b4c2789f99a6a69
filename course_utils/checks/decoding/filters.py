"""Checks for `top_k` and `min_p`, and the helpers that they share with those for `top_p`."""

from math import inf, log

import torch
from torch import Tensor, tensor

from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

Row = tuple[list[float], list[float]]  # Logits before and after a filter.

FOUR_LOGITS = "torch.tensor([0.15, 0.5, 0.05, 0.3]).log()"  # As code, this shows the probabilities.
SIZES = [2, 3, 4, 5, 6, 4, 5, 6, 1]


def expect_kept(probe: Probe, logits: Tensor | str, k_or_p: float, *kept: int) -> None:
    """Assert that a filter keeps just these positions of the flattened logits, and masks the rest."""
    given = Typed(logits) if isinstance(logits, str) else logits
    values = given.value() if isinstance(given, Typed) else given
    stays = torch.isin(torch.arange(values.numel()), tensor(kept)).reshape(values.shape)
    probe(given, k_or_p).gives(values.where(stays, -inf), rtol=0, atol=0)


def shuffled_row(draw: Draw, kept: list[float], removed: list[float]) -> Row:
    pairs = draw.shuffled([(logit, logit) for logit in kept] + [(logit, -inf) for logit in removed])
    return [before for before, _ in pairs], [after for _, after in pairs]


def draw_offset(draw: Draw) -> float:
    """Draw a constant to add to a row's logits, which does not change its probabilities."""
    return draw.one_of([0.0, 300.0, -300.0, 0.0]) if draw.maybe("extreme") else draw.one_of([1.3, -4.1, 6.7])


def exact_case(logits: Tensor, k_or_p: float, expected: Tensor) -> Case:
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

    logits, expected = stack_rows(batch, row, dtype)
    return exact_case(logits, k, expected)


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

    logits, expected = stack_rows(batch, row, dtype)
    return exact_case(logits, p, expected)
