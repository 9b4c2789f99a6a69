"""Assignment 05: `top_k`."""

import math

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = wrong("top_k"), valid("top_k")


@is_valid
def by_scatter(logits: Tensor, k: int) -> Tensor:
    values, ids = logits.topk(min(k, logits.shape[-1]))
    return torch.full_like(logits, -math.inf).scatter(-1, ids, values)


@is_valid
def by_kthvalue(logits: Tensor, k: int) -> Tensor:
    if k >= logits.shape[-1]:
        return logits
    bar = logits.kthvalue(logits.shape[-1] - k + 1, keepdim=True).values
    return torch.where(logits >= bar, logits, -math.inf)


@is_valid
def by_ranks(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits.argsort(descending=True).argsort() >= k, -math.inf)


@is_valid
def in_python(logits: Tensor, k: int) -> Tensor:
    rows = logits.reshape(-1, logits.shape[-1]).tolist()
    bars = [sorted(row)[-k:][0] for row in rows]
    kept = [[x if x >= bar else -math.inf for x in row] for row, bar in zip(rows, bars, strict=True)]
    return torch.tensor(kept, dtype=logits.dtype).reshape(logits.shape)


@is_wrong
def one_more(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k + 1)


@is_wrong
def one_fewer(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k - 1)


@is_wrong
def smallest(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits.argsort().argsort() >= k, -math.inf)


@is_wrong
def by_magnitude(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(by_ranks(logits.abs(), k).isinf(), -math.inf)


@is_wrong
def zero_for_infinity(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k).nan_to_num(neginf=0)


@is_wrong
def large_number_for_infinity(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k).nan_to_num(neginf=-1e9)


@is_wrong
def sorted_order(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k).sort(descending=True).values


@is_wrong
def only_the_kept(logits: Tensor, k: int) -> Tensor:
    return logits.topk(min(k, logits.shape[-1])).values


@is_wrong
def one_bar_for_the_batch(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits < only_the_kept(logits, k).min(), -math.inf)


@is_wrong
def k_for_the_whole_batch(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits.flatten(), k).reshape(logits.shape)


@is_wrong
def fails_for_large_k(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits < logits.topk(k).values[..., -1:], -math.inf)


@is_wrong
def caps_k_by_the_batch_size(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, min(k, len(logits)))


@is_wrong
def always_drops_one(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, min(k, logits.shape[-1] - 1))


@is_wrong
def drops_zeros(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k).masked_fill(logits == 0, -math.inf)


@is_wrong
def counts_distinct_values(logits: Tensor, k: int) -> Tensor:
    rows = [
        row.masked_fill(row < row.unique()[-k:][0], -math.inf) for row in logits.reshape(-1, logits.shape[-1])
    ]
    return torch.stack(rows).reshape(logits.shape)


@is_wrong
def ranks_underflowed_probabilities(logits: Tensor, k: int) -> Tensor:
    probs = logits.softmax(-1)
    return logits.masked_fill(probs < only_the_kept(probs, k)[..., -1:], -math.inf)


@is_wrong
def renormalizes(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k).log_softmax(-1)


@is_wrong
def masks_in_place(logits: Tensor, k: int) -> Tensor:
    return logits.copy_(by_ranks(logits, k))


@is_wrong
def through_float32(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits.float(), k).to(logits.dtype)


@is_wrong
def needs_two_dimensions(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits < only_the_kept(logits, k)[:, -1:], -math.inf)
