"""Assignment 06: `mean_init` and `fit_projection`."""

import numpy as np
import torch
from torch import Tensor

from autograder.answers import valid, wrong

Ids = tuple[int, ...]


@valid("mean_init")
def row_by_row(weight: Tensor, sequences: list[Ids]) -> Tensor:
    result = weight.new_zeros(len(weight) + len(sequences), weight.shape[1])
    result[: len(weight)] = weight
    for row, pieces in enumerate(sequences, len(weight)):
        for piece in pieces:
            result[row] += weight[piece] / len(pieces)
    return result


@valid("mean_init")
def means_in_numpy(weight: Tensor, sequences: list[Ids]) -> Tensor:
    rows = weight.numpy()
    return torch.from_numpy(np.vstack([rows, *(rows[list(s)].mean(0) for s in sequences)]))


@wrong("mean_init")
def sums(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return torch.vstack([weight, *(weight[list(s)].sum(0) for s in sequences)])


@wrong("mean_init")
def first_piece(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [s[:1] for s in sequences])


@wrong("mean_init")
def first_two_pieces(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [s[:2] for s in sequences])


@wrong("mean_init")
def whole_matrix(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(range(len(weight)))] * len(sequences))


@wrong("mean_init")
def new_rows_only(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences)[len(weight) :]


@wrong("mean_init")
def new_rows_first(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sequences).roll(len(sequences), 0)


@wrong("mean_init")
def counts_padding(weight: Tensor, sequences: list[Ids]) -> Tensor:
    longest = max(map(len, sequences))
    return row_by_row(weight, [s + (0,) * (longest - len(s)) for s in sequences])


@wrong("mean_init")
def takes_zero_for_padding(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(filter(None, s)) for s in sequences])


@wrong("mean_init")
def repeated_pieces_once(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, [tuple(set(s)) for s in sequences])


@wrong("mean_init")
def repeated_sequences_once(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, list(dict.fromkeys(sequences)))


@wrong("mean_init")
def sorts_sequences(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight, sorted(sequences))


@wrong("mean_init")
def means_through_float32(weight: Tensor, sequences: list[Ids]) -> Tensor:
    return row_by_row(weight.float(), sequences).to(weight.dtype)


@valid("fit_projection")
def by_pseudoinverse(source: Tensor, target: Tensor) -> Tensor:
    return source.pinverse() @ target


@valid("fit_projection")
def by_normal_equations(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source).inverse() @ source.T @ target


@valid("fit_projection")
def by_qr(source: Tensor, target: Tensor) -> Tensor:
    q, r = torch.linalg.qr(source.double())
    return (r.inverse() @ q.T @ target.double()).to(source.dtype)


@valid("fit_projection")
def by_numpy(source: Tensor, target: Tensor) -> Tensor:
    return torch.from_numpy(np.linalg.lstsq(source.numpy(), target.numpy(), rcond=None)[0])


@wrong("fit_projection")
def transposed(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source, target).T


@wrong("fit_projection")
def target_to_source(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(target, source)


@wrong("fit_projection")
def inverts_the_reverse_fit(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(target, source).pinverse()


@wrong("fit_projection")
def correlation(source: Tensor, target: Tensor) -> Tensor:
    return source.T @ target


@wrong("fit_projection")
def orthogonal_only(source: Tensor, target: Tensor) -> Tensor:
    u, _, vh = torch.linalg.svd(source.T @ target, full_matrices=False)
    return u @ vh


@wrong("fit_projection")
def needs_a_square_input(source: Tensor, target: Tensor) -> Tensor:
    return source.inverse() @ target


@wrong("fit_projection")
def first_rows_only(source: Tensor, target: Tensor) -> Tensor:
    return needs_a_square_input(source[: source.shape[1]], target[: source.shape[1]])


@wrong("fit_projection")
def first_thousand_rows(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source[:1000], target[:1000])


@wrong("fit_projection")
def centred(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source - source.mean(0), target - target.mean(0))


@wrong("fit_projection")
def unit_rows(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(
        source / source.norm(dim=1, keepdim=True), target / source.norm(dim=1, keepdim=True)
    )


@wrong("fit_projection")
def ridge(source: Tensor, target: Tensor) -> Tensor:
    ridge = 1e-5 * torch.eye(source.shape[1], dtype=source.dtype)
    return (source.T @ source + ridge).inverse() @ source.T @ target


@wrong("fit_projection")
def fit_through_float32(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source.float(), target.float()).to(source.dtype)
