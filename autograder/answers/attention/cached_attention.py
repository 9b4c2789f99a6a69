"""Assignment 08: `cached_attention`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, same, variants

is_wrong, is_valid = partial(wrong, "cached_attention"), valid("cached_attention")
Attend = Callable[..., Tensor]


def grown(keys: Tensor, values: Tensor, cache: Any, dim: int = -2) -> tuple[Tensor, Tensor]:
    return (torch.cat([cache[0], keys], dim), torch.cat([cache[1], values], dim)) if cache else (keys, values)


@is_valid
def from_an_empty_cache(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    whole = grown(keys, values, cache or (keys[..., :0, :], values[..., :0, :]))
    return attend(queries, *whole), whole


@is_valid
def on_copies(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    keys, values = grown(keys.clone(), values.clone(), cache)
    return attend(queries, keys, values), (keys, values)


@is_wrong("new-first", "swapped")
def new_first(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    whole = grown(cache[0], cache[1], (keys, values)) if cache else (keys, values)
    return attend(queries, *whole), whole


@is_wrong("attends-to-part")
def attends_to_new(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, keys, values), grown(keys, values, cache)


@is_wrong("attends-to-part")
def attends_to_old(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *(cache or (keys, values))), grown(keys, values, cache)


@is_wrong("forgets")
def forgets(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), (keys, values)


@is_wrong("forgets")
def stale(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), cache or (keys, values)


@is_wrong("swapped")
def swapped(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), grown(keys, values, cache)[::-1]


@is_wrong("join", "wrong-axis", "wrong-size", "indexes-wrong-axis")
def first_dimension(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache, 0)), grown(keys, values, cache, 0)


@is_wrong("join", "wrong-axis")
def last_dimension(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache, -1)), grown(keys, values, cache, -1)


@is_wrong("first-call", "used-none")
def needs_cache(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return on_copies(queries, keys, values, (cache[0], cache[1]), attend)


@is_wrong("result")
def flat_result(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), *grown(keys, values, cache)


@is_wrong("result")
def only_output(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache))


@is_wrong("dtype")
def in_float32(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    output, (keys, values) = on_copies(queries, keys, values, cache, attend)
    return output, (keys.float(), values.float())


def template(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    cache: Any,
    attend: Attend,
    *,
    start: Step = lambda keys, values: None,
    read: Step = same,
    join_keys: Step = lambda old, new: torch.cat([old, new], -2),
    join_values: Step = lambda old, new: torch.cat([old, new], -2),
    call: Step = lambda attend, q, k, v: attend(q, k, v),
    result: Step = lambda output, whole, cache: (output, whole),
) -> Any:
    if earlier := cache or start(keys, values):
        old_keys, old_values = read(earlier)
        keys, values = join_keys(old_keys, keys), join_values(old_values, values)
    return result(call(attend, queries, keys, values), (keys, values), cache)


def both(join: Step) -> dict[str, Step]:
    return {"join_keys": join, "join_values": join}


def zeros(keys: Tensor, values: Tensor) -> list[Tensor]:
    return [torch.zeros_like(x[..., :1, :]) for x in (keys, values)]


variant = variants("cached_attention", template)
variant("starts_with_the_new", "first-call", start=lambda keys, values: (keys, values))
variant("starts_with_zeros", "first-call", start=zeros)
variant("no_first_cache", "first-call", result=lambda output, whole, cache: (output, cache and whole))
variant("first_output_only", "first-call", result=lambda out, whole, cache: (out, whole) if cache else out)
variant("unpacks_values_first", "swapped", read=lambda cache: cache[::-1])
variant("old_keys_twice", "swapped", read=lambda cache: (cache[0], cache[0]))
variant("old_values_twice", "swapped", read=lambda cache: (cache[1], cache[1]))
variant("last_position_only", "forgets", read=lambda cache: [x[..., -1:, :] for x in cache])
variant("new_keys_first", "new-first", join_keys=lambda old, new: torch.cat([new, old], -2))
variant("new_values_first", "new-first", join_values=lambda old, new: torch.cat([new, old], -2))
variant("old_values_lost", "forgets", join_values=lambda old, new: new)
variant("old_keys_lost", "forgets", join_keys=lambda old, new: new)
variant("ignores_the_cache", "forgets", **both(lambda old, new: new))
variant("ignores_the_new", "forgets", **both(lambda old, new: old))
variant("adds", "join", **both(torch.add))
variant("stacks", "join", **both(lambda old, new: torch.stack([old, new], -2)))
variant("stacks_in_front", "join", **both(lambda old, new: torch.stack([old, new])))
variant("dimension_1", "join", "wrong-axis", **both(lambda old, new: torch.cat([old, new], 1)))
variant("values_before_keys", "sequences.attend", call=lambda attend, q, k, v: attend(q, v, k))
variant("keys_first", "sequences.attend", call=lambda attend, q, k, v: attend(k, q, v))
variant("keys_as_queries", "sequences.attend", call=lambda attend, q, k, v: attend(k, k, v))
variant("last_query_only", "all-queries", call=lambda attend, q, k, v: attend(q[..., -1:, :], k, v))
variant(
    "own_attention",
    "sequences.own-attention",
    call=lambda attend, q, k, v: torch.nn.functional.scaled_dot_product_attention(q, k, v),
)
variant("cache_first", "result", result=lambda output, whole, cache: (whole, output))
variant("only_the_cache", "result", result=lambda output, whole, cache: whole)
variant("returns_the_argument", "forgets", result=lambda output, whole, cache: (output, cache))
variant("adds_the_keys", "join", join_keys=torch.add)


@is_wrong("first-call")
def empty_cache_without_batch(
    queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend
) -> Any:
    empty = keys.new_zeros(0, keys.shape[-1])
    return on_copies(queries, keys, values, cache or (empty, empty), attend)
