"""Assignment 06: `mean_init`."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.adaptive_tokenization import Ids

is_wrong, is_valid = partial(wrong, "mean_init"), valid("mean_init")


@is_valid
def row_by_row(weight: Tensor, sequences: list[Ids]) -> Tensor:
    result = weight.new_zeros(len(weight) + len(sequences), weight.shape[1])
    result[: len(weight)] = weight
    for row, pieces in enumerate(sequences, len(weight)):
        for piece in pieces:
            result[row] += weight[piece] / len(pieces)
    return result


@is_valid
def means_in_numpy(weight: Tensor, sequences: list[Ids]) -> Tensor:
    rows = weight.numpy()
    return torch.from_numpy(np.vstack([rows, *(rows[list(s)].mean(0) for s in sequences)]))


def extended(weight: Tensor, sequences: list[Ids], row: Callable[[list[int]], Tensor]) -> Tensor:
    return torch.vstack([weight, *(row(list(s)) for s in sequences)])


def written_at(start: int, weight: Tensor, sequences: list[Ids]) -> Tensor:
    result = torch.cat([weight, weight.new_zeros(len(sequences), weight.shape[1])])
    result[start : start + len(sequences)] = row_by_row(weight, sequences)[len(weight) :]
    return result


@is_wrong("sum", "wrong-function")
def sums(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.vstack([weight, *(weight[list(s)].sum(0) for s in sequences)])


@is_wrong("one-piece")
def first_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [s[:1] for s in sequences])


@is_wrong("wrong-pieces")
def first_two_pieces(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [s[:2] for s in sequences])


@is_wrong("whole-matrix")
def whole_matrix(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(range(len(weight)))] * len(sequences))


@is_wrong("new-rows-only")
def new_rows_only(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences)[len(weight) :]


@is_wrong("old-rows")
def new_rows_first(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences).roll(len(sequences), 0)


@is_wrong("padding")
def counts_padding(weight: Tensor, sequences: list[Ids]) -> Tensor:
    longest = max(map(len, sequences))
    return row_by_row(weight, [s + (0,) * (longest - len(s)) for s in sequences])


@is_wrong("entries.id-zero")
def takes_zero_for_padding(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(filter(None, s)) for s in sequences])


@is_wrong("pieces-once")
def repeated_pieces_once(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(set(s)) for s in sequences])


@is_wrong("missing-rows")
def repeated_sequences_once(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, list(dict.fromkeys(sequences)))


@is_wrong("order")
def sorts_sequences(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sorted(sequences))


@is_wrong("tensor.precision")
def means_through_float32(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight.float(), sequences).to(weight.dtype)


@is_wrong("wrong-divisor")
def by_the_number_of_sequences(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].sum(0) / len(sequences))


@is_wrong("wrong-divisor")
def by_two(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].sum(0) / 2)


@is_wrong("wrong-divisor")
def by_the_width(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].sum(0) / weight.shape[1])


@is_wrong("wrong-divisor")
def by_the_vocabulary(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].sum(0) / len(weight))


@is_wrong("wrong-divisor")
def by_the_last_position(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].sum(0) / (len(s) - 1))


@is_wrong("wrong-divisor")
def divides_twice(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].mean(0) / len(s))


@is_wrong("padding")
def by_the_longest(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].sum(0) / max(map(len, sequences)))


@is_wrong("one-piece")
def last_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s[-1]])


@is_wrong("one-piece")
def last_piece_divided(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s[-1]] / len(s))


@is_wrong("wrong-pieces")
def two_indices(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: (weight[s[0]] + weight[s[1]]) / 2)


@is_wrong("wrong-weights")
def starts_from_the_first_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: (weight[s[0]] + weight[s].sum(0)) / len(s))


@is_wrong("wrong-pieces")
def positions_for_ids(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: torch.stack([weight[i] for i in range(len(s))]).mean(0))


@is_wrong("mean-of-ids")
def averages_the_ids(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight.new_full(weight.shape[1:], sum(s) / len(s)))


@is_wrong("one-number", "missing-axis")
def fills_with_one_mean(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].mean().expand(weight.shape[1]))


@is_wrong("tuple-as-index", "slip.tuple-as-index")
def indexes_with_the_tuple(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[tuple(s)].mean(0))


@is_wrong("mean-of-ids")
def averages_a_tensor_of_ids(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: torch.tensor(s).mean())


@is_wrong("wrong-weights", "indented-too-far")
def divides_after_each_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    rows = [weight]
    for s in sequences:
        total = torch.zeros_like(weight[0])
        for piece in s:
            total += weight[piece]
            total /= len(s)
        rows.append(total)
    return torch.vstack(rows)


@is_wrong("carries-over", "not-reset")
def keeps_the_sum(weight: Tensor, sequences: list[Ids]) -> Tensor:
    rows, total = [weight], torch.zeros_like(weight[0])
    for s in sequences:
        total += weight[list(s)].sum(0)
        rows.append(total / len(s))
    return torch.vstack(rows)


@is_wrong("carries-over")
def keeps_the_pieces(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(chain(*sequences[: i + 1])) for i in range(len(sequences))])


@is_wrong("changes-tensor")
def sums_into_the_first_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    rows = [weight]
    for s in sequences:
        total = weight[s[0]]
        for piece in s[1:]:
            total += weight[piece]
        rows.append(total / len(s))
    return torch.vstack(rows)


@is_wrong("carries-over")
def pools_the_sequences(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(chain(*sequences))])


@is_wrong("missing-rows")
def unextended(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return weight.clone()


@is_wrong("old-rows")
def never_copies(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.cat([torch.zeros_like(weight), new_rows_only(weight, sequences)])


@is_wrong("old-rows")
def writes_from_the_top(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return written_at(0, weight, sequences)


@is_wrong("old-rows")
def writes_one_row_early(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return written_at(len(weight) - 1, weight, sequences)


@is_wrong("entries.first-only")
def first_sequence(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences[:1])


@is_wrong("entries.first-only")
def first_sequence_and_zeros(weight: Tensor, sequences: list[Ids]) -> Tensor:
    unfilled = weight.new_zeros(len(sequences) - 1, weight.shape[1])
    return torch.cat([first_sequence(weight, sequences), unfilled])


@is_wrong("entries.last-only")
def last_sequence(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences[-1:])


@is_wrong("order")
def reversed_sequences(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences[::-1])


@is_wrong("row-is-not-a-matrix")
def joins_bare_rows(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.cat([weight, *new_rows_only(weight, sequences)])


@is_wrong("stacks-matrix", "cat-or-stack")
def stacks_old_and_new(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.stack([weight, new_rows_only(weight, sequences)])


@is_wrong("no-list", "ungrouped-arguments")
def cat_without_a_list(weight: Tensor, sequences: list[Ids]) -> Tensor:
    cat: Any = torch.cat
    joined: Tensor = cat(weight, new_rows_only(weight, sequences))
    return joined


@is_wrong("ragged")
def one_tensor_of_ids(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.cat([weight, weight[torch.tensor(sequences)].mean(1)])


@is_wrong("missing-rows")
def skips_single_pieces(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [s for s in sequences if len(s) > 1])


@is_wrong("entries.id-zero")
def zeros_mean_no_pieces(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s].mean(0) * any(s))


@is_wrong("changes-argument")
def sorts_the_argument(weight: Tensor, sequences: list[Ids]) -> Tensor:
    result = row_by_row(weight, sequences)
    sequences.sort(key=len)
    return result


@is_wrong("wrong-weights")
def averages_in_pairs(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: reduce(lambda a, b: (a + b) / 2, weight[s].unbind()))


@is_wrong("wrong-pieces")
def first_and_last_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [(s[0], s[-1]) for s in sequences])


@is_wrong("wrong-pieces", "off-by-one")
def ids_count_from_one(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[[i - 1 for i in s]].mean(0))


@is_wrong("missing-rows")
def appends_every_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s])


@is_wrong("missing-rows")
def old_rows_for_each_sequence(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.cat([row_by_row(weight, [s]) for s in sequences])


@is_wrong("wrong-pieces")
def slices_between_the_ids(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return extended(weight, sequences, lambda s: weight[s[0] : s[-1] + 1].mean(0))
