"""Assignment 05: `min_p`."""

import math

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = wrong("min_p"), valid("min_p")


def best(values: Tensor) -> Tensor:
    return values.amax(-1, keepdim=True)


def below(logits: Tensor, values: Tensor, bar: Tensor | float) -> Tensor:
    return logits.masked_fill(values < bar, -math.inf)


@is_valid
def in_log_space(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) + math.log(p))


@is_valid
def by_ratio(logits: Tensor, p: float) -> Tensor:
    return below(logits, (logits - best(logits)).exp(), p)


@is_valid
def in_float64(logits: Tensor, p: float) -> Tensor:
    probs = logits.double().softmax(-1)
    return torch.where(probs / best(probs) >= p, logits, -math.inf)


@is_wrong
def absolute_bar(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p)


@is_wrong
def ratio_of_logits(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, p * best(logits))


@is_wrong
def best_logit_of_the_batch(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, logits.max() + math.log(p))


@is_wrong
def best_probability_of_the_batch(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * logits.softmax(-1).max())


@is_wrong
def strictly_above(logits: Tensor, p: float) -> Tensor:
    return logits.masked_fill(logits <= best(logits) + math.log(p), -math.inf)


@is_wrong
def base_ten(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) + math.log10(p))


@is_wrong
def unshifted_exp(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.exp(), p * best(logits.exp()))


@is_wrong
def epsilon_in_p(logits: Tensor, p: float) -> Tensor:
    return in_log_space(logits, min(p + 1e-8, 1))


@is_wrong
def complement_of_p(logits: Tensor, p: float) -> Tensor:
    return by_ratio(logits, 1 - p)


@is_wrong
def no_keepdim(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, logits.amax(-1) + math.log(p))


@is_wrong
def returns_probabilities(logits: Tensor, p: float) -> Tensor:
    return by_ratio(logits, p).softmax(-1)


@is_wrong
def returns_shifted_logits(logits: Tensor, p: float) -> Tensor:
    return by_ratio(logits - best(logits), p)


@is_wrong
def zero_for_infinity(logits: Tensor, p: float) -> Tensor:
    return by_ratio(logits, p).nan_to_num(neginf=0)


@is_wrong
def drops_zeros(logits: Tensor, p: float) -> Tensor:
    return by_ratio(logits, p).masked_fill(logits == 0, -math.inf)


@is_wrong
def masks_in_place(logits: Tensor, p: float) -> Tensor:
    return logits.copy_(by_ratio(logits, p))
