"""Assignment 04: `entropy`."""

import math
from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "entropy"), valid("entropy")


@is_valid
def by_xlogy(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).sum(-1)


@is_valid
def by_nansum(probs: Tensor) -> Tensor:
    return -(probs * probs.log()).nansum(-1)


@is_valid
def by_clamping_the_log(probs: Tensor) -> Tensor:
    return -(probs * probs.clamp(min=1e-12).log()).sum(-1)


@is_valid
def by_a_negligible_epsilon(probs: Tensor) -> Tensor:
    return -(probs * (probs + 1e-10).log()).sum(-1)


@is_valid
def by_categorical(probs: Tensor) -> Tensor:
    return torch.distributions.Categorical(probs).entropy()


@is_valid
def in_python(probs: Tensor) -> Tensor:
    rows = probs.reshape(-1, probs.shape[-1]).tolist()
    values = [-sum(p * math.log(p) for p in row if p) for row in rows]
    return torch.tensor(values, dtype=probs.dtype).reshape(probs.shape[:-1])


@is_wrong("nan-at-zero")
def nan_at_zero(probs: Tensor) -> Tensor:
    return -(probs * probs.log()).sum(-1)


@is_wrong("nan-after-sum")
def zero_for_a_row_with_nan(probs: Tensor) -> Tensor:
    return nan_at_zero(probs).nan_to_num()


@is_wrong("bits")
def bits(probs: Tensor) -> Tensor:
    return by_xlogy(probs) / math.log(2)


@is_wrong("sign")
def sign(probs: Tensor) -> Tensor:
    return -by_xlogy(probs)


@is_wrong("mean")
def mean_for_sum(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).mean(-1)


@is_wrong("missing-axis")
def sums_the_batch(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).sum()


@is_wrong("symptom.extra-dimension", "needless-call")
def keeps_the_dimension(probs: Tensor) -> Tensor:
    return by_xlogy(probs).unsqueeze(-1)


@is_wrong("tensor.fixed-rank", "wrong-axis")
def second_dimension(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).sum(min(1, probs.dim() - 1))


@is_wrong("merges-rows")
def drops_zeros_by_indexing(probs: Tensor) -> Tensor:
    return by_xlogy(probs if probs.all() else probs[probs > 0])


@is_wrong("changes-tensor")
def replaces_zeros_in_place(probs: Tensor) -> Tensor:
    return by_xlogy(probs.masked_fill_(probs == 0, 1))


@is_wrong("softmax", "needless-softmax")
def takes_them_for_logits(probs: Tensor) -> Tensor:
    return by_xlogy(probs.softmax(-1))


@is_wrong("epsilon")
def large_epsilon(probs: Tensor) -> Tensor:
    return -(probs * (probs + 1e-6).log()).sum(-1)


@is_wrong("epsilon")
def drops_small_probabilities(probs: Tensor) -> Tensor:
    return by_xlogy(probs * (probs > 1e-4))


@is_wrong("symptom.lost-dimension", "needless-call")
def squeezes(probs: Tensor) -> Tensor:
    return by_xlogy(probs).squeeze()


@is_wrong("base-ten")
def base_ten(probs: Tensor) -> Tensor:
    return by_xlogy(probs) / math.log(10)


@is_wrong("no-sum")
def terms(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs)


@is_wrong("no-weights")
def logs_alone(probs: Tensor) -> Tensor:
    return -probs.masked_fill(probs == 0, 1).log().sum(-1)


@is_wrong("merges-rows")
def always_indexes(probs: Tensor) -> Tensor:
    return by_xlogy(probs[probs > 0])


@is_wrong("epsilon")
def floor(probs: Tensor) -> Tensor:
    return by_xlogy(probs.clamp(min=1e-4))


@is_wrong("tensor.batch-only")
def needs_a_batch(probs: Tensor) -> Tensor:
    return torch.stack([-torch.xlogy(row, row).sum(row.dim() - 1 if row.dim() else 1) for row in probs])


@is_wrong("tensor.one-row-only", "missing-axis")
def zero_for_a_batch_with_a_certain_row(probs: Tensor) -> Tensor:
    return by_xlogy(probs) * (probs.max() < 1)


@is_wrong("wrong-formula")
def divided_by_its_maximum(probs: Tensor) -> Tensor:
    return by_xlogy(probs) / math.log(probs.shape[-1])


@is_wrong("wrong-formula", "needless-call")
def perplexity(probs: Tensor) -> Tensor:
    return by_xlogy(probs).exp()


@is_wrong("wrong-formula")
def no_log(probs: Tensor) -> Tensor:
    return -(probs * probs).sum(-1)


@is_wrong("wrong-formula")
def log_of_the_square(probs: Tensor) -> Tensor:
    return 2 * logs_alone(probs)


@is_wrong("wrong-formula")
def log_of_the_sum(probs: Tensor) -> Tensor:
    return -(probs * probs).sum(-1).log()


@is_wrong("wrong-formula", "precedence")
def sums_the_logs_only(probs: Tensor) -> Tensor:
    return probs * logs_alone(probs).unsqueeze(-1)


@is_wrong("wrong-formula")
def log_of_one_more(probs: Tensor) -> Tensor:
    return -(probs * probs.log1p()).sum(-1)


@is_wrong("merges-rows", "needless-call")
def mean_of_the_rows(probs: Tensor) -> Tensor:
    return by_xlogy(probs).mean()


@is_wrong("nan-at-zero")
def zero_times_infinity(probs: Tensor) -> Tensor:
    return -(probs * probs.log() * (probs > 0)).sum(-1)


@is_wrong("bits", "wrong-function", TWO_MISTAKES)
def bits_with_nan(probs: Tensor) -> Tensor:
    return nan_at_zero(probs) / math.log(2)


@is_wrong("base-ten", "wrong-function", TWO_MISTAKES)
def base_ten_with_nan(probs: Tensor) -> Tensor:
    return nan_at_zero(probs) / math.log(10)


@is_wrong("sign", "slip.sign", TWO_MISTAKES)
def sign_with_nan(probs: Tensor) -> Tensor:
    return -nan_at_zero(probs)


@is_wrong("mean", "wrong-function", TWO_MISTAKES)
def mean_with_nan(probs: Tensor) -> Tensor:
    return -(probs * probs.log()).mean(-1)


@is_wrong("no-sum", TWO_MISTAKES)
def terms_with_nan(probs: Tensor) -> Tensor:
    return -probs * probs.log()


@is_wrong("no-weights", TWO_MISTAKES)
def logs_with_infinity(probs: Tensor) -> Tensor:
    return -probs.log().sum(-1)


@is_wrong("epsilon")
def epsilon_on_both_factors(probs: Tensor) -> Tensor:
    return nan_at_zero(probs + 1e-5)


@is_wrong("epsilon")
def smaller_epsilon_on_both_factors(probs: Tensor) -> Tensor:
    return nan_at_zero(probs + 1e-6)
