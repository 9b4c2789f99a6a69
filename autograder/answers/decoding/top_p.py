"""Assignment 05: `top_p`."""

import math

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = wrong("top_p"), valid("top_p")


def falling(logits: Tensor) -> Tensor:
    return logits.sort(descending=True).values.softmax(-1)


def without(logits: Tensor, drop: Tensor) -> Tensor:
    """Apply a mask that is in falling order of probability."""
    return logits.masked_fill(drop.scatter(-1, logits.argsort(descending=True), drop), -math.inf)


def too_late(probs: Tensor, p: float) -> Tensor:
    return probs.cumsum(-1) - probs >= p


@is_valid
def by_shifting_the_mask(logits: Tensor, p: float) -> Tensor:
    drop = (falling(logits).cumsum(-1) >= p).roll(1, -1)
    drop[..., 0] = False
    return without(logits, drop)


@is_valid
def from_the_tail(logits: Tensor, p: float) -> Tensor:
    drop = falling(logits).flip(-1).cumsum(-1) <= 1 - p
    drop[..., -1] = False
    return without(logits, drop.flip(-1))


@is_valid
def by_a_threshold(logits: Tensor, p: float) -> Tensor:
    last = (falling(logits).cumsum(-1) < p).sum(-1, keepdim=True).clamp(max=logits.shape[-1] - 1)
    return logits.masked_fill(logits < logits.sort(descending=True).values.gather(-1, last), -math.inf)


@is_valid
def in_float64(logits: Tensor, p: float) -> Tensor:
    return without(logits, too_late(falling(logits.double()), p))


@is_valid
def token_by_token(logits: Tensor, p: float) -> Tensor:
    rows = logits.reshape(-1, logits.shape[-1])
    result = torch.full_like(rows, -math.inf)
    for row, out in zip(rows, result, strict=True):
        probs, mass = row.softmax(-1).tolist(), 0.0
        for token in row.argsort(descending=True).tolist():
            out[token] = row[token]
            mass += probs[token]
            if mass >= p:
                break
    return result.reshape(logits.shape)


@is_wrong
def drops_the_crossing_token(logits: Tensor, p: float) -> Tensor:
    return without(logits, falling(logits).cumsum(-1) > p)


@is_wrong
def drops_the_crossing_token_but_keeps_one(logits: Tensor, p: float) -> Tensor:
    drop = falling(logits).cumsum(-1) > p + 1e-6
    drop[..., 0] = False
    return without(logits, drop)


@is_wrong
def one_too_many(logits: Tensor, p: float) -> Tensor:
    drop = too_late(falling(logits), p).roll(1, -1)
    drop[..., 0] = False
    return without(logits, drop)


@is_wrong
def no_sort(logits: Tensor, p: float) -> Tensor:
    return logits.masked_fill(too_late(logits.softmax(-1), p), -math.inf)


@is_wrong
def not_unsorted(logits: Tensor, p: float) -> Tensor:
    return in_float64(logits, p).sort(descending=True).values


@is_wrong
def mask_not_unsorted(logits: Tensor, p: float) -> Tensor:
    return logits.masked_fill(too_late(falling(logits), p), -math.inf)


@is_wrong
def gathers_to_unsort(logits: Tensor, p: float) -> Tensor:
    return logits.masked_fill(
        too_late(falling(logits), p).gather(-1, logits.argsort(descending=True)), -math.inf
    )


@is_wrong
def sums_logits(logits: Tensor, p: float) -> Tensor:
    return without(logits, too_late(logits.sort(descending=True).values, p))


@is_wrong
def each_probability_against_p(logits: Tensor, p: float) -> Tensor:
    return logits.masked_fill(logits.softmax(-1) < p, -math.inf)


@is_wrong
def empty_for_tiny_p(logits: Tensor, p: float) -> Tensor:
    return without(logits, (falling(logits).flip(-1).cumsum(-1) <= 1 - p).flip(-1))


@is_wrong
def lost_when_the_total_falls_short(logits: Tensor, p: float) -> Tensor:
    crossing = (falling(logits).cumsum(-1) >= p).int().argmax(-1, keepdim=True)
    return without(logits, torch.arange(logits.shape[-1]) > crossing)


@is_wrong
def returns_probabilities(logits: Tensor, p: float) -> Tensor:
    return in_float64(logits, p).softmax(-1)


@is_wrong
def returns_log_probabilities(logits: Tensor, p: float) -> Tensor:
    return in_float64(logits.log_softmax(-1), p)


@is_wrong
def large_number_for_infinity(logits: Tensor, p: float) -> Tensor:
    return in_float64(logits, p).clamp(min=-1e9)


@is_wrong
def one_count_for_the_batch(logits: Tensor, p: float) -> Tensor:
    drop = too_late(falling(logits), p).reshape(-1, logits.shape[-1]).all(0)
    return without(logits, drop.expand(logits.shape))


@is_wrong
def unshifted_exp(logits: Tensor, p: float) -> Tensor:
    weights = logits.sort(descending=True).values.exp()
    return without(logits, too_late(weights / weights.sum(-1, keepdim=True), p))


@is_wrong
def at_most_a_hundred(logits: Tensor, p: float) -> Tensor:
    return without(logits, too_late(falling(logits), p) | (torch.arange(logits.shape[-1]) >= 100))


@is_wrong
def complement_of_p(logits: Tensor, p: float) -> Tensor:
    return in_float64(logits, 1 - p)


@is_wrong
def slack_of_a_percent(logits: Tensor, p: float) -> Tensor:
    return in_float64(logits, p * 0.98)


@is_wrong
def ignores_p(logits: Tensor, p: float) -> Tensor:
    return logits.clone()


@is_wrong
def masks_in_place(logits: Tensor, p: float) -> Tensor:
    return logits.copy_(in_float64(logits, p))
