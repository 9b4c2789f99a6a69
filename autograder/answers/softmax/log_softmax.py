"""Assignment 04: `log_softmax`."""

import math

import numpy as np
import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.softmax.softmax import normalized, shifted

is_wrong, is_valid = wrong("log_softmax"), valid("log_softmax")


@is_valid
def by_shifting(logits: Tensor, dim: int = -1) -> Tensor:
    z = shifted(logits, dim)
    return z - z.exp().sum(dim, keepdim=True).log()


@is_valid
def in_float64(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits.double(), dim).to(logits.dtype)


@is_valid
def in_numpy(logits: Tensor, dim: int = -1) -> Tensor:
    values = logits.numpy()
    return torch.from_numpy(values - np.logaddexp.reduce(values.astype(float), dim, keepdims=True)).to(logits)


@is_valid
def shift_added_back(logits: Tensor, dim: int = -1) -> Tensor:
    top = logits.amax(dim, keepdim=True)
    return logits - (top + (logits - top).exp().sum(dim, keepdim=True).log())


@is_wrong
def log_of_softmax(logits: Tensor, dim: int = -1) -> Tensor:
    return normalized(shifted(logits, dim).exp(), dim).log()


@is_wrong
def log_of_softmax_in_float64(logits: Tensor, dim: int = -1) -> Tensor:
    return log_of_softmax(logits.double(), dim).to(logits.dtype)


@is_wrong
def epsilon_in_the_log(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(shifted(logits, dim).exp(), dim) + 1e-30).log()


@is_wrong
def epsilon_in_the_sum(logits: Tensor, dim: int = -1) -> Tensor:
    z = shifted(logits, dim)
    return z - (z.exp().sum(dim, keepdim=True) + 1e-12).log()


@is_wrong
def clamps_the_result(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim).clamp(min=-1e9)


@is_wrong
def base_two(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim) / math.log(2)


@is_wrong
def shift_not_undone(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - shifted(logits, dim).exp().sum(dim, keepdim=True).log()


@is_wrong
def no_shift(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - logits.exp().sum(dim, keepdim=True).log()


@is_wrong
def global_shift(logits: Tensor, dim: int = -1) -> Tensor:
    z = logits - logits.max()
    return z - z.exp().sum(dim, keepdim=True).log()


@is_wrong
def global_shift_for_other_dimensions(logits: Tensor, dim: int = -1) -> Tensor:
    z = logits - (logits.amax(-1, keepdim=True) if dim in (-1, logits.dim() - 1) else logits.max())
    return z - z.exp().sum(dim, keepdim=True).log()


@is_wrong
def only_shifts(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim)


@is_wrong
def no_keepdim(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - logits.logsumexp(dim)


@is_wrong
def ignores_dim(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits)


@is_wrong
def negated(logits: Tensor, dim: int = -1) -> Tensor:
    return -by_shifting(logits, dim)


@is_wrong
def subtracts_in_place(logits: Tensor, dim: int = -1) -> Tensor:
    return logits.sub_(logits.logsumexp(dim, keepdim=True))


@is_wrong
def through_float32(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits.float(), dim).to(logits.dtype)


@is_wrong
def built_in(logits: Tensor, dim: int = -1) -> Tensor:
    return torch.nn.functional.log_softmax(logits, dim)
