"""Assignment 05: `min_p`."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.decoding.filters import rows_of, shared_mistakes

is_wrong, is_valid = partial(wrong, "min_p"), valid("min_p")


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


@is_wrong("absolute")
def absolute_bar(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p)


@is_wrong("mixes-logits")
def ratio_of_logits(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, p * best(logits))


@is_wrong("one-best", "missing-axis")
def best_logit_of_the_batch(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, logits.max() + math.log(p))


@is_wrong("one-best", "missing-axis")
def best_probability_of_the_batch(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * logits.softmax(-1).max())


@is_wrong("strictly-above", "boundary")
def strictly_above(logits: Tensor, p: float) -> Tensor:
    return logits.masked_fill(logits <= best(logits) + math.log(p), -math.inf)


@is_wrong("base", "wrong-function")
def base_ten(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) + math.log10(p))


@is_wrong("softmax.no-shift")
def unshifted_exp(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.exp(), p * best(logits.exp()))


@is_wrong("epsilon")
def epsilon_in_p(logits: Tensor, p: float) -> Tensor:
    return in_log_space(logits, min(p + 1e-8, 1))


@is_wrong("complement")
def complement_of_p(logits: Tensor, p: float) -> Tensor:
    return by_ratio(logits, 1 - p)


@is_wrong("filter.not-lined-up", "missing-keepdim")
def no_keepdim(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, logits.amax(-1) + math.log(p))


@is_wrong("changes-tensor")
def masks_in_place(logits: Tensor, p: float) -> Tensor:
    return logits.copy_(by_ratio(logits, p))


@is_wrong("library")
def by_transformers(logits: Tensor, p: float) -> Any:
    from transformers import MinPLogitsWarper

    warper: Any = MinPLogitsWarper(p)
    return warper(None, rows_of(logits)).reshape(logits.shape)


@is_wrong("mixes-logits")
def logits_against_the_bar(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, p * best(logits.softmax(-1)))


@is_wrong("mixes-logits")
def logits_against_p(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, p)


@is_wrong("mixes-logits")
def probabilities_against_the_best_logit(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * best(logits))


@is_wrong("wrong-threshold", "values-or-indices")
def bar_from_the_argmax(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * logits.argmax(-1, keepdim=True))


@is_wrong("mixes-logits")
def quotient_of_logits(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits / best(logits), p)


@is_wrong("mixes-logits")
def ratio_of_log_probabilities(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.log_softmax(-1), p * best(logits.log_softmax(-1)))


@is_wrong("wrong-threshold", "wrong-operator")
def multiplies_by_the_log(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) * math.log(p))


@is_wrong("wrong-threshold", "sign", "wrong-operator")
def subtracts_the_log(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) - math.log(p))


@is_wrong("subtracts")
def subtracts_p_from_the_logit(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) - p)


@is_wrong("subtracts", "wrong-operator")
def subtracts_p_from_the_probability(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), best(logits.softmax(-1)) - p)


@is_wrong("filter.unchanged", "wrong-function")
def bar_from_the_least_probable(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * logits.softmax(-1).amin(-1, keepdim=True))


@is_wrong("wrong-token")
def bar_from_the_first_token(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * logits.softmax(-1)[..., :1])


@is_wrong("only-the-best")
def leaves_p_out(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits))


@is_wrong("base", "wrong-function")
def base_two(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) + math.log2(p))


@is_wrong("filter.softmax-twice", "needless-softmax")
def softmax_twice(logits: Tensor, p: float) -> Tensor:
    probs = logits.softmax(-1).softmax(-1)
    return below(logits, probs, p * best(probs))


@is_wrong("filter.not-probabilities")
def logits_over_their_sum(logits: Tensor, p: float) -> Tensor:
    shares = logits / logits.sum(-1, keepdim=True)
    return below(logits, shares, p * best(shares))


@is_wrong("softmax.no-shift")
def softmax_with_no_shift(logits: Tensor, p: float) -> Tensor:
    probs = logits.exp() / logits.exp().sum(-1, keepdim=True)
    return logits.where(probs >= p * best(probs), -math.inf)


@is_wrong("softmax.no-shift")
def softmax_with_no_shift_that_keeps_nan(logits: Tensor, p: float) -> Tensor:
    probs = logits.exp() / logits.exp().sum(-1, keepdim=True)
    return below(logits, probs, p * best(probs))


@is_wrong("filter.not-lined-up", "missing-keepdim")
def best_probability_without_keepdim(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p * logits.softmax(-1).amax(-1))


@is_wrong("filter.equal-logits")
def first_of_equal_best(logits: Tensor, p: float) -> Tensor:
    is_copy = (logits == best(logits)) & ((logits == best(logits)).cumsum(-1) > 1)
    return by_ratio(logits, p).masked_fill(is_copy, -math.inf)


@is_wrong("wrong-threshold")
def best_starts_from_zero(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits).clamp(min=0) + math.log(p))


@is_wrong("wrong-threshold")
def one_keeps_all(logits: Tensor, p: float) -> Tensor:
    return logits if p == 1 else by_ratio(logits, p)


@is_wrong("changes-tensor")
def floors_the_argument(logits: Tensor, p: float) -> Tensor:
    result = by_ratio(logits, p)
    logits.clamp_(min=-1e30)
    return result


@is_wrong("wrong-threshold", "wrong-function")
def threshold_from_the_mean(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), p / logits.shape[-1])


@is_wrong("wrong-threshold", "wrong-operator")
def divides_by_p(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.softmax(-1), best(logits.softmax(-1)) / p)


@is_wrong("filter.nothing-left")
def adds_p_to_the_logit(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, best(logits) + p)


@is_wrong("mixes-logits")
def logits_against_the_log_of_the_threshold(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits, (p * best(logits.softmax(-1))).log())


@is_wrong("filter.not-probabilities")
def sigmoid_for_softmax(logits: Tensor, p: float) -> Tensor:
    return below(logits, logits.sigmoid(), p * best(logits.sigmoid()))


shared_mistakes("min_p", by_ratio)
