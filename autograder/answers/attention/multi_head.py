"""Assignment 08: `multi_head`."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, same, variants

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


@is_wrong("layout")
def no_transposes(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*(x.unflatten(-1, (heads, -1)) for x in (queries, keys, values))).flatten(-2)


@is_wrong("reshape-to-split")
def reshapes_to_split(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.reshape(*x.shape[:-2], heads, x.shape[-2], -1) for x in (queries, keys, values))
    return joined(attend(*parts))


@is_wrong("reshape-to-split", TWO_MISTAKES)
def reshapes_both_ways(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.reshape(*x.shape[:-2], heads, x.shape[-2], -1) for x in (queries, keys, values))
    return attend(*parts).reshape(queries.shape)


@is_wrong("reshape-to-join")
def reshapes_to_join(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).reshape(queries.shape)


@is_wrong("columns")
def interleaved(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.unflatten(-1, (-1, heads)).movedim(-1, -3) for x in (queries, keys, values))
    return attend(*parts).movedim(-3, -1).flatten(-2)


@is_wrong("size-for-count")
def size_for_count(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return joined(attend(*split(queries.shape[-1] // heads, queries, keys, values)))


@is_wrong("join")
def not_joined(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values))


@is_wrong("join")
def adds_heads(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).sum(-3)


@is_wrong("join")
def averages_heads(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).mean(-3)


@is_wrong("sequences.own-attention")
def own_attention(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    q, k, v = split(heads, queries, keys, values)
    return joined(torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True))


@is_wrong("one-length")
def one_length(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    shape = (*queries.shape[:-1], heads, queries.shape[-1] // heads)
    return joined(attend(*(x.reshape(shape).transpose(-3, -2) for x in (queries, keys, values))))


@is_wrong("sequences.one-batch")
def three_dimensions(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    _texts, _length, _dim = queries.shape
    return joined(attend(*split(heads, queries, keys, values)))


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis")
def no_batches(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.reshape(len(x), heads, -1).transpose(0, 1) for x in (queries, keys, values))
    return attend(*parts).transpose(0, 1).reshape(len(queries), -1)


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis")
def from_the_front(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.unflatten(-1, (heads, -1)).transpose(0, 1) for x in (queries, keys, values))
    return attend(*parts).transpose(0, 1).flatten(-2)


@is_wrong("reshape-to-join")
def flattens_to_join(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*split(heads, queries, keys, values)).flatten(-2)


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "unpacks-shape")
def unpacks_two_sizes(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    _length, _dim = queries.shape
    return joined(attend(*split(heads, queries, keys, values)))


@is_wrong("sequences.one-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis")
def transposes_1_and_2(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    parts = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (queries, keys, values))
    return attend(*parts).transpose(1, 2).flatten(-2)


def template(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    heads: int,
    attend: Attend,
    *,
    columns: Step = lambda x, head, size: x[..., head * size : (head + 1) * size],
    call: Step = lambda attend, q, k, v: attend(q, k, v),
    join: Step = lambda results: torch.cat(results, -1),
) -> Tensor:
    size = queries.shape[-1] // heads
    per_head = ([columns(x, head, size) for x in (queries, keys, values)] for head in range(heads))
    return join([call(attend, *parts) for parts in per_head])


variant = variants("multi_head", template)
variant("overlapping", "columns", columns=lambda x, head, size: x[..., head : head + size])
variant("one_column_each", "columns", columns=lambda x, head, size: x[..., head : head + 1])
variant("always_the_first", "columns", columns=lambda x, head, size: x[..., :size])
variant("all_so_far", "columns", columns=lambda x, head, size: x[..., : (head + 1) * size])
variant("ends_at_size", "one-head", columns=lambda x, head, size: x[..., head * size : size])
variant("one_column_short", "columns", columns=lambda x, h, size: x[..., h * size : (h + 1) * size - 1])
variant("all_for_each", "no-split", columns=lambda x, head, size: x)
variant("strided", "columns", columns=lambda x, head, size: x[..., head :: x.shape[-1] // size])
variant("slices_rows", "splits-positions", columns=lambda x, h, size: x[h * size : (h + 1) * size])
variant("slices_dimension_1", "sequences.no-batch", columns=lambda x, h, n: x[:, h * n : (h + 1) * n])
variant("keys_first", "sequences.attend", call=lambda attend, q, k, v: attend(k, q, v))
variant("values_before_keys", "sequences.attend", call=lambda attend, q, k, v: attend(q, v, k))
variant("keys_as_values", "sequences.attend", call=lambda attend, q, k, v: attend(q, k, k))
variant("only_queries", "sequences.attend", call=lambda attend, q, k, v: attend(q, q, q))
variant("scales", "sequences.own-attention", call=lambda f, q, k, v: f(q, k, v) / q.shape[-1] ** 0.5)
variant(
    "own_unmasked_attention",
    "sequences.own-attention",
    call=lambda attend, q, k, v: torch.nn.functional.scaled_dot_product_attention(q, k, v),
)
variant("transposed_heads", "layout", call=lambda attend, q, k, v: attend(q.mT, k.mT, v.mT).mT)
variant("joins_positions", "join", join=lambda results: torch.cat(results, -2))
variant("joins_dimension_0", "join", join=torch.cat)
variant("joins_dimension_1", "sequences.no-batch", join=lambda results: torch.cat(results, 1))
variant("stacks", "join", join=torch.stack)
variant("stacks_last", "join", join=lambda results: torch.stack(results, -1))
variant("not_flattened", "join", join=lambda results: torch.stack(results, -2))
variant("interleaves_results", "join", join=lambda results: torch.stack(results, -1).flatten(-2))
variant("reversed_heads", "join", join=lambda results: torch.cat(results[::-1], -1))
variant("as_a_list", "join", join=same)
variant("first_head_only", "one-head", join=lambda results: results[0])
variant("last_head_only", "one-head", join=lambda results: results[-1])
variant("over_heads", "join", join=lambda results: torch.cat(results, -1) / len(results))
variant("flattens_everything", "join", join=lambda results: torch.cat(results, -1).flatten())


@is_wrong("splits-positions", "wrong-axis", "missing-axis")
def chunks_positions(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    chunks = (x.chunk(heads, -2) for x in (queries, keys, values))
    return torch.cat([attend(*own) for own in zip(*chunks, strict=False)], -1)


@is_wrong("size-for-count")
def splits_by_heads(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    chunks = (x.split(heads, -1) for x in (queries, keys, values))
    return torch.cat([attend(*own) for own in zip(*chunks, strict=True)], -1)


@is_wrong("layout")
def transposes_back_only(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return joined(attend(*(x.unflatten(-1, (heads, -1)) for x in (queries, keys, values))))


@is_wrong("not-all-split", "symptom.matmul")
def splits_only_queries(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return torch.cat([attend(own, keys, values) for own in queries.chunk(heads, -1)], -1)


@is_wrong("not-all-split")
def whole_values(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    pairs = zip(queries.chunk(heads, -1), keys.chunk(heads, -1), strict=True)
    return torch.cat([attend(*pair, values) for pair in pairs], -1)


@is_wrong("size-for-count")
def slices_of_size_heads(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return template(
        queries, keys, values, heads, attend, columns=lambda x, h, _: x[..., h * heads :][..., :heads]
    )


@is_wrong("layout", "wrong-axis")
def swaps_the_last_two(queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend) -> Tensor:
    return attend(*(x.unflatten(-1, (heads, -1)).mT for x in (queries, keys, values))).mT.flatten(-2)


@is_wrong("reshape-to-split")
def reshapes_and_concatenates(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend
) -> Tensor:
    parts = (x.reshape(heads, *x.shape[:-1], -1) for x in (queries, keys, values))
    return torch.cat(list(attend(*parts)), -1)


@is_wrong("sequences.no-batch")
def one_length_in_batches(
    queries: Tensor, keys: Tensor, values: Tensor, heads: int, attend: Attend
) -> Tensor:
    return (one_head_at_a_time if queries.dim() == 2 else one_length)(queries, keys, values, heads, attend)
