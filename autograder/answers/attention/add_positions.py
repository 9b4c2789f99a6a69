"""Assignment 08: `add_positions`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, variants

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


@is_wrong("slice", TWO_MISTAKES)
def whole_table(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + table


@is_wrong("one-row")
def one_row(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, vectors.shape[-2])[0]


@is_wrong("slice", "length-for-end")
def slice_to_length(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    rows(table, start, vectors.shape[-2])
    return vectors + table[start : vectors.shape[-2]]


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "wrong-axis", "off-by-one")
def length_of_batch(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, len(vectors))


@is_wrong("length", "off-by-one", "wrong-axis", "wrong-size")
def length_of_vector(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, vectors.shape[-1])


@is_wrong("combined")
def only_positions(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return rows(table, start, vectors.shape[-2]).expand_as(vectors)


@is_wrong("combined")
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


@is_wrong("limit", "hard-coded")
def error_ignores_start(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    rows(table, 0, vectors.shape[-2])
    return no_error(vectors, table, start)


@is_wrong("changes-tensor")
def in_place(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    vectors += rows(table, start, vectors.shape[-2])
    return vectors


@is_wrong("sequences.no-batch", "wrong-size", "indexes-wrong-axis", "unpacks-shape")
def unpacks_two_sizes(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    length, _dim = vectors.shape
    return vectors + rows(table, start, length)


@is_wrong("sequences.one-batch")
def unpacks_three_sizes(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    _texts, length, _dim = vectors.shape
    return vectors + rows(table, start, length)


@is_wrong("length", "wrong-axis", "wrong-size", "indexes-wrong-axis")
def length_from_dimension_1(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + rows(table, start, vectors.shape[1])


@is_wrong("no-error")
def by_an_index(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    return vectors + table[torch.arange(vectors.shape[-2]) + start]


def template(
    vectors: Tensor,
    table: Tensor,
    start: int = 0,
    *,
    refuses: Step = lambda start, length, table: start + length > len(table),
    pick: Step = lambda table, start, length: table[start : start + length],
    combine: Step = torch.add,
) -> Tensor:
    if refuses(start, vectors.shape[-2], table):
        raise ValueError("too long")
    return combine(vectors, pick(table, start, vectors.shape[-2]))


def never(*_: object) -> bool:
    return False


variant = variants("add_positions", template)
variant("one_row_late", "shifted", pick=lambda table, start, n: table[start + 1 : start + n + 1])
variant("one_row_early", "shifted", pick=lambda table, start, n: table[torch.arange(n) + start - 1])
variant("from_the_end", "shifted", pick=lambda table, start, n: table[-n:])
variant("one_row_short", "slice", pick=lambda table, start, n: table[start : start + n - 1])
variant("one_row_more", "slice", pick=lambda table, start, n: table[start : start + n + 1])
variant("to_the_end", "slice", pick=lambda table, start, n: table[start:])
variant("slices_columns", "slice", pick=lambda table, start, n: table[..., start : start + n])
variant("last_row_for_all", "one-row", pick=lambda table, start, n: table[start + n - 1])
variant("sum_of_rows", "one-row", pick=lambda table, start, n: table[start : start + n].sum(0))
variant("position_numbers", "combined", pick=lambda table, start, n: torch.arange(n)[:, None] + start)
variant("subtracts", "combined", combine=torch.sub)
variant("multiplies", "combined", combine=torch.mul)
variant("averages", "combined", combine=lambda vectors, rows: (vectors + rows) / 2)
variant("scales_the_vectors", "combined", combine=lambda x, rows: x * x.shape[-1] ** 0.5 + rows)
variant("only_vectors", "combined", combine=lambda vectors, rows: vectors)
variant("allows_one_more", "limit", refuses=lambda start, n, table: start + n - 1 > len(table))
variant("tests_only_start", "limit", refuses=lambda start, n, table: start >= len(table))
variant("compares_with_d", "limit", refuses=lambda start, n, table: start + n > table.shape[-1])
variant("needs_an_exact_fit", "limit", refuses=lambda start, n, table: start + n != len(table))
variant("refuses_spare_rows", "limit", refuses=lambda start, n, table: start + n < len(table))
variant("wraps", "no-error", refuses=never, pick=lambda t, start, n: t[(torch.arange(n) + start) % len(t)])
variant(
    "repeats_the_last_row",
    "no-error",
    refuses=never,
    pick=lambda table, start, n: table[(torch.arange(n) + start).clamp(max=len(table) - 1)],
)
variant("row_after_the_last", "one-row", pick=lambda table, start, n: table[start + n])
variant("first_row_for_all", "one-row", pick=lambda table, start, n: table[0])
variant("rows_before_the_end", "slice", pick=lambda table, start, n: table[: start + n])


@is_wrong("no-error")
def none_for_too_long(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor | None:
    return no_error(vectors, table, start) if start + vectors.shape[-2] <= len(table) else None


@is_wrong("limit", "wrong-size", "indexes-wrong-axis")
def limit_from_the_batch(vectors: Tensor, table: Tensor, start: int = 0) -> Tensor:
    rows(table, start, len(vectors))
    return no_error(vectors, table, start)
