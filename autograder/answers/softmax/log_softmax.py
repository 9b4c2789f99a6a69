"""Assignment 04: `log_softmax`."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.softmax.softmax import normalized, shifted

is_wrong, is_valid = partial(wrong, "log_softmax"), valid("log_softmax")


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


@is_wrong("log-of-softmax")
def log_of_softmax(logits: Tensor, dim: int = -1) -> Tensor:
    return normalized(shifted(logits, dim).exp(), dim).log()


@is_wrong("log-of-softmax")
def log_of_softmax_in_float64(logits: Tensor, dim: int = -1) -> Tensor:
    return log_of_softmax(logits.double(), dim).to(logits.dtype)


@is_wrong("log-of-softmax")
def epsilon_in_the_log(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(shifted(logits, dim).exp(), dim) + 1e-30).log()


@is_wrong("tensor.precision")
def epsilon_in_the_sum(logits: Tensor, dim: int = -1) -> Tensor:
    z = shifted(logits, dim)
    return z - (z.exp().sum(dim, keepdim=True) + 1e-12).log()


@is_wrong("log-of-softmax", "needless-call")
def clamps_the_result(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim).clamp(min=-1e9)


@is_wrong("base")
def base_two(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim) / math.log(2)


@is_wrong("half-shifted")
def shift_not_undone(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - shifted(logits, dim).exp().sum(dim, keepdim=True).log()


@is_wrong("softmax.no-shift")
def no_shift(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - logits.exp().sum(dim, keepdim=True).log()


@is_wrong("softmax.one-shift", "missing-axis")
def global_shift(logits: Tensor, dim: int = -1) -> Tensor:
    z = logits - logits.max()
    return z - z.exp().sum(dim, keepdim=True).log()


@is_wrong("softmax.one-shift", "missing-axis")
def global_shift_for_other_dimensions(logits: Tensor, dim: int = -1) -> Tensor:
    z = logits - (logits.amax(-1, keepdim=True) if dim in (-1, logits.dim() - 1) else logits.max())
    return z - z.exp().sum(dim, keepdim=True).log()


@is_wrong("wrong-term")
def only_shifts(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim)


@is_wrong("missing-keepdim")
def no_keepdim(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - logits.logsumexp(dim)


@is_wrong("tensor.ignores-dim", "not-passed-on")
def ignores_dim(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits)


@is_wrong("sign")
def negated(logits: Tensor, dim: int = -1) -> Tensor:
    return -by_shifting(logits, dim)


@is_wrong("changes-tensor")
def subtracts_in_place(logits: Tensor, dim: int = -1) -> Tensor:
    return logits.sub_(logits.logsumexp(dim, keepdim=True))


@is_wrong("tensor.precision")
def through_float32(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits.float(), dim).to(logits.dtype)


@is_wrong("ruled-out")
def built_in(logits: Tensor, dim: int = -1) -> Tensor:
    return torch.nn.functional.log_softmax(logits, dim)


@is_wrong("base")
def base_ten(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim) / math.log(10)


@is_wrong("half-shifted")
def shifts_the_logits_only(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim) - logits.logsumexp(dim, keepdim=True)


@is_wrong("wrong-term")
def no_log(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim) - shifted(logits, dim).exp().sum(dim, keepdim=True)


@is_wrong("divides")
def divides(logits: Tensor, dim: int = -1) -> Tensor:
    return logits / logits.logsumexp(dim, keepdim=True)


@is_wrong("divides")
def divides_after_the_shift(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim) / shifted(logits, dim).logsumexp(dim, keepdim=True)


@is_wrong("probabilities")
def probabilities(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim).exp()


@is_wrong("softmax.no-shift", TWO_MISTAKES)
def log_of_a_plain_softmax(logits: Tensor, dim: int = -1) -> Tensor:
    return normalized(logits.exp(), dim).log()


@is_wrong("log-of-softmax")
def epsilon_of_8_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(shifted(logits, dim).exp(), dim) + 1e-8).log()


@is_wrong("log-of-softmax")
def epsilon_of_9_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(shifted(logits, dim).exp(), dim) + 1e-9).log()


@is_wrong("log-of-softmax")
def epsilon_of_10_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(shifted(logits, dim).exp(), dim) + 1e-10).log()


@is_wrong("log-of-softmax")
def epsilon_of_12_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(shifted(logits, dim).exp(), dim) + 1e-12).log()


@is_wrong("base")
def base_two_of_the_sum(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim) - shifted(logits, dim).exp().sum(dim, keepdim=True).log2()


@is_wrong("softmax.no-shift", "wrong-function")
def shift_by_the_mean(logits: Tensor, dim: int = -1) -> Tensor:
    z = logits - logits.mean(dim, keepdim=True)
    return z - z.exp().sum(dim, keepdim=True).log()


@is_wrong("wrong-term", TWO_MISTAKES)
def no_exp(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - logits.sum(dim, keepdim=True).log()


@is_wrong("wrong-term")
def no_exp_after_the_shift(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim) - shifted(logits, dim).sum(dim, keepdim=True).log()


@is_wrong("wrong-formula", "needless-call")
def log_of_the_logits(logits: Tensor, dim: int = -1) -> Tensor:
    return logits.log() - logits.logsumexp(dim, keepdim=True)


@is_wrong("wrong-formula", "needless-call")
def exp_of_the_logits(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim).exp() - shifted(logits, dim).logsumexp(dim, keepdim=True)


@is_wrong("wrong-term")
def log_before_the_sum(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim) - shifted(logits, dim).sum(dim, keepdim=True)


@is_wrong("wrong-term", "wrong-function")
def mean_for_sum(logits: Tensor, dim: int = -1) -> Tensor:
    return by_shifting(logits, dim) + math.log(logits.shape[dim])


@is_wrong("wrong-formula", "slip.sign")
def adds_the_log(logits: Tensor, dim: int = -1) -> Tensor:
    return logits + logits.logsumexp(dim, keepdim=True)


@is_wrong("wrong-formula")
def log_of_the_sum_alone(logits: Tensor, dim: int = -1) -> Tensor:
    return logits.logsumexp(dim, keepdim=True)


@is_wrong("wrong-term", TWO_MISTAKES)
def unshifted_without_log(logits: Tensor, dim: int = -1) -> Tensor:
    return logits - logits.exp().sum(dim, keepdim=True)


@is_wrong("log-of-softmax")
def log_of_each_exp(logits: Tensor, dim: int = -1) -> Tensor:
    return shifted(logits, dim).exp().log() - shifted(logits, dim).logsumexp(dim, keepdim=True)


@is_wrong("softmax.no-shift", TWO_MISTAKES)
def plain_softmax_with_8_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(logits.exp(), dim) + 1e-8).log()


@is_wrong("softmax.no-shift", TWO_MISTAKES)
def plain_softmax_with_9_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(logits.exp(), dim) + 1e-9).log()


@is_wrong("softmax.no-shift", TWO_MISTAKES)
def plain_softmax_with_10_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(logits.exp(), dim) + 1e-10).log()


@is_wrong("softmax.no-shift", TWO_MISTAKES)
def plain_softmax_with_12_digits(logits: Tensor, dim: int = -1) -> Tensor:
    return (normalized(logits.exp(), dim) + 1e-12).log()
