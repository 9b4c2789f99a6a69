"""Assignment 08: `cached_attention`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import valid, wrong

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


@is_wrong("attends-to-new")
def attends_to_new(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, keys, values), grown(keys, values, cache)


@is_wrong("attends-to-old")
def attends_to_old(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *(cache or (keys, values))), grown(keys, values, cache)


@is_wrong("forgets")
def forgets(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), (keys, values)


@is_wrong("stale")
def stale(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), cache or (keys, values)


@is_wrong("swapped")
def swapped(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), grown(keys, values, cache)[::-1]


@is_wrong("joins-first-dimension", "wrong-axis", "first-for-last")
def first_dimension(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache, 0)), grown(keys, values, cache, 0)


@is_wrong("joins-columns", "wrong-axis")
def last_dimension(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache, -1)), grown(keys, values, cache, -1)


@is_wrong("needs-cache", "used-none")
def needs_cache(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return on_copies(queries, keys, values, (cache[0], cache[1]), attend)


@is_wrong("flat-result")
def flat_result(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache)), *grown(keys, values, cache)


@is_wrong("only-output")
def only_output(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    return attend(queries, *grown(keys, values, cache))


@is_wrong("dtype")
def in_float32(queries: Tensor, keys: Tensor, values: Tensor, cache: Any, attend: Attend) -> Any:
    output, (keys, values) = on_copies(queries, keys, values, cache, attend)
    return output, (keys.float(), values.float())
