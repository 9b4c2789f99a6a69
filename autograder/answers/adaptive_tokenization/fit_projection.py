"""Assignment 06: `fit_projection`."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.adaptive_tokenization import for_each

is_wrong, is_valid = partial(wrong, "fit_projection"), valid("fit_projection")


@is_valid
def by_pseudoinverse(source: Tensor, target: Tensor) -> Tensor:
    return source.pinverse() @ target


@is_valid
def by_normal_equations(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source).inverse() @ source.T @ target


@is_valid
def by_qr(source: Tensor, target: Tensor) -> Tensor:
    q, r = torch.linalg.qr(source.double())
    return (r.inverse() @ q.T @ target.double()).to(source.dtype)


@is_valid
def by_numpy(source: Tensor, target: Tensor) -> Tensor:
    return torch.from_numpy(np.linalg.lstsq(source.numpy(), target.numpy(), rcond=None)[0])


@is_wrong("transposed", "transpose")
def transposed(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source, target).T


@is_wrong("swapped", "slip.swapped")
def target_to_source(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(target, source)


@is_wrong("swapped")
def inverts_the_reverse_fit(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(target, source).pinverse()


@is_wrong("not-solved")
def correlation(source: Tensor, target: Tensor) -> Tensor:
    return source.T @ target


@is_wrong("orthogonal")
def orthogonal_only(source: Tensor, target: Tensor) -> Tensor:
    u, _, vh = torch.linalg.svd(source.T @ target, full_matrices=False)
    return u @ vh


@is_wrong("square-only")
def needs_a_square_input(source: Tensor, target: Tensor) -> Tensor:
    return source.inverse() @ target


@is_wrong("some-rows")
def first_rows_only(source: Tensor, target: Tensor) -> Tensor:
    return needs_a_square_input(source[: source.shape[1]], target[: source.shape[1]])


@is_wrong("some-rows")
def first_thousand_rows(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source[:1000], target[:1000])


@is_wrong("bias")
def centred(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source - source.mean(0), target - target.mean(0))


@is_wrong("unit-rows")
def unit_rows(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(
        source / source.norm(dim=1, keepdim=True), target / source.norm(dim=1, keepdim=True)
    )


@is_wrong("tensor.precision")
def fit_through_float32(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source.float(), target.float()).to(source.dtype)


@for_each("fit_projection", "ridge", strength=(1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2))
def ridge(source: Tensor, target: Tensor, *, strength: float) -> Tensor:
    diagonal = strength * torch.eye(source.shape[1], dtype=source.dtype)
    return (source.T @ source + diagonal).inverse() @ source.T @ target


@is_wrong("whole-result")
def all_of_lstsq(source: Tensor, target: Tensor) -> Any:
    return torch.linalg.lstsq(source, target)


@is_wrong("whole-result")
def values_of_lstsq(source: Tensor, target: Tensor) -> Any:
    return torch.linalg.lstsq(source, target).values


@is_wrong("symptom.shape")
def residuals(source: Tensor, target: Tensor) -> Any:
    return torch.linalg.lstsq(source, target).residuals


@is_wrong("removed")
def old_lstsq(source: Tensor, target: Tensor) -> Any:
    return vars(torch)["lstsq"](target, source)


@is_wrong("swapped")
def solves_the_wrong_way(source: Tensor, target: Tensor) -> Any:
    return torch.linalg.solve(source.T @ target, source.T @ source)


@is_wrong("other-side")
def multiplies_from_the_right(source: Tensor, target: Tensor) -> Tensor:
    return target @ source.pinverse()


@is_wrong("other-side")
def fits_the_transposes(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source.T, target.T)


@is_wrong("wrong-equation")
def applies_the_gram_matrix(source: Tensor, target: Tensor) -> Tensor:
    return source.T @ source @ source.T @ target


@is_wrong("elementwise-inverse")
def power_of_minus_one(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source) ** -1 @ source.T @ target


@is_wrong("elementwise-inverse")
def divides_the_two_sides(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ target) / (source.T @ source)


@is_wrong("elementwise-inverse")
def divides_the_arguments(source: Tensor, target: Tensor) -> Tensor:
    return target / source


@is_wrong("half-an-equation")
def bare_target(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source).inverse() @ target


@is_wrong("half-an-equation", "transpose")
def untransposed_on_the_right(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source).inverse() @ source @ target


@is_wrong("half-an-equation")
def bare_source(source: Tensor, target: Tensor) -> Tensor:
    return source.inverse() @ source.T @ target


@is_wrong("wrong-equation")
def inverse_on_the_right(source: Tensor, target: Tensor) -> Tensor:
    return source.T @ target @ (source.T @ source).inverse()


@is_wrong("wrong-equation")
def outer_gram_matrix(source: Tensor, target: Tensor) -> Tensor:
    return (source @ source.T).inverse() @ source.T @ target


@is_wrong("wrong-equation")
def pseudoinverse_alone(source: Tensor, target: Tensor) -> Tensor:
    return source.pinverse()


@is_wrong("predictions")
def fitted_targets(source: Tensor, target: Tensor) -> Tensor:
    return source @ by_pseudoinverse(source, target)


@is_wrong("one-row")
def first_row(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source, target)[0]


@is_wrong("bias")
def column_of_ones(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(torch.cat([source, torch.ones_like(source[:, :1])], 1), target)


@is_wrong("bias")
def column_of_ones_dropped(source: Tensor, target: Tensor) -> Tensor:
    return column_of_ones(source, target)[:-1]


@is_wrong("bias")
def centres_the_source(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source - source.mean(0), target)


@is_wrong("unit-rows")
def both_to_unit_length(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(*(torch.nn.functional.normalize(x) for x in (source, target)))


@is_wrong("symptom.lost-dimension", "needless-call")
def squeezed(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source, target).squeeze()


@is_wrong("some-rows")
def drops_zero_targets(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(source[target.any(1)], target[target.any(1)])


@is_wrong("some-rows")
def equal_rows_once(source: Tensor, target: Tensor) -> Tensor:
    return by_pseudoinverse(*torch.cat([source, target], 1).unique(dim=0).tensor_split([source.shape[1]], 1))


@is_wrong("wrong-equation")
def gram_matrix_of_the_target(source: Tensor, target: Tensor) -> Tensor:
    return (target.T @ target).pinverse() @ source.T @ target


@is_wrong("wrong-equation")
def inverts_the_right_hand_side(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ target).pinverse()


@is_wrong("wrong-equation")
def inverts_the_whole_product(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source @ source.T @ target).pinverse()


@is_wrong("wrong-equation")
def each_column_alone(source: Tensor, target: Tensor) -> Tensor:
    return source.T @ target / (source * source).sum(0)[:, None]


@is_wrong("wrong-equation", "slip.swapped")
def transposed_right_hand_side(source: Tensor, target: Tensor) -> Tensor:
    return (source.T @ source).inverse() @ target.T @ source


@is_wrong("wrong-equation", "transpose")
def vectors_as_columns(source: Tensor, target: Tensor) -> Tensor:
    return (source @ source.T).inverse() @ source @ target
