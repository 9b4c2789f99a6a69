"""Assignment 02: `embed`."""

from functools import partial

import torch
from torch import Tensor, nn

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "embed"), valid("embed")


@is_valid
def by_one_hot(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.one_hot(ids, len(weight)).to(weight.dtype) @ weight


@is_valid
def by_stacking(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([weight[i] for i in ids.flatten().tolist()]).reshape(*ids.shape, -1)


@is_valid
def with_sparse_gradients(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, weight, sparse=True)


@is_wrong("not-rows", "transpose")
def columns(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.T[ids]


@is_wrong("not-rows", "wrong-axis", "indexes-wrong-axis")
def columns_by_slicing(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[:, ids]


@is_wrong("not-rows")
def single_numbers(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.take(ids)


@is_wrong("ignores-ids")
def whole_matrix(weight: Tensor, ids: Tensor) -> Tensor:
    return weight


@is_wrong("ignores-ids")
def by_position(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([weight[n] for n in range(ids.numel())]).reshape(*ids.shape, -1)


@is_wrong("ignores-ids", TWO_MISTAKES)
def by_position_in_a_flat_list(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([weight[n] for n in range(len(ids))])


@is_wrong("next-row", "off-by-one")
def off_by_one(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids - 1]


@is_wrong("next-row", "off-by-one")
def next_row(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids + 1]


@is_wrong("sorted")
def unique_ids(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids.unique()]


@is_wrong("sorted")
def sorted_ids(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids.sort().values]


@is_wrong("one-id")
def first_id(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids[0]]


@is_wrong("one-id")
def last_id(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids[-1]]


@is_wrong("joined", TWO_MISTAKES)
def joined(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.cat([weight[i] for i in ids])


@is_wrong("joined")
def joined_flat(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].flatten()


@is_wrong("joined")
def summed(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].sum(0)


@is_wrong("joined")
def averaged(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].mean(0)


@is_wrong("ignores-weight")
def one_hot_alone(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.one_hot(ids, len(weight)).to(weight.dtype)


@is_wrong("layer.flattens", "needless-call")
def flattens(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids.flatten()]


@is_wrong("flat-ids-only")
def selects(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.index_select(0, ids)


@is_wrong("flat-ids-only")
def one_loop(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([weight[int(i)] for i in ids])


@is_wrong("flat-ids-only")
def matrix_product(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.mm(nn.functional.one_hot(ids, len(weight)).to(weight.dtype), weight)


@is_wrong("flat-ids-only")
def fills_rows(weight: Tensor, ids: Tensor) -> Tensor:
    out = weight.new_zeros(len(ids), weight.shape[1])
    for n, i in enumerate(ids):
        out[n] = weight[i]
    return out


@is_wrong("layer.fixed-rank")
def two_dimensions(weight: Tensor, ids: Tensor) -> Tensor:
    rows, length = ids.shape
    return weight[ids.flatten()].reshape(rows, length, -1)


@is_wrong("layer.fixed-rank")
def two_loops(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([torch.stack([weight[int(i)] for i in row]) for row in ids])


@is_wrong("layer.fixed-rank")
def case_by_case(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids] if ids.dim() < 2 else two_loops(weight, ids)


@is_wrong("bare-id")
def loops_over_ids(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([weight[i] for i in ids])


@is_wrong("flat-ids-only", "indexes-wrong-axis")
def indexes_with_a_list(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids.tolist()]


@is_wrong("layer.squeezes", "bare-squeeze", "needless-call")
def squeezes(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].squeeze()


@is_wrong("layer.squeezes", "bare-squeeze", "needless-call")
def squeezes_the_ids(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids.squeeze()]


@is_wrong("layer.float32-only")
def float_one_hot(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.one_hot(ids, len(weight)).float() @ weight


@is_wrong("vocabulary-size")
def one_hot_without_a_size(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.one_hot(ids).to(weight.dtype) @ weight


@is_wrong("layer.no-gradient")
def detaches(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.detach()[ids]


@is_wrong("layer.no-gradient")
def a_new_leaf(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].detach().requires_grad_(weight.requires_grad)


@is_wrong("layer.no-gradient")
def a_new_layer(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.Embedding.from_pretrained(weight, freeze=False).forward(ids)


@is_wrong("layer.id-zero")
def no_gradient_for_id_zero(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, weight, padding_idx=0)


@is_wrong("repeats-once")
def one_gradient_for_repeats(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, weight, scale_grad_by_freq=True)


@is_wrong("tensor.precision")
def rows_through_float32(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.float()[ids].to(weight.dtype)


@is_wrong("ignores-weight")
def a_random_layer(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.Embedding(*weight.shape).forward(ids)


@is_wrong("transposed", "transpose", "needless-call")
def vectors_as_columns(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].movedim(-1, 0)


@is_wrong("rescaled")
def scaled_as_in_a_transformer(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids] * weight.shape[1] ** 0.5


@is_wrong("rescaled")
def unit_vectors(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.normalize(weight[ids], dim=-1)


@is_wrong("layer.flattens")
def keeps_only_the_first_dimension(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].reshape(len(ids), -1)


@is_wrong("layer.squeezes")
def squeezes_the_weight(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.squeeze(0)[ids]


@is_wrong("changes-requires-grad")
def unfreezes(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.requires_grad_()[ids]


@is_wrong("fills-grad")
def runs_backward(weight: Tensor, ids: Tensor) -> Tensor:
    if weight.requires_grad:
        torch.autograd.backward(weight[ids].sum())
    return weight[ids]


@is_wrong("bare-id", TWO_MISTAKES)
def through_lists(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.tensor([weight[i].tolist() for i in ids])


@is_wrong("flat-ids-only")
def one_row_for_each_first_index(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].reshape(ids.shape[0], weight.shape[1])


@is_wrong("single-id-only")
def one_number_as_the_id(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[int(ids.item())]


@is_wrong("not-rows")
def first_column(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids, 0]


@is_wrong("not-a-tensor", TWO_MISTAKES)
def list_of_rows(weight: Tensor, ids: Tensor) -> list[Tensor]:
    return [weight[i] for i in ids]
