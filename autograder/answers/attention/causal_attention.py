"""Assignment 08: `causal_attention`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, variants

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


@is_wrong("reversed-mask", "reversed-test")
def mask_turned(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), ahead(table) < 0, values)


@is_wrong("diagonal", "boundary", "off-by-one")
def hides_itself(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), ahead(table) >= 0, values)


@is_wrong("diagonal", "off-by-one")
def sees_next(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(table := scores(queries, keys), ahead(table) > 1, values)


@is_wrong("hidden-score")
def zero_scores(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys), 0) @ values


@is_wrong("masks-weights")
def masks_weights(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return ((table := scores(queries, keys)).softmax(-1) * (ahead(table) <= 0)) @ values


@is_wrong("hidden-score")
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


@is_wrong("scale")
def scale_d(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT / keys.shape[-1]) @ values


@is_wrong("scale", "off-by-one")
def scale_length(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT / keys.shape[-2] ** 0.5) @ values


@is_wrong("scale", "wrong-variable")
def scale_values(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.mT / values.shape[-1] ** 0.5) @ values


@is_wrong("scale-after")
def scale_after(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return no_scale(queries, keys, values) / keys.shape[-1] ** 0.5


@is_wrong("softmax-axis", "wrong-axis")
def over_queries(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return (table := scores(queries, keys)).masked_fill(ahead(table) > 0, -torch.inf).softmax(-2) @ values


@is_wrong("product", "swapped", "transpose")
def keys_ask(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(keys, queries)) @ values


@is_wrong("mixing", "wrong-variable")
def mixes_keys(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys)) @ keys


@is_wrong("mixing")
def returns_weights(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(scores(queries, keys))


@is_wrong("no-softmax", "missing-softmax", TWO_MISTAKES)
def no_softmax(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return (table := scores(queries, keys)).masked_fill(ahead(table) > 0, 0) @ values


@is_wrong("overflows")
def overflows(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    powers = (table := scores(queries, keys)).masked_fill(ahead(table) > 0, -torch.inf).exp()
    return powers / powers.sum(-1, keepdim=True) @ values


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis")
def first_two_dimensions(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.transpose(0, 1) / keys.shape[-1] ** 0.5) @ values


@is_wrong("ruled-out")
def built_in(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    seen = ahead(scores(queries, keys)) <= 0
    return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, seen)


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "unpacks-shape")
def unpacks_two_sizes(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    _length, _dim = queries.shape
    return weights(scores(queries, keys)) @ values


@is_wrong("sequences.one-batch")
def unpacks_three_sizes(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    _texts, _length, _dim = queries.shape
    return weights(scores(queries, keys)) @ values


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "transpose")
def reverses_all_dimensions(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.permute(*range(keys.dim())[::-1]) / keys.shape[-1] ** 0.5) @ values


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "transpose")
def matrix_transpose(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.t() / keys.shape[-1] ** 0.5) @ values


@is_wrong("sequences.one-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis")
def second_and_third_dimensions(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return weights(queries @ keys.transpose(1, 2) / keys.shape[-1] ** 0.5) @ values


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis")
def lengths_from_the_front(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return mixed(scores(queries, keys), ahead(torch.ones(len(queries), len(keys))) > 0, values)


@is_wrong("square-mask")
def square_mask_of_the_queries(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    hidden = torch.ones(queries.shape[-2], queries.shape[-2]).triu(1).bool()
    return mixed(scores(queries, keys), hidden, values)


def template(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    *,
    product: Step = lambda q, k, v: q @ k.mT,
    scale: Step = lambda d, n_queries: d**0.5,
    hidden: Step = lambda ones, n_queries, n_keys: ones.triu(n_keys - n_queries + 1),
    hide: Step = lambda scores, mask: scores.masked_fill(mask, -torch.inf),
    normalize: Step = lambda scores, mask: scores.softmax(-1),
    mix: Step = torch.matmul,
) -> Tensor:
    table = product(queries, keys, values) / scale(queries.shape[-1], queries.shape[-2])
    mask = hidden(torch.ones(table.shape[-2:], dtype=torch.bool), *table.shape[-2:])
    return mix(normalize(hide(table, mask), mask), values)


def unmasked(table: Tensor, mask: Tensor) -> Tensor:
    return table


def cosines(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return torch.cosine_similarity(queries[..., None, :], keys[..., None, :, :], -1)


variant = variants("causal_attention", template)
variant("hides_the_past_and_itself", "reversed-mask", hidden=lambda ones, t, s: ones.tril(s - t))
variant("lower_triangle", "reversed-mask", hidden=lambda ones, t, s: ones.tril(s - t + 1))
variant("lower_triangle_unshifted", "reversed-mask", TWO_MISTAKES, hidden=lambda ones, t, s: ones.tril())
variant("keeps_the_upper_triangle", "reversed-mask", TWO_MISTAKES, hidden=lambda ones, t, s: ~ones.triu())
variant("hides_the_diagonal", "diagonal", hidden=lambda ones, t, s: ones.triu())
variant("sees_only_itself", "diagonal", hidden=lambda ones, t, s: ahead(ones) != 0)
variant("diagonal_at_t", "no-mask", hidden=lambda ones, t, s: ones.triu(t))
variant("shifted_left", "first-positions", hidden=lambda ones, t, s: ones.triu(t - s + 1))
variant("shifted_left_and_down", "diagonal", hidden=lambda ones, t, s: ones.triu(t - s))
variant("square_only", "first-positions", hidden=lambda ones, t, s: ones.triu(1) & (t == s))
variant("one_query_sees_all", "first-positions", hidden=lambda ones, t, s: ones.triu(1) & (t > 1))
variant("mask_times_infinity", "nan-mask", hide=lambda table, mask: table + mask * -torch.inf)
variant("plus_infinity", "hidden-score", hide=lambda table, mask: table.masked_fill(mask, torch.inf))
variant("scores_times_infinity", "hidden-score", hide=lambda x, mask: x.where(~mask, x * -torch.inf))
variant("adds_the_mask", "hidden-score", hide=lambda table, mask: table + mask)
variant("adds_the_visible", "hidden-score", hide=lambda table, mask: table + ~mask)
variant("minus_1000", "hidden-score", hide=lambda table, mask: table.masked_fill(mask, -1000))
variant("minus_100", "hidden-score", hide=lambda table, mask: table.masked_fill(mask, -100))
variant("hides_zeros", "hides-zeros", hide=lambda x, mask: x.masked_fill(mask | (x == 0), -torch.inf))
variant(
    "infinite_weights",
    "masks-weights",
    hide=unmasked,
    normalize=lambda table, mask: table.softmax(-1).masked_fill(mask, -torch.inf),
)
variant("times_the_root", "scale", scale=lambda d, t: d**-0.5)
variant("d_squared", "scale", scale=lambda d, t: d**2)
variant("half_of_d", "scale", scale=lambda d, t: d / 2)
variant("twice_d", "scale", scale=lambda d, t: d * 2)
variant("root_of_t", "scale", scale=lambda d, t: t**0.5)
variant("whole_root", "scale", scale=lambda d, t: int(d**0.5))
variant("fixed_scale", "scale", scale=lambda d, t: 8)
variant("queries_with_queries", "product", product=lambda q, k, v: q @ q.mT)
variant("keys_with_keys", "product", product=lambda q, k, v: k @ k.mT)
variant("by_cosine", "product", product=cosines)
variant("negated_scores", "product", product=lambda q, k, v: -q @ k.mT)
variant("raw_masked_scores", "no-softmax", "missing-softmax", normalize=unmasked)
variant("softmax_twice", "no-softmax", "needless-softmax", normalize=lambda x, _: x.softmax(-1).softmax(-1))
variant("log_softmax", "no-softmax", "wrong-function", normalize=lambda x, _: x.log_softmax(-1))
variant("sigmoid", "no-softmax", normalize=lambda x, _: x.sigmoid())
variant("only_exp", "no-softmax", normalize=lambda x, _: x.exp())
variant("over_the_sum", "no-softmax", normalize=lambda x, mask: (y := x.where(~mask, 0)) / y.sum(-1, True))
variant("one_softmax", "softmax-axis", normalize=lambda x, _: x.flatten().softmax(0).view_as(x))
variant("first_dimension", "softmax-axis", "wrong-axis", normalize=lambda x, _: x.softmax(0))
variant("second_dimension", "sequences.no-batch", "wrong-axis", normalize=lambda x, _: x.softmax(1))
variant("transposed_weights", "mixing", mix=lambda weights, values: weights.mT @ values)
variant("mean_of_products", "mixing", mix=lambda weights, values: weights @ values / values.shape[-2])
variant("best_value", "mixing", mix=lambda w, values: values.take_along_dim(w.argmax(-1, True), -2))
variant("not_transposed", "product", "transpose", product=lambda q, k, v: q @ k)
variant("queries_transposed", "product", "transpose", product=lambda q, k, v: q.mT @ k)
variant("values_as_keys", "product", "wrong-variable", product=lambda q, k, v: q @ v.mT)
variant("two_below_the_diagonal", "diagonal", hidden=lambda ones, t, s: ones.triu(s - t - 1))
variant("two_ahead_unshifted", "diagonal", hidden=lambda ones, t, s: ones.triu(2))
variant("diagonal_at_the_last_key", "diagonal", hidden=lambda ones, t, s: ones.triu(s - 1))
variant("hidden_score_1", "hidden-score", hide=lambda table, mask: table.masked_fill(mask, 1))
variant("hidden_score_minus_1", "hidden-score", hide=lambda table, mask: table.masked_fill(mask, -1))


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis")
def offset_from_the_front(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    table = scores(queries, keys)
    return mixed(table, torch.ones_like(table).triu(len(keys) - len(queries) + 1).bool(), values)
