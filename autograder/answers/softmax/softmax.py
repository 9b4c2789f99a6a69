"""Assignment 04: `softmax`."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np
import scipy.special
import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "softmax"), valid("softmax")


def one_hot(logits: Tensor, temperature: float, dim: int) -> Tensor:
    """Return the right result for a temperature that is not positive."""
    if temperature < 0:
        raise ValueError("negative temperature")
    return torch.zeros_like(logits).scatter(dim, logits.argmax(dim, keepdim=True), 1.0)


def shifted(x: Tensor, dim: int) -> Tensor:
    return x - x.amax(dim, keepdim=True)


def normalized(weights: Tensor, dim: int) -> Tensor:
    return weights / weights.sum(dim, keepdim=True)


def right(x: Tensor, temperature: float, dim: int) -> Tensor:
    if temperature <= 0:
        return one_hot(x, temperature, dim)
    return normalized(shifted(x / temperature, dim).exp(), dim)


def above_zero(formula: Callable[[Tensor, float, int], Tensor]) -> Callable[..., Tensor]:
    """Build a whole answer from a formula for T > 0. It is right for T <= 0."""

    @wraps(formula)
    def answer(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
        return formula(logits, temperature, dim) if temperature > 0 else one_hot(logits, temperature, dim)

    return answer


def at_zero(formula: Callable[[Tensor, int], Tensor]) -> Callable[..., Tensor]:
    """Build a whole answer from a formula for T = 0. It is right for T != 0."""

    @wraps(formula)
    def answer(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
        return formula(logits, dim) if temperature == 0 else right(logits, temperature, dim)

    return answer


@is_wrong("no-shift")
@above_zero
def no_shift(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized((x / t).exp(), dim)


@is_wrong("no-shift")
@above_zero
def float64_for_a_shift(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized((x.double() / t).exp(), dim).to(x.dtype)


@is_wrong("one-shift", "missing-axis")
@above_zero
def global_shift(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(((x - x.max()) / t).exp(), dim)


@is_wrong("no-shift")
@above_zero
def shift_by_the_mean(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(((x - x.nan_to_num(neginf=0).mean(dim, keepdim=True)) / t).exp(), dim)


@is_wrong("no-shift", "needless-call")
@above_zero
def shift_only_downwards(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(((x - x.amax(dim, keepdim=True).clamp(min=0)) / t).exp(), dim)


@is_wrong("one-shift", "fixed-axis")
@above_zero
def shift_along_the_last_dimension_too(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(shifted(x / t, -1).exp(), dim)


@is_wrong("shift-before-temperature")
@above_zero
def unscaled_shift(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized((x / t - x.amax(dim, keepdim=True)).exp(), dim)


@is_wrong("missing-axis")
def sums_everything(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    if temperature <= 0:
        return one_hot(logits, temperature, dim)
    weights = shifted(logits / temperature, dim).exp()
    return weights / weights.sum()


@is_wrong("missing-keepdim")
def no_keepdim(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    if temperature <= 0:
        return one_hot(logits, temperature, dim)
    weights = shifted(logits / temperature, dim).exp()
    return weights / weights.sum(dim)


@is_wrong("tensor.ignores-dim")
@above_zero
def ignores_dim(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, t, -1)


@is_wrong("no-exp", TWO_MISTAKES)
@above_zero
def no_exp(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(x / t, dim)


@is_wrong("wrong-formula")
@above_zero
def base_two(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(shifted(x / t, dim).exp2(), dim)


@is_wrong("temperature.multiplies")
@above_zero
def multiplies_by_t(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x * t, 1, dim)


@is_wrong("temperature.no-effect")
@above_zero
def t_after_exp(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(shifted(x, dim).exp() / t, dim)


@is_wrong("temperature.wrong-use")
@above_zero
def t_on_the_result(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, 1, dim) / t


@is_wrong("temperature.tiny")
@above_zero
def t_as_a_power(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(right(x, 1, dim) ** (1 / t), dim)


@is_wrong("temperature.no-effect")
@above_zero
def ignores_t(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, 1, dim)


@is_wrong("temperature.tiny")
@above_zero
def small_t_is_zero(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, t if t > 1e-6 else 0, dim)


@is_wrong("temperature.tiny")
@above_zero
def epsilon_in_t(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, t + 1e-8, dim)


@is_wrong("tensor.precision")
@above_zero
def epsilon_in_the_sum(x: Tensor, t: float, dim: int) -> Tensor:
    weights = shifted(x / t, dim).exp()
    return weights / (weights.sum(dim, keepdim=True) + 1e-12)


@is_wrong("clamps")
@above_zero
def clamps_logits(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized((x / t).clamp(-80, 80).exp(), dim)


@is_wrong("clamps", "needless-call")
@above_zero
def clamps_after_the_shift(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(shifted(x / t, dim).clamp(min=-100).exp(), dim)


@is_wrong("clamps", "needless-call")
@above_zero
def large_number_for_infinity(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.clamp(min=-1e9), t, dim)


@is_wrong("tensor.precision")
@above_zero
def through_float32(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.float(), t, dim).to(x.dtype)


@is_wrong("changes-tensor")
@above_zero
def divides_in_place(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.div_(t), 1, dim)


@is_wrong("tensor.one-row-only")
@above_zero
def one_row_only(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.flatten(), t, -1).reshape(x.shape)


@is_wrong("tensor.fixed-rank")
@above_zero
def two_dimensions_at_most(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, t, dim if x.dim() <= 2 else 1)


@is_wrong("symptom.lost-dimension")
@above_zero
def squeezes(x: Tensor, t: float, dim: int) -> Tensor:
    result = right(x, t, dim)
    return result[0] if x.dim() > 1 and len(x) == 1 else result


@is_wrong("ruled-out")
@above_zero
def built_in(x: Tensor, t: float, dim: int) -> Tensor:
    return torch.softmax(x / t, dim)


@is_wrong("ruled-out")
@above_zero
def built_in_method(x: Tensor, t: float, dim: int) -> Tensor:
    return (x / t).softmax(dim)


@is_wrong("ruled-out")
@above_zero
def built_in_module(x: Tensor, t: float, dim: int) -> Tensor:
    return torch.nn.Softmax(dim)(x / t)


@is_wrong("ruled-out")
@above_zero
def built_in_log(x: Tensor, t: float, dim: int) -> Tensor:
    return torch.special.log_softmax(x / t, dim).exp()


@is_wrong("ruled-out")
@above_zero
def built_in_softmin(x: Tensor, t: float, dim: int) -> Tensor:
    return torch.nn.functional.softmin(-x / t, dim)


@is_wrong("ruled-out")
@above_zero
def built_in_operator(x: Tensor, t: float, dim: int) -> Tensor:
    return torch.ops.aten._softmax(x / t, dim, False)


@is_wrong("ruled-out")
@above_zero
def built_in_from_scipy(x: Tensor, t: float, dim: int) -> Tensor:
    return torch.from_numpy(scipy.special.softmax((x / t).numpy(), dim))


@is_wrong("temperature.zero")
@at_zero
def nan_at_zero(x: Tensor, dim: int) -> Tensor:
    return normalized(shifted(x / 0, dim).exp(), dim)


@is_wrong("ties")
@at_zero
def splits_ties(x: Tensor, dim: int) -> Tensor:
    return normalized((shifted(x, dim) == 0).to(x.dtype), dim)


@is_wrong("ties")
@at_zero
def marks_every_maximum(x: Tensor, dim: int) -> Tensor:
    return (shifted(x, dim) == 0).to(x.dtype)


@is_wrong("ties")
@at_zero
def last_maximum(x: Tensor, dim: int) -> Tensor:
    return one_hot(x.flip(dim), 0, dim).flip(dim)


@is_wrong("ties")
@at_zero
def tiny_t_for_zero(x: Tensor, dim: int) -> Tensor:
    return right(x, 1e-10, dim)


@is_wrong("dtype")
@at_zero
def integers_at_zero(x: Tensor, dim: int) -> Tensor:
    return one_hot(x, 0, dim).long()


@is_wrong("dtype")
@at_zero
def float32_at_zero(x: Tensor, dim: int) -> Tensor:
    return one_hot(x, 0, dim).float()


@is_wrong("batch-at-zero")
@at_zero
def ignores_dim_at_zero(x: Tensor, dim: int) -> Tensor:
    return one_hot(x, 0, -1)


@is_wrong("batch-at-zero")
@at_zero
def one_hot_in_the_wrong_place(x: Tensor, dim: int) -> Tensor:
    return torch.nn.functional.one_hot(x.argmax(dim), x.shape[dim]).to(x.dtype)


@is_wrong("batch-at-zero")
@at_zero
def one_maximum_for_the_batch(x: Tensor, dim: int) -> Tensor:
    return one_hot(x.flatten(), 0, 0).reshape(x.shape)


@is_wrong("changes-tensor")
@at_zero
def overwrites_logits_at_zero(x: Tensor, dim: int) -> Tensor:
    return x.copy_(one_hot(x, 0, dim))


@is_wrong("negative")
def accepts_negative_t(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    return right(logits / temperature, 1, dim) if temperature else one_hot(logits, 0, dim)


@is_wrong("negative")
def negative_t_is_zero(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    return right(logits, max(temperature, 0), dim)


@is_wrong("other-error", "assert-for-raise")
def asserts_on_negative_t(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    assert temperature >= 0
    return right(logits, temperature, dim)


@is_wrong("temperature.zero", "needless-condition")
def refuses_zero(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    return right(logits, temperature or -1, dim)


@is_valid
@above_zero
def by_logsumexp(x: Tensor, t: float, dim: int) -> Tensor:
    return (x / t - (x / t).logsumexp(dim, keepdim=True)).exp()


@is_valid
@above_zero
def in_float64(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.double(), t, dim).to(x.dtype)


@is_valid
@above_zero
def in_numpy(x: Tensor, t: float, dim: int) -> Tensor:
    scaled = x.numpy() / t
    weights = np.exp(scaled - scaled.max(dim, keepdims=True))
    return torch.from_numpy(weights / weights.sum(dim, keepdims=True))


@is_valid
@above_zero
def row_by_row(x: Tensor, t: float, dim: int) -> Tensor:
    moved = x.movedim(dim, -1)
    rows = [right(row, t, 0) for row in moved.reshape(-1, x.shape[dim])]
    return torch.stack(rows).reshape(moved.shape).movedim(-1, dim)


@is_valid
@above_zero
def in_place_on_a_copy(x: Tensor, t: float, dim: int) -> Tensor:
    weights = shifted(x.clone().div_(t), dim).exp_()
    return weights.div_(weights.sum(dim, keepdim=True))


@is_valid
@above_zero
def by_a_helper_named_softmax(x: Tensor, t: float, dim: int) -> Tensor:
    def softmax(scaled: Tensor) -> Tensor:
        return right(scaled, 1, dim)

    return softmax(x * (1 / t))


@is_valid
@at_zero
def by_one_hot(x: Tensor, dim: int) -> Tensor:
    return torch.nn.functional.one_hot(x.argmax(dim), x.shape[dim]).movedim(-1, dim).to(x.dtype)


@is_valid
@at_zero
def by_counting_maxima(x: Tensor, dim: int) -> Tensor:
    best = shifted(x, dim) == 0
    return (best & (best.cumsum(dim) == 1)).to(x.dtype)


@is_wrong("not-normalized")
@above_zero
def exponentials(x: Tensor, t: float, dim: int) -> Tensor:
    return shifted(x / t, dim).exp()


@is_wrong("sum-of-logits")
@above_zero
def sums_the_logits(x: Tensor, t: float, dim: int) -> Tensor:
    return shifted(x / t, dim).exp() / shifted(x / t, dim).sum(dim, keepdim=True)


@is_wrong("logarithms")
@above_zero
def log_probabilities(x: Tensor, t: float, dim: int) -> Tensor:
    return x / t - (x / t).logsumexp(dim, keepdim=True)


@is_wrong("temperature-in-numerator")
@above_zero
def t_in_the_numerator(x: Tensor, t: float, dim: int) -> Tensor:
    return shifted(x / t, dim).exp() / shifted(x, dim).exp().sum(dim, keepdim=True)


@is_wrong("index-at-zero")
@at_zero
def index_at_zero(x: Tensor, dim: int) -> Tensor:
    return x.argmax(dim)


@is_wrong("batch-at-zero")
@at_zero
def indexes_rows_at_zero(x: Tensor, dim: int) -> Tensor:
    result = torch.zeros_like(x)
    result[x.argmax(dim)] = 1
    return result


@is_wrong("batch-at-zero")
@at_zero
def indexes_columns_at_zero(x: Tensor, dim: int) -> Tensor:
    result = torch.zeros_like(x)
    result[..., x.argmax(dim)] = 1
    return result


@is_wrong("negative")
def returns_the_error(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Tensor:
    return right(logits, temperature, dim) if temperature >= 0 else ValueError()  # type: ignore[return-value]


@is_wrong("tensor.one-row-only")
@above_zero
def no_t_in_batches(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, t if x.dim() == 1 else 1, dim)


@is_wrong("tensor.one-row-only")
@above_zero
def infinity_flattens_the_batch(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.flatten(), t, 0).reshape(x.shape) if x.isinf().any() else right(x, t, dim)


@is_wrong("no-shift", "wrong-function")
@above_zero
def shift_by_the_minimum(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(((x - x.amin(dim, keepdim=True)) / t).exp(), dim)


@is_wrong("no-shift", "needless-call")
@above_zero
def shift_by_the_largest_size(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(((x - x.abs().amax(dim, keepdim=True)) / t).exp(), dim)


@is_wrong("no-shift", "sign")
@above_zero
def adds_the_maximum(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(((x + x.amax(dim, keepdim=True)) / t).exp(), dim)


@is_wrong("wrong-formula")
@above_zero
def shift_after_exp(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(shifted((x / t).exp(), dim), dim)


@is_wrong("half-shifted")
@above_zero
def shift_in_the_numerator(x: Tensor, t: float, dim: int) -> Tensor:
    return shifted(x / t, dim).exp() / (x / t).exp().sum(dim, keepdim=True)


@is_wrong("half-shifted")
@above_zero
def shift_in_the_denominator(x: Tensor, t: float, dim: int) -> Tensor:
    return (x / t).exp() / shifted(x / t, dim).exp().sum(dim, keepdim=True)


@is_wrong("temperature-in-numerator")
@above_zero
def t_in_the_denominator(x: Tensor, t: float, dim: int) -> Tensor:
    return shifted(x, dim).exp() / shifted(x / t, dim).exp().sum(dim, keepdim=True)


@is_wrong("wrong-sum", "wrong-function")
@above_zero
def divides_by_the_mean(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x, t, dim) * x.shape[dim]


@is_wrong("sum-of-logits")
@above_zero
def exp_of_the_sum(x: Tensor, t: float, dim: int) -> Tensor:
    return shifted(x / t, dim).exp() / shifted(x / t, dim).sum(dim, keepdim=True).exp()


@is_wrong("sum-of-logits", TWO_MISTAKES)
@above_zero
def sums_the_unshifted_logits(x: Tensor, t: float, dim: int) -> Tensor:
    return (x / t).exp() / (x / t).sum(dim, keepdim=True)


@is_wrong("wrong-formula", "wrong-operator")
@above_zero
def divides_by_the_maximum(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x / x.amax(dim, keepdim=True), t, dim)


@is_wrong("no-exp")
@above_zero
def shifted_without_exp(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized(shifted(x / t, dim), dim)


@is_wrong("wrong-formula", "sign", "slip.swapped")
@above_zero
def negated(x: Tensor, t: float, dim: int) -> Tensor:
    return right(-x, t, dim)


@is_wrong("wrong-formula")
@above_zero
def sigmoid(x: Tensor, t: float, dim: int) -> Tensor:
    return (x / t).sigmoid()


@is_wrong("wrong-formula", "needless-call")
@above_zero
def exp_twice(x: Tensor, t: float, dim: int) -> Tensor:
    return right(shifted(x / t, dim).exp(), 1, dim)


@is_wrong("temperature.no-effect", "precedence")
@above_zero
def divides_the_maximum_only(x: Tensor, t: float, dim: int) -> Tensor:
    return normalized((x - x.amax(dim, keepdim=True) / t).exp(), dim)


@is_wrong("temperature.wrong-use")
@above_zero
def divides_by_t_twice(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x / t, t, dim)


@is_wrong("clamps", "needless-call")
@above_zero
def infinity_as_zero(x: Tensor, t: float, dim: int) -> Tensor:
    return right(x.nan_to_num(neginf=0), t, dim)


@is_wrong("tensor.precision")
@above_zero
def epsilon_of_8_digits(x: Tensor, t: float, dim: int) -> Tensor:
    weights = shifted(x / t, dim).exp()
    return weights / (weights.sum(dim, keepdim=True) + 1e-8)


@is_wrong("ties")
@at_zero
def equal_logits_share_at_zero(x: Tensor, dim: int) -> Tensor:
    is_flat = (shifted(x, dim) == 0).all(dim, keepdim=True)
    return one_hot(x, 0, dim).masked_fill(is_flat, 1 / x.shape[dim])


@is_wrong("not-one-hot")
@at_zero
def best_starts_from_zero(x: Tensor, dim: int) -> Tensor:
    return one_hot(x.clamp(min=0), 0, dim)


@is_wrong("zero-as-one")
@at_zero
def zero_means_one(x: Tensor, dim: int) -> Tensor:
    return right(x, 1, dim)


@is_wrong("not-one-hot")
@at_zero
def zeros_at_zero(x: Tensor, dim: int) -> Tensor:
    return torch.zeros_like(x)


@is_wrong("not-one-hot")
@at_zero
def logits_at_zero(x: Tensor, dim: int) -> Tensor:
    return x.clone()


@is_wrong("not-one-hot", "wrong-function")
@at_zero
def minimum_at_zero(x: Tensor, dim: int) -> Tensor:
    return one_hot(-x, 0, dim)


@is_wrong("not-one-hot")
@at_zero
def first_place_at_zero(x: Tensor, dim: int) -> Tensor:
    return one_hot(torch.zeros_like(x), 0, dim)


@is_wrong("not-one-hot")
@at_zero
def largest_logit_at_zero(x: Tensor, dim: int) -> Tensor:
    return torch.zeros_like(x).scatter(dim, x.argmax(dim, keepdim=True), x.amax(dim, keepdim=True))


@is_wrong("not-one-hot")
@at_zero
def other_logits_stay_at_zero(x: Tensor, dim: int) -> Tensor:
    return x.scatter(dim, x.argmax(dim, keepdim=True), 1.0)


@is_wrong("negative", "needless-call")
def size_of_t(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Any:
    return right(logits, abs(temperature), dim)


@is_wrong("negative")
def nothing_for_negative_t(logits: Tensor, temperature: float = 1.0, dim: int = -1) -> Any:
    return right(logits, temperature, dim) if temperature >= 0 else None
