"""Assignment 08: `feed_forward`."""

from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import linear

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, variants

is_wrong, is_valid = partial(wrong, "feed_forward"), valid("feed_forward")
gelu = partial(torch.nn.functional.gelu, approximate="tanh")


@is_valid
def by_the_formula(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    z = linear(x, w_in, b_in)
    return linear(z / 2 * (1 + torch.tanh((2 / torch.pi) ** 0.5 * (z + 0.044715 * z**3))), w_out, b_out)


@is_valid
def by_the_module(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return torch.nn.GELU("tanh")(x @ w_in.t() + b_in) @ w_out.t() + b_out


@is_wrong("activation")
def relu(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(linear(x, w_in, b_in).relu(), w_out, b_out)


@is_wrong("exact-gelu")
def exact_gelu(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(torch.nn.functional.gelu(linear(x, w_in, b_in)), w_out, b_out)


@is_wrong("no-activation")
def no_activation(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(linear(x, w_in, b_in), w_out, b_out)


@is_wrong("activation-place")
def only_last(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return gelu(linear(linear(x, w_in, b_in), w_out, b_out))


@is_wrong("activation-place", "needless-call")
def last_too(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return gelu(linear(gelu(linear(x, w_in, b_in)), w_out, b_out))


@is_wrong("activation-place")
def activation_first(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(linear(gelu(x), w_in, b_in), w_out, b_out)


@is_wrong("columns", "transpose")
def columns(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return gelu(x @ w_in + b_in) @ w_out + b_out


@is_wrong("bias")
def no_first_bias(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(gelu(linear(x, w_in)), w_out, b_out)


@is_wrong("bias")
def no_second_bias(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(gelu(linear(x, w_in, b_in)), w_out)


@is_wrong("bias", "precedence")
def bias_after_gelu(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return linear(gelu(linear(x, w_in)) + b_in, w_out, b_out)


@is_wrong("residual")
def residual(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return x + linear(gelu(linear(x, w_in, b_in)), w_out, b_out)


@is_wrong("no-batch", "swapped", "transpose")
def weights_on_the_left(x: Tensor, w_in: Tensor, b_in: Tensor, w_out: Tensor, b_out: Tensor) -> Tensor:
    return w_out @ gelu(w_in @ x + b_in) + b_out


def template(
    x: Tensor,
    w_in: Tensor,
    b_in: Tensor,
    w_out: Tensor,
    b_out: Tensor,
    *,
    first: Step = linear,
    activation: Step = gelu,
    second: Step = linear,
    pick: Step = lambda *parameters: parameters,
) -> Tensor:
    w_in, b_in, w_out, b_out = pick(w_in, b_in, w_out, b_out)
    return second(activation(first(x, w_in, b_in)), w_out, b_out)


def by_hand(z: Tensor, half: float = 0.5, root: float = 0.5, cubic: float = 0.044715) -> Tensor:
    return half * z * (1 + torch.tanh((2 / torch.pi) ** root * (z + cubic * z**3)))


variant = variants("feed_forward", template)
variant("tanh", "activation", activation=torch.tanh)
variant("sigmoid", "activation", activation=torch.sigmoid)
variant("silu", "activation", activation=torch.nn.functional.silu)
variant("softmax", "activation", activation=lambda z: z.softmax(-1))
variant("quick_gelu", "activation", activation=lambda z: z * (1.702 * z).sigmoid())
variant("gelu_twice", "activation-place", activation=lambda z: gelu(gelu(z)))
variant("tanh_of_gelu", "activation", activation=lambda z: torch.nn.functional.gelu(z).tanh())
variant("times_gelu", "activation", activation=lambda z: z * gelu(z))
variant("no_half", "activation", activation=partial(by_hand, half=1))
variant("no_root", "activation", activation=partial(by_hand, root=1))
variant("no_cubic_term", "activation", activation=partial(by_hand, cubic=0))
variant("mistyped_constant", "activation", activation=partial(by_hand, cubic=0.44715))
variant("first_not_transposed", "columns", "transpose", first=lambda x, w, b: x @ w + b)
variant("second_not_transposed", "columns", "transpose", second=lambda x, w, b: x @ w + b)
variant("first_bias_subtracted", "bias", "sign", first=lambda x, w, b: linear(x, w, -b))
variant("second_bias_subtracted", "bias", "sign", second=lambda x, w, b: linear(x, w, -b))
variant("bias_before_the_product", "bias", first=lambda x, w, b: linear(x + b, w))
variant("no_biases", "bias", pick=lambda w_in, b_in, w_out, b_out: (w_in, None, w_out, None))
variant("swapped_biases", "bias", pick=lambda w_in, b_in, w_out, b_out: (w_in, b_out, w_out, b_in))
variant("first_bias_twice", "bias", pick=lambda w_in, b_in, w_out, b_out: (w_in, b_in, w_out, b_in))
variant("second_bias_twice", "bias", pick=lambda w_in, b_in, w_out, b_out: (w_in, b_out, w_out, b_out))
variant("tied_weights", "layers", pick=lambda w_in, b_in, w_out, b_out: (w_in, b_in, w_in.T, b_out))
variant("swapped_layers", "layers", pick=lambda w_in, b_in, w_out, b_out: (w_out, b_out, w_in, b_in))
variant("no_second_layer", "layers", second=lambda x, w, b: x)
variant("first_weight_on_the_left", "no-batch", "swapped", first=lambda x, w, b: w @ x + b)
variant("second_weight_on_the_left", "no-batch", "swapped", second=lambda x, w, b: w @ x + b)
variant("leaky_relu", "activation", activation=torch.nn.functional.leaky_relu)
variant("second_bias_before_the_product", "bias", "precedence", second=lambda x, w, b: linear(x + b, w))
