"""Checks for `layer_norm`, `feed_forward` and `transformer_block`."""

import math

import torch
from torch import tensor

from course_utils.checks.generated import ATOL, Case, Draw, cases, stack_rows
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

# Rows with mean 0 and variance 1, by their length.
STANDARD = {
    2: [[-1.0, 1.0]],
    3: [[-(1.5**0.5), 0.0, 1.5**0.5], [-(0.5**0.5), -(0.5**0.5), 2**0.5]],
    4: [[-1.0, -1.0, 1.0, 1.0], [-(2**0.5), 0.0, 0.0, 2**0.5]],
}
# Values of the GELU that GPT-2 uses.
GELU = {0.0: 0.0, 1.0: 0.841191991, -1.0: -0.158808009, 2.0: 1.954597694, -2.0: -0.045402306}
NO_GAIN_OR_BIAS = (torch.ones(2), torch.zeros(2))


@checks("layer_norm")
def mean_and_variance(probe: Probe) -> None:
    probe(tensor([1.0, 5.0]), *NO_GAIN_OR_BIAS).gives(tensor([-1.0, 1.0]))
    probe(tensor([0.0, 0.0, 9.0]), torch.ones(3), torch.zeros(3)).gives(tensor(STANDARD[3][1]))


@checks("layer_norm")
def gain_and_bias(probe: Probe) -> None:
    probe(tensor([1.0, 5.0]), tensor([2.0, 3.0]), tensor([10.0, 20.0])).gives(tensor([8.0, 23.0]))


@checks("layer_norm")
def each_row(probe: Probe) -> None:
    rows, expected = tensor([[1.0, 5.0], [30.0, 10.0]]), tensor([[-1.0, 1.0], [1.0, -1.0]])
    probe(rows, *NO_GAIN_OR_BIAS).gives(expected)
    probe(rows.repeat(3, 1, 1), *NO_GAIN_OR_BIAS).gives(expected.repeat(3, 1, 1))


@checks("layer_norm")
def equal_numbers(probe: Probe) -> None:
    probe(tensor([4.0, 4.0]), torch.ones(2), tensor([1.0, 2.0])).gives(tensor([1.0, 2.0]))
    probe(tensor([4.0]), torch.ones(1), tensor([3.0])).gives(tensor([3.0]))


@checks("layer_norm")
def epsilon(probe: Probe) -> None:
    probe(tensor([-3.0, 3.0]), *NO_GAIN_OR_BIAS, eps=16.0).gives(tensor([-0.6, 0.6]))
    probe(tensor([-0.001, 0.001]), *NO_GAIN_OR_BIAS).gives(tensor([-0.301511, 0.301511]))


@cases("layer_norm", 56)
def from_standard_rows(draw: Draw) -> Case | None:
    """Scale and shift a row that has mean 0 and variance 1."""
    batch, dim, dtype = draw.batch(), draw.integer(2, 4), draw.dtype()
    eps, is_plain = draw.one_of([1.0, 0.25, 9.0]) if draw.maybe("eps") else None, not draw.maybe("gain")
    gain = [1.0 if is_plain else draw.one_of([2.0, -1.0, 0.5, 3.0, 0.0]) for _ in range(dim)]
    bias = [0.0 if is_plain else draw.one_of([1.0, 4.0, -2.0, 0.0]) for _ in range(dim)]

    def row() -> tuple[list[float], list[float]]:
        standard = draw.shuffled(draw.one_of(STANDARD[dim]))
        centre, spread = draw.integer(0, 6) - 2.0, draw.one_of([2.0, 5.0, 1.5])
        scale = spread / math.hypot(spread, (eps or 1e-5) ** 0.5)
        result = [scale * z * g + b for z, g, b in zip(standard, gain, bias, strict=True)]
        return [centre + spread * z for z in standard], result

    if math.prod(batch) * dim > 36:
        return None
    x, expected = stack_rows(batch, row, dtype)
    given, options = (x, tensor(gain, dtype=dtype), tensor(bias, dtype=dtype)), {"eps": eps} if eps else {}
    atol = 1e-10 if dtype == torch.float64 else 1e-4
    return lambda probe, hint: probe(*given, **options).gives(expected, hint, rtol=0, atol=atol)


@checks("feed_forward")
def through_gelu(probe: Probe) -> None:
    trial = probe(tensor([1.0, -2.0]), torch.eye(2), torch.zeros(2), torch.eye(2), torch.zeros(2))
    trial.gives(tensor([GELU[1], GELU[-2]]), atol=1e-3)


