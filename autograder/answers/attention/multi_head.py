"""Assignment 08: `multi_head`."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "multi_head"), valid("multi_head")
Attend = Callable[..., Tensor]


def split(heads: int, *tensors: Tensor) -> list[Tensor]:
    return [x.unflatten(-1, (heads, -1)).transpose(-3, -2) for x in tensors]


def joined(results: Tensor) -> Tensor:
    return results.transpose(-3, -2).flatten(-2)


@is_valid
def one_head_at_a_time(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    chunks = (x.chunk(heads, -1) for x in (queries, keys, values))
    return torch.cat([attend(*own) for own in zip(*chunks, strict=True)], -1)


@is_valid
def heads_in_front(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    stacks = (torch.stack(x.chunk(heads, -1)) for x in (queries, keys, values))
    return torch.cat(list(attend(*stacks)), -1)


@is_wrong("no-split")
def no_split(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(queries, keys, values)


@is_wrong("heads-as-positions")
def no_transposes(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*(x.unflatten(-1, (heads, -1)) for x in (queries, keys, values))).flatten(-2)


@is_wrong("reshape-to-split")
def reshapes_to_split(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.reshape(*x.shape[:-2], heads, x.shape[-2], -1) for x in (queries, keys, values))
    return joined(attend(*parts))


@is_wrong("reshape-to-split")
def reshapes_both_ways(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.reshape(*x.shape[:-2], heads, x.shape[-2], -1) for x in (queries, keys, values))
    return attend(*parts).reshape(queries.shape)


@is_wrong("reshape-to-join")
def reshapes_to_join(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).reshape(queries.shape)


@is_wrong("interleaved")
def interleaved(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.unflatten(-1, (-1, heads)).movedim(-1, -3) for x in (queries, keys, values))
    return attend(*parts).movedim(-3, -1).flatten(-2)


@is_wrong("size-for-count")
def size_for_count(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return joined(attend(*split(queries.shape[-1] // heads, queries, keys, values)))


@is_wrong("not-joined")
def not_joined(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values))


@is_wrong("adds-heads")
def adds_heads(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).sum(-3)


@is_wrong("adds-heads")
def averages_heads(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).mean(-3)


@is_wrong("own-attention")
def own_attention(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    q, k, v = split(heads, queries, keys, values)
    return joined(torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True))


@is_wrong("one-length")
def one_length(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    shape = (*queries.shape[:-1], heads, queries.shape[-1] // heads)
    return joined(attend(*(x.reshape(shape).transpose(-3, -2) for x in (queries, keys, values))))


@is_wrong("three-dimensions-only")
def three_dimensions(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    _texts, _length, _dim = queries.shape
    return joined(attend(*split(heads, queries, keys, values)))


@is_wrong("one-text-only", "first-for-last", "wrong-axis")
def no_batches(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.reshape(len(x), heads, -1).transpose(0, 1) for x in (queries, keys, values))
    return attend(*parts).transpose(0, 1).reshape(len(queries), -1)


@is_wrong("one-text-only", "first-for-last", "wrong-axis")
def from_the_front(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.unflatten(-1, (heads, -1)).transpose(0, 1) for x in (queries, keys, values))
    return attend(*parts).transpose(0, 1).flatten(-2)


@is_wrong("reshape-to-join")
def flattens_to_join(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).flatten(-2)
