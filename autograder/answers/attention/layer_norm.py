"""Assignment 08: `layer_norm`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong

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


@is_wrong("sample-variance")
def std_plus_eps(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (x.std(-1, keepdim=True) + eps) * gain + bias


@is_wrong("no-root")
def no_root(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + eps) * gain + bias


@is_wrong("not-centred")
def root_mean_square(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return x / (x.square().mean(-1, keepdim=True) + eps).sqrt() * gain + bias


@is_wrong("uncentred-variance")
def uncentred_variance(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (x.square().mean(-1, keepdim=True) + eps).sqrt() * gain + bias


@is_wrong("not-scaled")
def not_scaled(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) * gain + bias


@is_wrong("eps-outside", "precedence")
def eps_outside(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x).sqrt() + eps) * gain + bias


@is_wrong("no-eps")
def no_eps(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / variance(x).sqrt() * gain + bias


@is_wrong("fixed-eps", "hard-coded", "not-passed-on")
def fixed_eps(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + 1e-5).sqrt() * gain + bias


@is_wrong("no-gain")
def no_gain(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + eps).sqrt() + bias


@is_wrong("no-bias")
def no_bias(x: Tensor, gain: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    return centred(x) / (variance(x) + eps).sqrt() * gain


@is_wrong("bias-first", "precedence")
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