@checks("feed_forward")
def both_layers(probe: Probe) -> None:
    up, down = tensor([[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]]), tensor([[1.0, 0.0, 0.0], [0.0, 1.0, -1.0]])
    trial = probe(tensor([10.0, 20.0]), up, tensor([1.0, 2.0, 3.0]), down, tensor([-100.0, 100.0]))
    trial.gives(tensor([-89.0, 109.0]))


@checks("feed_forward")
def gpt2s_gelu(probe: Probe) -> None:
    trial = probe(tensor([-2.0]), tensor([[1.0]]), tensor([0.0]), tensor([[100.0]]), tensor([0.0]))
    trial.gives(tensor([100 * GELU[-2]]))


@cases("feed_forward", 56)
def from_hidden_units(draw: Draw) -> Case | None:
    """Draw the inputs of the GELU. Each position has its own axis, so weights can be built for them."""
    batch, width, dtype = draw.batch(), draw.integer(1, 3), draw.dtype()
    dim, has_biases = math.prod(batch) + draw.integer(0, 2), draw.maybe("biases")
    if dim > 4:
        return None
    bias_in, bias_out = (draw.tensor((size,), dtype) * has_biases + 0 for size in (width, dim))
    hidden = [[draw.one_of(list(GELU)[::-1]) for _ in range(width)] for _ in range(dim)]
    columns = draw.tensor((width, dim), dtype)
    results = [sum((GELU[z] * c for z, c in zip(row, columns, strict=True)), bias_out) for row in hidden]
    inputs_and_results = torch.eye(dim).to(dtype), torch.stack(results)
    x, expected = (rows[: math.prod(batch)].reshape(*batch, dim) for rows in inputs_and_results)
    given = 2 * x, ((tensor(hidden, dtype=dtype) - bias_in) / 2).T.contiguous(), bias_in
    atol = 5e-3 if not draw.maybe("exact") else 1e-7 if dtype == torch.float64 else 2e-5
    rest = columns.T.contiguous(), bias_out
    return lambda probe, hint: probe(*given, *rest).gives(expected, hint, rtol=0, atol=atol)


def sublayers(*formulas: str) -> list[Typed]:
    return [Typed(f"lambda x: {formula}") for formula in formulas]


@checks("transformer_block")
def residuals(probe: Probe) -> None:
    trial = probe(tensor([[1.0, 2.0]]), *sublayers("x", "0 * x + 10", "x", "0 * x + 100"))
    trial.gives(tensor([[111.0, 112.0]]))


@checks("transformer_block")
def one_after_the_other(probe: Probe) -> None:
    probe(tensor([[1.0, 2.0]]), *sublayers("x", "x + 1", "x", "10 * x")).gives(tensor([[33.0, 55.0]]))


@checks("transformer_block")
def norms_first(probe: Probe) -> None:
    probe(tensor([[1.0, 2.0]]), *sublayers("2 * x", "x + 1", "x - 5", "10 * x")).gives(tensor([[-6.0, 27.0]]))


@checks("transformer_block")
def whole_texts(probe: Probe) -> None:
    trial = probe(tensor([[[1.0], [2.0]], [[10.0], [20.0]]]), *sublayers("x", "x.cumsum(-2)", "x", "0 * x"))
    trial.gives(tensor([[[2.0], [5.0]], [[20.0], [50.0]]]))


@cases("transformer_block", 40)
def from_straight_lines(draw: Draw) -> Case | None:
    """Use sublayers that only scale and shift, so that the whole block is an affine function."""
    shape, dtype = (*draw.batch(), draw.integer(1, 2), draw.integer(1, 2)), draw.dtype()
    a, c = (draw.integer(2, 4), draw.integer(5, 7)) if draw.maybe("norms") else (1, 1)
    b, d, slope = draw.integer(1, 3), draw.integer(4, 6), draw.one_of([2, -3])
    formulas = sublayers(f"{a} * x", f"{slope} * x + {b}", f"{c} * x", f"{d} - x / 2")
    x = draw.tensor(shape, dtype) + 0.1
    expected = (1 + slope * a) * (1 - c / 2) * x + (1 - c / 2) * b + d
    if x.numel() > 24:
        return None
    return lambda probe, hint: probe(x, *formulas).gives(expected, hint, rtol=0, atol=ATOL[dtype])
