"""Assignment 08: `layer_norm`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, variants

is_wrong, is_valid = partial(wrong, "layer_norm"), valid("layer_norm")


def centred(x: Tensor) -> Tensor:
    return x - x.mean(-1, keepdim=True)


def variance(x: Tensor, correction: int = 0) -> Tensor:
    return x.var(-1, correction=correction, keepdim=True)


@is_valid
def by_rsqrt(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return torch.addcmul(bias, centred(x) * (variance(x) + eps).rsqrt(), gain)


@is_valid
def by_the_length(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    square = centred(x).norm(dim=-1, keepdim=True) ** 2 / x.shape[-1]
    return gain * centred(x) / (square + eps) ** 0.5 + bias


@is_wrong("sample-variance")
def sample_variance(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x, 1) + eps).sqrt() * gain + bias


@is_wrong("sample-variance", TWO_MISTAKES)
def std_plus_eps(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (x.std(-1, keepdim=True) + eps) * gain + bias


@is_wrong("no-root")
def no_root(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + eps) * gain + bias


@is_wrong("not-centred", TWO_MISTAKES)
def root_mean_square(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return x / (x.square().mean(-1, keepdim=True) + eps).sqrt() * gain + bias


@is_wrong("variance")
def uncentred_variance(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (x.square().mean(-1, keepdim=True) + eps).sqrt() * gain + bias


@is_wrong("formula")
def not_scaled(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) * gain + bias


@is_wrong("eps-place", "precedence")
def eps_outside(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x).sqrt() + eps) * gain + bias


@is_wrong("eps-value")
def no_eps(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / variance(x).sqrt() * gain + bias


@is_wrong("eps-value", "hard-coded", "not-passed-on")
def fixed_eps(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + 1e-5).sqrt() * gain + bias


@is_wrong("affine")
def no_gain(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + eps).sqrt() + bias


@is_wrong("affine")
def no_bias(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + eps).sqrt() * gain


@is_wrong("affine", "precedence")
def bias_first(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return (centred(x) / (variance(x) + eps).sqrt() + bias) * gain


@is_wrong("whole-batch", "missing-axis")
def whole_batch(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return (x - x.mean()) / (x.var(correction=0) + eps).sqrt() * gain + bias


@is_wrong("missing-keepdim")
def no_keepdim(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return (x - x.mean(-1)) / (variance(x) + eps).sqrt() * gain + bias


@is_wrong("changes-tensor")
def in_place(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    x -= x.mean(-1, keepdim=True)
    return x / (variance(x) + eps).sqrt() * gain + bias


@is_wrong("ruled-out")
def built_in(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return torch.nn.functional.layer_norm(x, x.shape[-1:], gain, bias, eps)


@is_wrong("two-roots", "wrong-function", "needless-call")
def root_of_the_deviation(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (x.std(-1, correction=0, keepdim=True) + eps).sqrt() * gain + bias


@is_wrong("whole-batch", "wrong-axis", "wrong-size", "indexes-wrong-axis")
def first_dimension(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return (x - x.mean(0, keepdim=True)) / (x.var(0, correction=0, keepdim=True) + eps).sqrt() * gain + bias


@is_wrong("eps-value")
def another_default(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-6) -> Tensor:
    return by_rsqrt(x, gain, bias, eps)


def template(
    x: Tensor,
    gain: Tensor,
    bias: Tensor,
    eps: float = 1e-5,
    *,
    mean: Step = lambda x: x.mean(-1, keepdim=True),
    spread: Step = variance,
    root: Step = lambda variance, eps: (variance + eps).sqrt(),
    formula: Step = lambda x, mean, root, gain, bias: (x - mean) / root * gain + bias,
) -> Tensor:
    return formula(x, mean(x), root(spread(x), eps), gain, bias)


def sample(x: Tensor) -> Tensor:
    return variance(x, 1)


variant = variants("layer_norm", template)
variant("sum_for_mean", "mean", mean=lambda x: x.sum(-1, keepdim=True))
variant("adds_the_mean", "mean", mean=lambda x: -x.mean(-1, keepdim=True))
variant("median", "mean", mean=lambda x: x.median(-1, keepdim=True).values)
variant("no_mean", "not-centred", mean=lambda x: 0)
variant("mean_of_the_batch", "whole-batch", "missing-axis", mean=torch.mean)
variant("variance_of_the_batch", "whole-batch", "missing-axis", spread=lambda x: x.var(correction=0))
variant("mean_square_of_the_batch", "whole-batch", "missing-axis", spread=lambda x: (centred(x) ** 2).mean())
variant("sum_of_squares", "variance", spread=lambda x: (centred(x) ** 2).sum(-1, keepdim=True))
variant("absolute_deviation", "variance", spread=lambda x: centred(x).abs().mean(-1, keepdim=True))
variant("squares_the_mean", "variance", spread=lambda x: centred(x).mean(-1, keepdim=True) ** 2)
variant("squares_each", "variance", spread=lambda x: centred(x) ** 2)
variant("squares_only_the_mean", "variance", spread=lambda x: (x - x.mean(-1, True) ** 2).mean(-1, True))
variant("variance_squared", "no-root", spread=lambda x: variance(x) ** 2)
variant("over_the_first_size", "whole-batch", spread=lambda x: variance(x) * x.shape[-1] / len(x))
variant("corrects_afterwards", "one-number", spread=lambda x: sample(x) * (1 - 1 / x.shape[-1]))
variant("root_of_the_sample_deviation", "two-roots", TWO_MISTAKES, spread=lambda x: sample(x).sqrt())
variant("sample_variance_no_root", "no-root", TWO_MISTAKES, spread=sample, root=torch.add)
variant(
    "sample_variance_no_eps", "sample-variance", TWO_MISTAKES, spread=sample, root=lambda v, eps: v.sqrt()
)
variant("halves", "no-root", "precedence", root=lambda v, eps: (v + eps) / 2)
variant("squares", "no-root", root=lambda v, eps: (v + eps) ** 2)
variant("eps_subtracted", "eps-place", "sign", root=lambda v, eps: (v - eps).sqrt())
variant("eps_squared", "eps-place", root=lambda v, eps: (v + eps**2).sqrt())
variant("eps_as_a_floor", "eps-place", root=lambda v, eps: v.clamp(min=eps).sqrt())
variant("eps_only_for_0", "eps-place", root=lambda v, eps: v.where(v > 0, eps).sqrt())
variant("root_of_eps_alone", "no-root", "precedence", root=lambda v, eps: v + eps**0.5)
variant("mean_minus_x", "formula", formula=lambda x, mean, root, g, b: (mean - x) / root * g + b)
variant("no_brackets", "formula", formula=lambda x, mean, root, g, b: x - mean / root * g + b)
variant("no_brackets_then_gain", "formula", formula=lambda x, mean, root, g, b: (x - mean / root) * g + b)
variant("times_the_root", "formula", formula=lambda x, mean, root, g, b: (x - mean) * root * g + b)
variant("swapped", "affine", formula=lambda x, mean, root, g, b: (x - mean) / root * b + g)
variant("adds_gain", "affine", formula=lambda x, mean, root, g, b: (x - mean) / root + g + b)
variant("over_gain", "affine", formula=lambda x, mean, root, g, b: (x - mean) / (root * g) + b)
variant("both_below", "affine", formula=lambda x, mean, root, g, b: (x - mean) / (root * g + b))
variant("subtracts_bias", "affine", formula=lambda x, mean, root, g, b: (x - mean) / root * g - b)
variant("times_both", "affine", formula=lambda x, mean, root, g, b: (x - mean) / root * (g + b))
variant("only_normalizes", "affine", formula=lambda x, mean, root, g, b: (x - mean) / root)
variant("scales_x_itself", "formula", formula=lambda x, mean, root, g, b: x * g + b)
variant("variance_without_eps", "no-root", root=lambda v, eps: v)
variant("eps_times_variance", "eps-place", "wrong-operator", root=lambda v, eps: (v * eps).sqrt())


@is_wrong("affine")
def gain_and_bias_first(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return by_rsqrt(x * gain + bias, torch.ones_like(gain), torch.zeros_like(bias), eps)


@is_wrong("eps-place", "precedence")
def eps_after_dividing(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return (centred(x) / variance(x).sqrt() + eps) * gain + bias


@is_wrong("eps-place", "precedence")
def eps_times_gain(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / variance(x).sqrt() + eps * gain + bias


@is_wrong("last-dimension", "wrong-axis", "wrong-size", "indexes-wrong-axis")
def second_dimension(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return (x - x.mean(1, keepdim=True)) / (x.var(1, correction=0, keepdim=True) + eps).sqrt() * gain + bias
