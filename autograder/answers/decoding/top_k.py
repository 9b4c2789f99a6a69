"""Assignment 05: `top_k`."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.decoding.filters import rows_of, shared_mistakes

is_wrong, is_valid = partial(wrong, "top_k"), valid("top_k")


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


@is_wrong("one-more")
def one_more(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k + 1)


@is_wrong("one-fewer")
def one_fewer(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k - 1)


@is_wrong("smallest", "wrong-order")
def smallest(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits.argsort().argsort() >= k, -math.inf)


@is_wrong("magnitude")
def by_magnitude(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(by_ranks(logits.abs(), k).isinf(), -math.inf)


@is_wrong("filter.only-the-kept")
def only_the_kept(logits: Tensor, k: int) -> Tensor:
    return logits.topk(min(k, logits.shape[-1])).values


@is_wrong("whole-batch", "missing-axis")
def one_bar_for_the_batch(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits < only_the_kept(logits, k).min(), -math.inf)


@is_wrong("whole-batch")
def k_for_the_whole_batch(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits.flatten(), k).reshape(logits.shape)


@is_wrong("large-k")
def fails_for_large_k(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits < logits.topk(k).values[..., -1:], -math.inf)


@is_wrong("batch-size", "wrong-size", "indexes-wrong-axis")
def caps_k_by_the_batch_size(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, min(k, len(logits)))


@is_wrong("large-k")
def always_drops_one(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, min(k, logits.shape[-1] - 1))


@is_wrong("filter.equal-logits")
def counts_distinct_values(logits: Tensor, k: int) -> Tensor:
    rows = [
        row.masked_fill(row < row.unique()[-k:][0], -math.inf) for row in logits.reshape(-1, logits.shape[-1])
    ]
    return torch.stack(rows).reshape(logits.shape)


@is_wrong("underflow", "needless-softmax")
def ranks_underflowed_probabilities(logits: Tensor, k: int) -> Tensor:
    probs = logits.softmax(-1)
    return logits.masked_fill(probs < only_the_kept(probs, k)[..., -1:], -math.inf)


@is_wrong("changes-tensor")
def masks_in_place(logits: Tensor, k: int) -> Tensor:
    return logits.copy_(by_ranks(logits, k))


@is_wrong("tensor.batch-only", "indexes-wrong-axis")
def needs_two_dimensions(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits < only_the_kept(logits, k)[:, -1:], -math.inf)


def capped(logits: Tensor, k: int) -> int:
    return min(k, logits.shape[-1])


def falling(logits: Tensor) -> Tensor:
    return logits.sort(descending=True).values


def below(logits: Tensor, bar: Tensor | int) -> Tensor:
    return logits.masked_fill(logits < bar, -math.inf)


@is_wrong("library")
def by_transformers(logits: Tensor, k: int) -> Any:
    from transformers import TopKLogitsWarper

    warper: Any = TopKLogitsWarper(k)
    return warper(None, logits)


@is_wrong("one-fewer", "boundary")
def strictly_above_the_bar(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits <= only_the_kept(logits, k)[..., -1:], -math.inf)


@is_wrong("one-fewer", "boundary")
def strictly_above_the_bar_for_small_k(logits: Tensor, k: int) -> Tensor:
    return logits if k >= logits.shape[-1] else strictly_above_the_bar(logits, k)


@is_wrong("one-more")
def bar_at_index_k(logits: Tensor, k: int) -> Tensor:
    return below(logits, falling(logits)[..., capped(logits, k), None])


@is_wrong("wrong-count")
def bar_is_the_largest(logits: Tensor, k: int) -> Tensor:
    return below(logits, only_the_kept(logits, k)[..., :1])


@is_wrong("from-the-bottom", "wrong-order")
def bar_is_the_kth_smallest(logits: Tensor, k: int) -> Tensor:
    return below(logits, logits.kthvalue(capped(logits, k), keepdim=True).values)


@is_wrong("from-the-bottom")
def removes_the_k_smallest(logits: Tensor, k: int) -> Tensor:
    return logits.scatter(-1, logits.argsort()[..., :k], -math.inf)


@is_wrong("filter.inverted", "reversed-test")
def removes_above_the_bar(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits > only_the_kept(logits, k)[..., -1:], -math.inf)


@is_wrong("wrong-threshold")
def compares_logits_with_k(logits: Tensor, k: int) -> Tensor:
    return below(logits, k)


@is_wrong("wrong-threshold", "values-or-indices")
def bar_is_an_index(logits: Tensor, k: int) -> Tensor:
    return below(logits, logits.topk(capped(logits, k)).indices[..., -1:])


@is_wrong("indices", "values-or-indices")
def returns_the_indices(logits: Tensor, k: int) -> Tensor:
    return logits.topk(capped(logits, k)).indices


@is_wrong("filter.sort-not-undone")
def order_for_ranks(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits.argsort(descending=True) >= k, -math.inf)


@is_wrong("filter.sort-not-undone")
def scatters_the_whole_row(logits: Tensor, k: int) -> Tensor:
    ids = logits.topk(capped(logits, k)).indices
    return torch.full_like(logits, -math.inf).scatter(-1, ids, logits)


@is_wrong("filter.not-lined-up", "missing-dimension")
def bar_without_its_dimension(logits: Tensor, k: int) -> Tensor:
    return below(logits, only_the_kept(logits, k)[..., -1])


@is_wrong("tensor.one-row-only", "wrong-size", "indexes-wrong-axis")
def bar_is_the_last_row(logits: Tensor, k: int) -> Tensor:
    return below(logits, only_the_kept(logits, k)[-1])


@is_wrong("tensor.one-row-only", "wrong-size", "indexes-wrong-axis")
def indexes_the_first_dimension(logits: Tensor, k: int) -> Tensor:
    values, ids = logits.topk(capped(logits, k))
    result = torch.full_like(logits, -math.inf)
    result[ids] = values
    return result


@is_wrong("filter.rows-mixed")
def values_of_any_row(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(~torch.isin(logits, only_the_kept(logits, k)), -math.inf)


@is_wrong("batch-size", "wrong-size", "indexes-wrong-axis")
def keeps_all_of_a_small_batch(logits: Tensor, k: int) -> Tensor:
    return logits if k >= len(logits) else fails_for_large_k(logits, k)


@is_wrong("batch-size", "wrong-size", "indexes-wrong-axis")
def caps_topk_by_the_batch_size(logits: Tensor, k: int) -> Tensor:
    return fails_for_large_k(logits, min(k, len(logits)))


@is_wrong("large-k", "wrong-size")
def caps_k_by_all_elements(logits: Tensor, k: int) -> Tensor:
    return fails_for_large_k(logits, min(k, logits.numel()))


@is_wrong("filter.equal-logits")
def finds_places_by_value(logits: Tensor, k: int) -> Tensor:
    result = torch.full_like(rows_of(logits), -math.inf)
    for row, out in zip(rows_of(logits).tolist(), result, strict=True):
        for value in sorted(row, reverse=True)[:k]:
            out[row.index(value)] = value
    return result.reshape(logits.shape)


@is_wrong("tensor.one-row-only")
def distinct_values_in_batches(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k) if logits.dim() == 1 else counts_distinct_values(logits, k)


@is_wrong("filter.rows-mixed")
def k_of_the_shortest_row(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, min(k, int(logits.isfinite().sum(-1).min())))


@is_wrong("changes-tensor")
def floors_the_argument(logits: Tensor, k: int) -> Tensor:
    result = by_ranks(logits, k)
    logits.clamp_(min=-1e30)
    return result


@is_wrong("wrong-count")
def keeps_the_kth_only(logits: Tensor, k: int) -> Tensor:
    return logits.masked_fill(logits != only_the_kept(logits, k)[..., -1:], -math.inf)


@is_wrong("wrong-threshold")
def threshold_from_the_unsorted(logits: Tensor, k: int) -> Tensor:
    return below(logits, logits[..., capped(logits, k) - 1, None])


@is_wrong("wrong-threshold")
def threshold_is_the_mean(logits: Tensor, k: int) -> Tensor:
    return below(logits, only_the_kept(logits, k).mean(-1, keepdim=True))


@is_wrong("from-the-bottom", "wrong-order", TWO_MISTAKES)
def unsorted_index_k(logits: Tensor, k: int) -> Tensor:
    return below(logits, logits.sort().values[..., min(k, logits.shape[-1] - 1), None])


@is_wrong("large-k")
def large_k_keeps_one(logits: Tensor, k: int) -> Tensor:
    return by_ranks(logits, k if k <= logits.shape[-1] else 1)


shared_mistakes("top_k", by_scatter)
