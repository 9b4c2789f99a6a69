"""Assignment 08: `transformer_block`."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, variants

is_wrong, is_valid = partial(wrong, "transformer_block"), valid("transformer_block")
Layer = Callable[[Tensor], Tensor]


@is_valid
def in_a_loop(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    for norm, layer in [(norm_1, attend), (norm_2, feed)]:
        x = torch.add(layer(norm(x)), x)
    return x


@is_valid
def on_a_copy(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    result = x.clone()
    result += attend(norm_1(x))
    return result + feed(norm_2(result))


@is_wrong("residual")
def no_residuals(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return feed(norm_2(attend(norm_1(x))))


@is_wrong("residual")
def first_residual_only(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return feed(norm_2(x + attend(norm_1(x))))


@is_wrong("residual", "overwrites")
def second_residual_only(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := attend(norm_1(x))) + feed(norm_2(y))


@is_wrong("old-residual", "wrong-variable")
def old_residual(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return x + feed(norm_2(x + attend(norm_1(x))))


@is_wrong("side-by-side")
def side_by_side(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return x + attend(norm_1(x)) + feed(norm_2(x))


@is_wrong("which-norm", "wrong-variable")
def one_norm(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := x + attend(norm_1(x))) + feed(norm_1(y))


@is_wrong("layers", "line-order")
def feed_first(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := x + feed(norm_2(x))) + attend(norm_1(y))


@is_wrong("changes-tensor")
def in_place(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    x += attend(norm_1(x))
    return x + feed(norm_2(x))


def step(x: Tensor, norm: Layer, layer: Layer) -> Tensor:
    return x + layer(norm(x))


def template(
    x: Tensor,
    *sublayers: Layer,
    first: Step = step,
    second: Step = step,
    order: tuple[int, ...] = (0, 1, 2, 3),
) -> Tensor:
    norm_1, attend, norm_2, feed = (sublayers[i] for i in order)
    return second(first(x, norm_1, attend), norm_2, feed)


variant = variants("transformer_block", template)
variant("second_norm_twice", "which-norm", order=(2, 1, 2, 3))
variant("swapped_norms", "which-norm", order=(2, 1, 0, 3))
variant("attends_twice", "layers", order=(0, 1, 2, 1))
variant("feeds_twice", "layers", order=(0, 3, 2, 3))
variant("swapped_layers", "layers", order=(0, 3, 2, 1))
variant("no_second_step", "layers", second=lambda x, norm, layer: x)
variant("no_first_step", "layers", first=lambda x, norm, layer: x)

# Each of these wrong steps is made in the first place, in the second, and in both.
WRONG_STEPS: list[tuple[str, str, Step]] = [
    ("subtracts", "residual", lambda x, norm, layer: x - layer(norm(x))),
    ("multiplies", "residual", lambda x, norm, layer: x * layer(norm(x))),
    ("averages", "residual", lambda x, norm, layer: (x + layer(norm(x))) / 2),
    ("adds_x_twice", "residual", lambda x, norm, layer: 2 * x + layer(norm(x))),
    ("adds_inside", "residual", lambda x, norm, layer: layer(x + norm(x))),
    ("doubles_the_output", "residual", lambda x, norm, layer: 2 * layer(norm(x))),
    ("adds_to_the_norm", "normed-residual", lambda x, norm, layer: norm(x) + layer(norm(x))),
    ("skips_the_layer", "layers", lambda x, norm, layer: x + norm(x)),
    ("normalizes_twice", "norm-place", lambda x, norm, layer: norm(x + layer(norm(x)))),
    ("skips_the_norm", "which-norm", lambda x, norm, layer: x + layer(x)),
    ("normalizes_the_sum", "norm-place", lambda x, norm, layer: norm(x + layer(x))),
    ("normalizes_the_output", "norm-place", lambda x, norm, layer: x + norm(layer(x))),
    ("normalizes_the_residual", "norm-place", lambda x, norm, layer: norm(x) + layer(x)),
]
for name, cause, wrong_step in WRONG_STEPS:
    variant(f"first_{name}", cause, first=wrong_step)
    variant(f"second_{name}", cause, second=wrong_step)
    variant(f"each_{name}", cause, first=wrong_step, second=wrong_step)


@is_wrong("side-by-side", "wrong-variable")
def restarts_from_x(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return x + feed(norm_2(attend(norm_1(x))))


@is_wrong("side-by-side", "wrong-variable")
def feeds_the_attention(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return x + (y := attend(norm_1(x))) + feed(norm_2(y))


@is_wrong("old-residual", "wrong-variable")
def adds_to_the_attention(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := attend(norm_1(x))) + feed(norm_2(x + y))
