"""Assignment 08: `feed_forward`."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import linear

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "feed_forward"), valid("feed_forward")
gelu = partial(torch.nn.functional.gelu, approximate="tanh")


@is_valid
def by_the_formula(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    z = linear(x, w_in, b_in)
    return linear(z / 2 * (1 + torch.tanh((2 / torch.pi) ** 0.5 * (z + 0.044715 * z**3))), w_out, b_out)


@is_valid
def by_the_module(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return torch.nn.GELU("tanh")(x @ w_in.t() + b_in) @ w_out.t() + b_out


@is_wrong("relu")
def relu(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(linear(x, w_in, b_in).relu(), w_out, b_out)


@is_wrong("exact-gelu")
def exact_gelu(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(torch.nn.functional.gelu(linear(x, w_in, b_in)), w_out, b_out)


@is_wrong("no-activation")
def no_activation(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(linear(x, w_in, b_in), w_out, b_out)


@is_wrong("activation-last")
def only_last(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return gelu(linear(linear(x, w_in, b_in), w_out, b_out))


@is_wrong("activation-last", "needless-call")
def last_too(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return gelu(linear(gelu(linear(x, w_in, b_in)), w_out, b_out))


@is_wrong("activation-first")
def activation_first(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(linear(gelu(x), w_in, b_in), w_out, b_out)


@is_wrong("columns", "transpose")
def columns(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return gelu(x @ w_in + b_in) @ w_out + b_out


@is_wrong("no-bias")
def no_first_bias(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(gelu(linear(x, w_in)), w_out, b_out)


@is_wrong("no-bias")
def no_second_bias(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(gelu(linear(x, w_in, b_in)), w_out)


@is_wrong("bias-after-gelu", "precedence")
def bias_after_gelu(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(gelu(linear(x, w_in)) + b_in, w_out, b_out)


@is_wrong("residual")
def residual(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return x + linear(gelu(linear(x, w_in, b_in)), w_out, b_out)
