"""Checks for `multi_head` and `cached_attention`. Both get a toy attention, with no softmax or mask."""

import math

import torch
from torch import Tensor, tensor

from course_utils.checks.attention.batches import expect_same_in_batches
from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import AnswerTrial, Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

ATTEND = Typed("lambda q, k, v: q @ k.mT @ v")
QUERIES = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 2.0, 0.0]]
KEYS = [[1.0, 0.0, 1.0, 1.0], [0.0, 2.0, 0.0, 1.0]]
VALUES = [[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]
TWO_HEADS = [[1.0, 2.0, 10.0, 12.0], [10.0, 12.0, 6.0, 8.0]]


def qkv() -> list[Tensor]:
    return [tensor(rows) for rows in (QUERIES, KEYS, VALUES)]


@checks("multi_head")
def one_head(probe: Probe) -> None:
    probe(*qkv(), 1, ATTEND).gives(tensor([[7.0, 10.0, 13.0, 16.0], [12.0, 16.0, 20.0, 24.0]]))


@checks("multi_head")
def two_heads(probe: Probe) -> None:
    probe(*qkv(), 2, ATTEND).gives(tensor(TWO_HEADS))


@checks("multi_head")
def more_heads_than_columns_each(probe: Probe) -> None:
    probe(*qkv(), 4, ATTEND).gives(tensor([[1.0, 0.0, 0.0, 12.0], [0.0, 12.0, 6.0, 0.0]]))


@checks("multi_head")
def fewer_queries(probe: Probe) -> None:
    probe(tensor(QUERIES[1:]), *qkv()[1:], 2, ATTEND).gives(tensor(TWO_HEADS[1:]))


@checks("multi_head")
def batches(probe: Probe) -> None:
    expect_same_in_batches(probe, qkv(), [2, ATTEND], tensor(TWO_HEADS))


@cases("multi_head", 50)
def from_heads(draw: Draw) -> Case | None:
    """Draw each head separately, and concatenate them."""
    batch, n_queries, dtype = draw.batch(), draw.integer(1, 3), draw.dtype()
    length = n_queries + (draw.integer(1, 2) if draw.maybe("fewer") else 0)
    heads, dim = draw.integer(1, 3), draw.integer(1, 3)
    if math.prod(batch) * length * heads * dim > 36:
        return None
    lengths = n_queries, length, length
    inputs = [[draw.tensor((*batch, n, dim), dtype) for n in lengths] for _ in range(heads)]
    per_head = [[*head, ATTEND.value()(*head)] for head in inputs]
    *wide, expected = (torch.cat(parts, -1) for parts in zip(*per_head, strict=True))
    return lambda probe, hint: probe(*wide, heads, ATTEND).gives(expected, hint, atol=1e-4)


def expect_cached(trial: AnswerTrial, output: Tensor, keys: Tensor, values: Tensor, hint: str = "") -> None:
    trial.gives((output, (keys, values)), hint, atol=1e-4)
    dtypes = {part.dtype for part in (trial.result[0], *trial.result[1])} - {output.dtype}
    if dtypes and trial.probe.strict:
        raise trial.fault("slip.dtype", gave=str(dtypes.pop()), expected=str(output.dtype))


@checks("cached_attention")
def first_call(probe: Probe) -> None:
    keys, values = tensor([[1.0], [2.0]]), tensor([[10.0], [100.0]])
    trial = probe(tensor([[1.0], [3.0]]), keys, values, None, ATTEND)
    expect_cached(trial, tensor([[210.0], [630.0]]), keys, values)


@checks("cached_attention")
def one_more_token(probe: Probe) -> None:
    # This attention accepts any shapes, so that a wrong join gives a result to recognize, and not an error.
    totals, cache = Typed("lambda q, k, v: q + k.sum() - v.sum()"), (tensor([[1.0]]), tensor([[10.0]]))
    trial = probe(tensor([[500.0]]), tensor([[2.0]]), tensor([[20.0]]), cache, totals)
    expect_cached(trial, tensor([[473.0]]), tensor([[1.0], [2.0]]), tensor([[10.0], [20.0]]))
    cache = tensor([[1.0], [2.0]]), tensor([[10.0], [100.0]])
    trial = probe(tensor([[2.0]]), tensor([[3.0]]), tensor([[1000.0]]), cache, ATTEND)
    keys, values = tensor([[1.0], [2.0], [3.0]]), tensor([[10.0], [100.0], [1000.0]])
    expect_cached(trial, tensor([[6420.0]]), keys, values)


@checks("cached_attention")
def cache_in_a_batch(probe: Probe) -> None:
    cache = tensor([[[1.0]], [[2.0]]]), tensor([[[10.0]], [[20.0]]])
    trial = probe(torch.ones(2, 1, 1), tensor([[[3.0]], [[4.0]]]), tensor([[[1.0]], [[2.0]]]), cache, ATTEND)
    keys, values = tensor([[[1.0], [3.0]], [[2.0], [4.0]]]), tensor([[[10.0], [1.0]], [[20.0], [2.0]]])
    expect_cached(trial, tensor([[[13.0]], [[48.0]]]), keys, values)


@cases("cached_attention", 50)
def from_a_whole_text(draw: Draw) -> Case | None:
    """Draw a whole sequence, and split it into a cached part and a new part."""
    batch, dim, dtype = draw.batch(), draw.integer(1, 3), draw.dtype()
    old, new = draw.integer(1, 3) if draw.usually("cache") else 0, draw.integer(1, 3)
    if math.prod(batch) * (old + new) * dim > 36:
        return None
    queries, keys, values = (draw.tensor((*batch, n, dim), dtype) for n in (new, old + new, old + new))
    (old_keys, new_keys), (old_values, new_values) = (whole.split([old, new], -2) for whole in (keys, values))
    arguments = queries, new_keys, new_values, (old_keys, old_values) if old else None, ATTEND
    output = ATTEND.value()(queries, keys, values)
    return lambda probe, hint: expect_cached(probe(*arguments), output, keys, values, hint)
