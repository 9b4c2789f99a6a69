"""Assignment 08: `causal_attention`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "causal_attention"), valid("causal_attention")


def scores(queries: Tensor, keys: Tensor) -> Tensor:
    return queries @ keys.mT / queries.shape[-1] ** 0.5


def ahead(table: Tensor) -> Tensor:
    """Return how far each key lies after each query."""
    asked, length = table.shape[-2:]
    return torch.arange(length) - torch.arange(length - asked, length)[:, None]


def weights(table: Tensor, fill: float = -torch.inf) -> Tensor:
    return table.masked_fill(ahead(table) > 0, fill).softmax(-1)


def mixed(table: Tensor, hidden: Tensor, values: Tensor) -> Tensor:
    return table.masked_fill(hidden, -torch.inf).softmax(-1) @ values


@is_valid
def one_query_at_a_time(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    ends = range(keys.shape[-2] - queries.shape[-2] + 1, keys.shape[-2] + 1)
    rows = [
        scores(queries[..., [i], :], keys[..., :end, :]).softmax(-1) @ values[..., :end, :]
        for i, end in enumerate(ends)
    ]
    return torch.cat(rows, -2)


@is_valid
def by_a_huge_penalty(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys), -1e9) @ values


@is_valid
def by_adding_the_mask(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    table = torch.einsum("...td,...sd->...ts", queries, keys) / torch.tensor(keys.shape[-1]).sqrt()
    mask = torch.full(table.shape[-2:], -torch.inf).triu(table.shape[-1] - table.shape[-2] + 1)
    return torch.softmax(table + mask, dim=-1) @ values


@is_wrong("no-mask")
def no_mask(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return scores(queries, keys).softmax(-1) @ values


@is_wrong("sees-future-only", "reversed-test")
def mask_turned(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), ahead(table) < 0, values)


@is_wrong("hides-itself", "boundary", "off-by-one")
def hides_itself(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), ahead(table) >= 0, values)


@is_wrong("sees-next", "off-by-one")
def sees_next(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), ahead(table) > 1, values)


@is_wrong("zero-scores")
def zero_scores(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys), 0) @ values


@is_wrong("masks-weights")
def masks_weights(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return ((table := scores(queries, keys)).softmax(-1) * (ahead(table) <= 0)) @ values


@is_wrong("small-penalty")
def small_penalty(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return ((table := scores(queries, keys)) - 100 * (ahead(table) > 0)).softmax(-1) @ values


@is_wrong("first-positions")
def first_positions(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), torch.ones_like(table).triu(1).bool(), values)


@is_wrong("square-mask")
def square_mask(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(scores(queries, keys), torch.ones(keys.shape[-2], keys.shape[-2]).triu(1).bool(), values)


@is_wrong("no-scale")
def no_scale(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT) @ values


@is_wrong("scale-d")
def scale_d(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT / keys.shape[-1]) @ values


@is_wrong("scale-length", "off-by-one")
def scale_length(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT / keys.shape[-2] ** 0.5) @ values


@is_wrong("scale-values", "wrong-variable")
def scale_values(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT / values.shape[-1] ** 0.5) @ values


@is_wrong("scale-after")
def scale_after(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return no_scale(queries, keys, values) / keys.shape[-1] ** 0.5


@is_wrong("softmax-over-queries", "wrong-axis")
def over_queries(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return (table := scores(queries, keys)).masked_fill(ahead(table) > 0, -torch.inf).softmax(-2) @ values


@is_wrong("keys-ask", "swapped")
def keys_ask(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(keys, queries)) @ values


@is_wrong("mixes-keys", "wrong-variable")
def mixes_keys(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys)) @ keys


@is_wrong("returns-weights")
def returns_weights(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys))


@is_wrong("no-softmax", "missing-softmax")
def no_softmax(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return (table := scores(queries, keys)).masked_fill(ahead(table) > 0, 0) @ values


@is_wrong("overflows")
def overflows(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    powers = (table := scores(queries, keys)).masked_fill(ahead(table) > 0, -torch.inf).exp()
    return powers / powers.sum(-1, keepdim=True) @ values


@is_wrong("full-transpose", "first-for-last", "wrong-axis")
def first_two_dimensions(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.transpose(0, 1) / keys.shape[-1] ** 0.5) @ values


@is_wrong("ruled-out")
def built_in(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    seen = ahead(scores(queries, keys)) <= 0
    return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, seen)
