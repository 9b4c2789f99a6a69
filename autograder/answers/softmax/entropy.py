"""Assignment 04: `entropy`."""

import math

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = wrong("entropy"), valid("entropy")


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


@is_wrong
def nan_at_zero(probs: Tensor) -> Tensor:
    return -(probs * probs.log()).sum(-1)


@is_wrong
def zero_for_a_row_with_nan(probs: Tensor) -> Tensor:
    return nan_at_zero(probs).nan_to_num()


@is_wrong
def bits(probs: Tensor) -> Tensor:
    return by_xlogy(probs) / math.log(2)


@is_wrong
def sign(probs: Tensor) -> Tensor:
    return -by_xlogy(probs)


@is_wrong
def mean_for_sum(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).mean(-1)


@is_wrong
def sums_the_batch(probs: Tensor) -> Tensor:
    return by_xlogy(probs).sum()


@is_wrong
def keeps_the_dimension(probs: Tensor) -> Tensor:
    return by_xlogy(probs).unsqueeze(-1)


@is_wrong
def second_dimension(probs: Tensor) -> Tensor:
    return -torch.xlogy(probs, probs).sum(min(1, probs.dim() - 1))


@is_wrong
def drops_zeros_by_indexing(probs: Tensor) -> Tensor:
    return by_xlogy(probs if probs.all() else probs[probs > 0])


@is_wrong
def replaces_zeros_in_place(probs: Tensor) -> Tensor:
    return by_xlogy(probs.masked_fill_(probs == 0, 1))


@is_wrong
def takes_them_for_logits(probs: Tensor) -> Tensor:
    return by_xlogy(probs.softmax(-1))


@is_wrong
def large_epsilon(probs: Tensor) -> Tensor:
    return -(probs * (probs + 1e-6).log()).sum(-1)


@is_wrong
def drops_small_probabilities(probs: Tensor) -> Tensor:
    return by_xlogy(probs * (probs > 1e-4))


@is_wrong
def squeezes(probs: Tensor) -> Tensor:
    return by_xlogy(probs).squeeze()
