"""Assignment 02."""

import numpy as np
import torch
from torch import Tensor, nn

from autograder.answers import valid, wrong


def best_others(scores: Tensor, token_id: int, k: int) -> Tensor:
    ranking = scores.argsort(descending=True, stable=True)
    return ranking[ranking != token_id][:k]


def cosines(weight: Tensor, token_id: int, p: float = 2, dim: int = 1) -> Tensor:
    unit = nn.functional.normalize(weight, p, dim)
    return unit @ unit[token_id]


@valid("embed")
def by_one_hot(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.one_hot(ids, len(weight)).to(weight.dtype) @ weight


@valid("embed")
def by_stacking(weight: Tensor, ids: Tensor) -> Tensor:
    return torch.stack([weight[i] for i in ids.flatten().tolist()]).reshape(*ids.shape, -1)


@valid("embed")
def with_sparse_gradients(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, weight, sparse=True)


@wrong("embed")
def columns(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.T[ids]


@wrong("embed")
def flattens(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids.flatten()]


@wrong("embed")
def squeezes(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].squeeze()


@wrong("embed")
def detaches(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.detach()[ids]


@wrong("embed")
def a_new_leaf(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids].detach().requires_grad_(weight.requires_grad)


@wrong("embed")
def a_new_layer(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.Embedding.from_pretrained(weight, freeze=False).forward(ids)


@wrong("embed")
def off_by_one(weight: Tensor, ids: Tensor) -> Tensor:
    return weight[ids - 1]


@wrong("embed")
def no_gradient_for_id_zero(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, weight, padding_idx=0)


@wrong("embed")
def one_gradient_for_repeats(weight: Tensor, ids: Tensor) -> Tensor:
    return nn.functional.embedding(ids, weight, scale_grad_by_freq=True)


@wrong("embed")
def rows_through_float32(weight: Tensor, ids: Tensor) -> Tensor:
    return weight.float()[ids].to(weight.dtype)


@valid("nearest")
def by_normalizing(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id), token_id, k)


@valid("nearest")
def without_the_query_norm(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / (weight.norm(dim=1) + 1e-9), token_id, k)


@valid("nearest")
def ranked_in_numpy(weight: Tensor, token_id: int, k: int) -> Tensor:
    order = np.argsort(-cosines(weight.double(), token_id).numpy())
    return torch.from_numpy(order[order != token_id][:k])


@wrong("nearest")
def dot_product(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id], token_id, k)


@wrong("nearest")
def distance(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(-(weight - weight[token_id]).norm(dim=1), token_id, k)


@wrong("nearest")
def normalizes_columns(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id, dim=0), token_id, k)


@wrong("nearest")
def manhattan_norm(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id, p=1), token_id, k)


@wrong("nearest")
def absolute_cosine(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id).abs(), token_id, k)


@wrong("nearest")
def least_similar(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(-cosines(weight, token_id), token_id, k)


@wrong("nearest")
def includes_the_token(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).topk(k).indices


@wrong("nearest")
def drops_the_first(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).argsort(descending=True, stable=True)[1 : k + 1]


@wrong("nearest")
def zero_for_itself(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).index_fill(0, torch.tensor([token_id]), 0).topk(k).indices


@wrong("nearest")
def ids_after_removing_its_row(weight: Tensor, token_id: int, k: int) -> Tensor:
    scores = cosines(weight, token_id)
    return torch.cat([scores[:token_id], scores[token_id + 1 :]]).topk(k).indices


@wrong("nearest")
def rising_order(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight, token_id, k).flip(0)


@wrong("nearest")
def normalizes_in_place(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight.div_(weight.norm(dim=1, keepdim=True)), token_id, k)


@valid("mean_pool")
def by_einsum(vectors: Tensor, mask: Tensor) -> Tensor:
    weights = mask.to(vectors.dtype)
    return torch.einsum("...td,...t->...d", vectors, weights) / weights.sum(-1, keepdim=True).clamp(min=1e-9)


@valid("mean_pool")
def sequence_by_sequence(vectors: Tensor, mask: Tensor) -> Tensor:
    if vectors.dim() == 2:
        return vectors[mask.bool()].mean(0)
    return torch.stack([sequence_by_sequence(v, m) for v, m in zip(vectors, mask, strict=True)])


@wrong("mean_pool")
def ignores_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.mean(-2)


@wrong("mean_pool")
def divides_by_t(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean(-2)


@wrong("mean_pool")
def divides_by_the_batch_total(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(-2) / mask.sum()


@wrong("mean_pool")
def masks_only_the_count(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.sum(-2) / mask.sum(-1, keepdim=True)


@wrong("mean_pool")
def pools_features(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean(-1)


@wrong("mean_pool")
def always_dimension_one(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(1) / mask[..., None].sum(1)


@wrong("mean_pool")
def inverts_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask == 0)


@wrong("mean_pool")
def assumes_right_padding(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask.long().sort(descending=True).values)


@wrong("mean_pool")
def counts_nonzero_vectors(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask * vectors.any(-1))


@wrong("mean_pool")
def needs_a_bool_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.masked_fill(~mask[..., None], 0).sum(-2) / mask.sum(-1, keepdim=True)


@wrong("mean_pool")
def zeroes_padding_in_place(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors.mul_(mask[..., None]), mask)


@wrong("nearest")
def minus_one_for_itself(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).index_fill(0, torch.tensor([token_id]), -1).topk(k).indices
