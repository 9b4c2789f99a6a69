"""Assignment 08: `add_positions`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "add_positions"), valid("add_positions")


def rows(table: Tensor, start: int, length: int) -> Tensor:
    if start + length > len(table):
        raise ValueError("too long")
    return table[start : start + length]


@is_valid
def by_narrow(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    rows(table, start, vectors.size(-2))
    return table.narrow(0, start, vectors.size(-2)) + vectors


@is_valid
def one_position_at_a_time(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    result = vectors.clone()
    for t, row in enumerate(rows(table, start, vectors.shape[-2])):
        result[..., t, :] += row
    return result


@is_wrong("ignores-start", "hard-coded")
def from_zero(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, 0, len(rows(table, start, vectors.shape[-2])))


@is_wrong("whole-table")
def whole_table(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + table


@is_wrong("one-row")
def one_row(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, vectors.shape[-2])[0]


@is_wrong("slice-to-length")
def slice_to_length(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    rows(table, start, vectors.shape[-2])
    return vectors + table[start : vectors.shape[-2]]


@is_wrong("length-of-batch", "first-for-last", "wrong-axis", "off-by-one")
def length_of_batch(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, len(vectors))


@is_wrong("length-of-vector", "off-by-one", "wrong-axis")
def length_of_vector(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, vectors.shape[-1])


@is_wrong("only-positions")
def only_positions(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return rows(table, start, vectors.shape[-2]).expand_as(vectors)


@is_wrong("joins")
def joins(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return torch.cat([vectors, only_positions(vectors, table, start)], -1)


@is_wrong("no-error")
def no_error(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + table[start : start + vectors.shape[-2]]


@is_wrong("refuses-last-row", "boundary")
def refuses_last_row(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    if start + vectors.shape[-2] >= len(table):
        raise ValueError("too long")
    return no_error(vectors, table, start)


@is_wrong("error-ignores-start", "hard-coded")
def error_ignores_start(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    rows(table, 0, vectors.shape[-2])
    return no_error(vectors, table, start)


@is_wrong("changes-tensor")
def in_place(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    vectors += rows(table, start, vectors.shape[-2])
    return vectors
