"""Assignment 08: `transformer_block`."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong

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


@is_wrong("no-residuals")
def no_residuals(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return feed(norm_2(attend(norm_1(x))))


@is_wrong("one-residual")
def first_residual_only(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return feed(norm_2(x + attend(norm_1(x))))


@is_wrong("one-residual", "overwrites")
def second_residual_only(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := attend(norm_1(x))) + feed(norm_2(y))


@is_wrong("old-residual", "wrong-variable")
def old_residual(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return x + feed(norm_2(x + attend(norm_1(x))))


@is_wrong("side-by-side")
def side_by_side(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return x + attend(norm_1(x)) + feed(norm_2(x))


@is_wrong("norm-after")
def norm_after(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return norm_2((y := norm_1(x + attend(x))) + feed(y))


@is_wrong("normed-residual")
def normed_residual(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    y = norm_2(norm_1(x) + attend(norm_1(x)))
    return y + feed(y)


@is_wrong("norms-result")
def norms_result(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := x + norm_1(attend(x))) + norm_2(feed(y))


@is_wrong("one-norm", "wrong-variable")
def one_norm(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := x + attend(norm_1(x))) + feed(norm_1(y))


@is_wrong("no-norms")
def no_norms(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := x + attend(x)) + feed(y)


@is_wrong("feed-first", "line-order")
def feed_first(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    return (y := x + feed(norm_2(x))) + attend(norm_1(y))


@is_wrong("changes-tensor")
def in_place(x: Tensor, norm_1: Layer, attend: Layer, norm_2: Layer, feed: Layer) -> Tensor:
    x += attend(norm_1(x))
    return x + feed(norm_2(x))
