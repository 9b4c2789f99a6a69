"""Assignment 02: `nearest`."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "nearest"), valid("nearest")


def best_others(scores: Tensor, token_id: int, k: int) -> Tensor:
    ranking = scores.argsort(descending=True, stable=True)
    return ranking[ranking != token_id][:k]


def cosines(weight: Tensor, token_id: int, p: float = 2, dim: int = 1) -> Tensor:
    unit = nn.functional.normalize(weight, p, dim)
    return unit @ unit[token_id]


def with_own_score(weight: Tensor, token_id: int, score: float) -> Tensor:
    return cosines(weight, token_id).index_fill(0, torch.tensor([token_id]), score)


def in_order(scores: Tensor, last_tie_first: bool = False) -> Tensor:
    """Return the ids from the highest score down, with ties broken in either direction."""
    return (
        scores.argsort(stable=True).flip(0)
        if last_tie_first
        else scores.argsort(descending=True, stable=True)
    )


@is_valid
def by_normalizing(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id), token_id, k)


@is_valid
def without_the_query_norm(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / (weight.norm(dim=1) + 1e-9), token_id, k)


@is_valid
def ranked_in_numpy(weight: Tensor, token_id: int, k: int) -> Tensor:
    order = np.argsort(-cosines(weight.double(), token_id).numpy())
    return torch.from_numpy(order[order != token_id][:k])


@is_wrong("library")
def by_sklearn(weight: Tensor, token_id: int, k: int) -> Tensor:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(metric="cosine").fit(weight.numpy())
    return torch.from_numpy(index.kneighbors(n_neighbors=k, return_distance=False)[token_id])


@is_wrong("dot-product")
def dot_product(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id], token_id, k)


@is_wrong("wrong-divisor", "precedence")
def no_brackets(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / weight[token_id].norm() * weight.norm(dim=1), token_id, k)


@is_wrong("wrong-divisor")
def no_square_root(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / (weight**2).sum(1), token_id, k)


@is_wrong("wrong-divisor")
def adds_the_lengths(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(
        weight @ weight[token_id] / (weight.norm(dim=1) + weight[token_id].norm()), token_id, k
    )


@is_wrong("distance")
def distance(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(-(weight - weight[token_id]).norm(dim=1), token_id, k)


@is_wrong("distance")
def greatest_distance(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others((weight - weight[token_id]).norm(dim=1), token_id, k)


@is_wrong("columns", "wrong-axis")
def normalizes_columns(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id, dim=0), token_id, k)


@is_wrong("wrong-divisor")
def manhattan_norm(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id, p=1), token_id, k)


@is_wrong("wrong-divisor")
def divides_by_the_sum(weight: Tensor, token_id: int, k: int) -> Tensor:
    unit = weight / weight.sum(1, keepdim=True)
    return best_others(unit @ unit[token_id], token_id, k)


@is_wrong("loses-sign", "needless-call")
def absolute_cosine(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id).abs(), token_id, k)


@is_wrong("least-similar", "wrong-order")
def least_similar(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(-cosines(weight, token_id), token_id, k)


@is_wrong("least-similar", "wrong-order")
def itself_then_least_similar(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).argsort()[:k]


@is_wrong("least-similar", "wrong-order", TWO_MISTAKES)
def second_least_similar(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).argsort()[1 : k + 1]


@is_wrong("unordered")
def rising_order(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight, token_id, k).flip(0)


@is_wrong("unordered")
def sorts_the_ids(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight, token_id, k).sort().values


@is_wrong("unranked")
def lowest_ids(weight: Tensor, token_id: int, k: int) -> Tensor:
    return torch.tensor([i for i in range(len(weight)) if i != token_id][:k])


@is_wrong("unranked")
def highest_ids(weight: Tensor, token_id: int, k: int) -> Tensor:
    return torch.tensor([i for i in reversed(range(len(weight))) if i != token_id][:k])


@is_wrong("includes-itself")
def includes_the_token(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).topk(k).indices


@is_wrong("includes-itself")
def includes_the_token_sorted(weight: Tensor, token_id: int, k: int) -> Tensor:
    return in_order(cosines(weight, token_id))[:k]


@is_wrong("includes-itself")
def includes_the_token_flipped(weight: Tensor, token_id: int, k: int) -> Tensor:
    return in_order(cosines(weight, token_id), last_tie_first=True)[:k]


@is_wrong("drops-another")
def drops_the_first(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).argsort(descending=True, stable=True)[1 : k + 1]


@is_wrong("drops-another")
def drops_the_first_flipped(weight: Tensor, token_id: int, k: int) -> Tensor:
    return in_order(cosines(weight, token_id), last_tie_first=True)[1 : k + 1]


@is_wrong("drops-another")
def drops_the_first_of_topk(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).topk(k + 1).indices[1:]


@is_wrong("drops-another")
def drops_a_cosine_of_one(weight: Tensor, token_id: int, k: int) -> Tensor:
    scores = cosines(weight, token_id)
    return scores.masked_fill(scores > 1 - 1e-6, -torch.inf).topk(k).indices


@is_wrong("drops-another")
def filters_a_cosine_of_one(weight: Tensor, token_id: int, k: int) -> Tensor:
    scores = cosines(weight, token_id)
    order = in_order(scores)
    return order[scores[order] < 1 - 1e-6][:k]


@is_wrong("drops-another")
def drops_equal_rows(weight: Tensor, token_id: int, k: int) -> Tensor:
    order = in_order(cosines(weight, token_id))
    return order[(weight[order] != weight[token_id]).any(1)][:k]


@is_wrong("drops-twice")
def drops_the_first_too(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).topk(k + 1).indices[1:]


@is_wrong("drops-twice")
def drops_the_first_other(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight, token_id, k + 1)[1:]


@is_wrong("own-score-too-high")
def zero_for_itself(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).index_fill(0, torch.tensor([token_id]), 0).topk(k).indices


@is_wrong("own-score-too-high")
def minus_one_for_itself(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).index_fill(0, torch.tensor([token_id]), -1).topk(k).indices


@is_wrong("own-score-too-high")
def minus_one_sorted(weight: Tensor, token_id: int, k: int) -> Tensor:
    return in_order(with_own_score(weight, token_id, -1))[:k]


@is_wrong("own-score-too-high")
def minus_one_flipped(weight: Tensor, token_id: int, k: int) -> Tensor:
    return in_order(with_own_score(weight, token_id, -1), last_tie_first=True)[:k]


@is_wrong("shifted-ids")
def ids_after_removing_its_row(weight: Tensor, token_id: int, k: int) -> Tensor:
    scores = cosines(weight, token_id)
    return torch.cat([scores[:token_id], scores[token_id + 1 :]]).topk(k).indices


@is_wrong("not-k", "off-by-one")
def drops_itself_from_k(weight: Tensor, token_id: int, k: int) -> Tensor:
    best = cosines(weight, token_id).topk(k).indices
    return best[best != token_id]


@is_wrong("not-k", "off-by-one", TWO_MISTAKES)
def slices_up_to_k(weight: Tensor, token_id: int, k: int) -> Tensor:
    return in_order(cosines(weight, token_id))[1:k]


@is_wrong("not-k")
def all_others(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id), token_id, len(weight))


@is_wrong("not-k")
def one_more(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).topk(k + 1).indices


@is_wrong("not-k")
def one_more_with_itself(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).topk(k + 1).indices


@is_wrong("fixed-token", "hard-coded")
def always_row_zero(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, 0), token_id, k)


@is_wrong("not-ids", "values-or-indices")
def returns_scores(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).topk(k).values


@is_wrong("not-ids")
def returns_vectors(weight: Tensor, token_id: int, k: int) -> Tensor:
    return weight[by_normalizing(weight, token_id, k)]


@is_wrong("ties")
def finds_ids_by_score(weight: Tensor, token_id: int, k: int) -> Tensor:
    scores = with_own_score(weight, token_id, -torch.inf).tolist()
    return torch.tensor([scores.index(score) for score in sorted(scores, reverse=True)[:k]])


@is_wrong("ties")
def dict_of_scores(weight: Tensor, token_id: int, k: int) -> Tensor:
    ids = {score: i for i, score in enumerate(cosines(weight, token_id).tolist()) if i != token_id}
    return torch.tensor([ids[score] for score in sorted(ids, reverse=True)[:k]])


@is_wrong("rounds", "needless-call")
def rounds(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id).round(decimals=3), token_id, k)


@is_wrong("epsilon")
def large_epsilon(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / (weight.norm(dim=1) + 1e-4), token_id, k)


@is_wrong("changes-tensor")
def normalizes_in_place(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight.div_(weight.norm(dim=1, keepdim=True)), token_id, k)


@is_wrong("wrong-divisor")
def root_of_the_length(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / weight.norm(dim=1).sqrt(), token_id, k)


@is_wrong("wrong-divisor")
def largest_number_as_the_length(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id, p=torch.inf), token_id, k)


@is_wrong("wrong-divisor")
def root_of_the_plain_sum(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(weight @ weight[token_id] / weight.sum(1).sqrt(), token_id, k)


@is_wrong("columns", "wrong-axis")
def cosines_of_columns(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(torch.cosine_similarity(weight, weight[token_id][None], dim=0), token_id, k)


@is_wrong("loses-sign", "needless-call")
def clamps_at_zero(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id).clamp(min=0), token_id, k)


@is_wrong("least-similar", "wrong-order", TWO_MISTAKES)
def lowest_cosines(weight: Tensor, token_id: int, k: int) -> Tensor:
    return cosines(weight, token_id).argsort()[:k]


@is_wrong("includes-itself")
def highest_score_for_itself(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, torch.inf).topk(k).indices


@is_wrong("includes-itself")
def leaves_out_row_zero(weight: Tensor, token_id: int, k: int) -> Tensor:
    return best_others(cosines(weight, token_id), 0, k)


@is_wrong("not-k")
def best_id_alone(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).topk(1).indices


@is_wrong("not-k")
def whole_ranking(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).argsort(descending=True)


@is_wrong("not-k", "off-by-one")
def one_fewer(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight, token_id, k - 1)


@is_wrong("layer.squeezes", "bare-squeeze", "needless-call")
def squeezes_the_weight(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight.squeeze(), token_id, k)


@is_wrong("layer.squeezes", "bare-squeeze", "needless-call")
def squeezes_the_ids(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight, token_id, k).squeeze()


@is_wrong("changes-requires-grad")
def freezes(weight: Tensor, token_id: int, k: int) -> Tensor:
    return by_normalizing(weight.requires_grad_(False), token_id, k)


@is_wrong("all-pairs")
def whole_matrix_of_cosines(weight: Tensor, token_id: int, k: int) -> Tensor:
    unit = nn.functional.normalize(weight)
    return (unit @ unit.T).index_fill(0, torch.tensor([token_id]), -torch.inf).topk(k).indices


@is_wrong("not-k")
def argmax(weight: Tensor, token_id: int, k: int) -> Tensor:
    return with_own_score(weight, token_id, -torch.inf).argmax()


@is_wrong("columns", "transpose", "swapped", "indexes-wrong-axis")
def column_as_the_query(weight: Tensor, token_id: int, k: int) -> Tensor:
    unit = nn.functional.normalize(weight)
    return best_others(unit @ unit[:, token_id], token_id, k)
