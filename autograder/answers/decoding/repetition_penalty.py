"""Assignment 05: `repetition_penalty`."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.decoding.filters import rows_of, shape_mistakes

is_wrong, is_valid = partial(wrong, "repetition_penalty"), valid("repetition_penalty")


def counts(logits: Tensor, ids: Tensor) -> Tensor:
    return torch.nn.functional.one_hot(ids, logits.shape[-1]).sum(-2).to(logits.dtype)


def penalized(logits: Tensor, penalty: float | Tensor) -> Tensor:
    return torch.where(logits > 0, logits / penalty, logits * penalty)


@is_valid
def by_a_mask(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, penalized(logits, penalty), logits)


@is_valid
def row_by_row(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    rows = logits.reshape(-1, logits.shape[-1]).clone()
    for row, seen in zip(rows, ids.reshape(len(rows), -1).tolist(), strict=True):
        for token in set(seen):
            row[token] *= 1 / penalty if row[token] > 0 else penalty
    return rows.reshape(logits.shape)


@is_wrong("always-divides")
def always_divides(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, logits / penalty, logits)


@is_wrong("positive-logits")
def always_multiplies(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, logits * penalty, logits)


@is_wrong("subtracts")
def subtracts(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits - penalty * (counts(logits, ids) > 0)


@is_wrong("inverted", "reversed-test", "swapped")
def inverted(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids, 1 / penalty)


@is_wrong("small-penalty")
def takes_the_lower(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, torch.minimum(logits / penalty, logits * penalty), logits)


@is_wrong("negative-logits")
def spares_negative_logits(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(logits > 0, by_a_mask(logits, ids, penalty), logits)


@is_wrong("repeats")
def once_for_each_occurrence(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return penalized(logits, penalty ** counts(logits, ids))


@is_wrong("some-ids")
def last_id_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids[..., -1:], penalty)


@is_wrong("some-ids")
def recent_ids_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids[..., -64:], penalty)


@is_wrong("every-token")
def every_token(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return penalized(logits, penalty)


@is_wrong("some-ids")
def spares_id_zero(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.cat([logits[..., :1], by_a_mask(logits, ids, penalty)[..., 1:]], -1)


@is_wrong("filter.rows-mixed")
def ids_of_the_whole_batch(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids.flatten(), penalty)


@is_wrong("nan")
def nan_at_infinity(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits + (counts(logits, ids) > 0) * (penalized(logits, penalty) - logits)


@is_wrong("changes-tensor")
def scatters_in_place(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits.scatter_(-1, ids, penalized(logits.gather(-1, ids), penalty))


@is_wrong("tensor.batch-only", "wrong-axis")
def needs_two_dimensions(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits.scatter(1, ids, penalized(logits.gather(1, ids), penalty))


def of_the_seen(logits: Tensor, ids: Tensor, values: Tensor) -> Tensor:
    return torch.where(counts(logits, ids) > 0, values, logits)


@is_wrong("library")
def by_transformers(logits: Tensor, ids: Tensor, penalty: float) -> Any:
    from transformers import RepetitionPenaltyLogitsProcessor

    processor: Any = RepetitionPenaltyLogitsProcessor(float(penalty))
    return processor(rows_of(ids), rows_of(logits)).reshape(logits.shape)


@is_wrong("unchanged", "dropped-result")
def drops_the_result(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    result = logits.clone()
    result.scatter(-1, ids, penalized(logits.gather(-1, ids), penalty))
    return result


@is_wrong("some-ids")
def first_id_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids[..., :1], penalty)


@is_wrong("some-ids")
def lowest_id_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids.amin(-1, keepdim=True), penalty)


@is_wrong("wrong-ids")
def places_for_ids(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(torch.arange(logits.shape[-1]) < ids.shape[-1], penalized(logits, penalty), logits)


@is_wrong("wrong-ids")
def indexes_by_place(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, torch.arange(ids.shape[-1]), penalty)


@is_wrong("wrong-ids")
def looks_for_logits_among_the_ids(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where((logits[..., None] == ids[..., None, :]).any(-1), penalized(logits, penalty), logits)


@is_wrong("unseen")
def penalizes_the_unseen(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, logits, penalized(logits, penalty))


@is_wrong("others-lost")
def does_not_scatter_back(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return penalized(logits.gather(-1, ids), penalty)


@is_wrong("wrong-source")
def scatters_the_whole_row(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits.scatter(-1, ids, penalized(logits, penalty))


@is_wrong("others-lost")
def scatters_into_zeros(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.zeros_like(logits).scatter(-1, ids, does_not_scatter_back(logits, ids, penalty))


@is_wrong("wrong-rule")
def adds_the_new_to_the_old(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits.scatter_add(-1, ids, does_not_scatter_back(logits, ids, penalty))


@is_wrong("wrong-rule")
def tests_the_sign_of_the_id(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    seen = logits.gather(-1, ids)
    return logits.scatter(-1, ids, torch.where(ids > 0, seen / penalty, seen * penalty))


@is_wrong("positive-logits")
def spares_positive_logits(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, logits.where(logits > 0, logits * penalty))


@is_wrong("negative-logits")
def multiplies_by_minus_the_penalty(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, penalized(logits, penalty).abs())


@is_wrong("rounds", "division")
def floor_division(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, torch.where(logits > 0, logits // penalty, logits * penalty))


@is_wrong("repeats")
def penalty_times_the_count(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, penalized(logits, penalty * counts(logits, ids)))


@is_wrong("repeats")
def seen_exactly_once(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) == 1, penalized(logits, penalty), logits)


@is_wrong("repeats")
def seen_more_than_once(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 1, penalized(logits, penalty), logits)


@is_wrong("small-penalty")
def ignores_small_penalties(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids, max(penalty, 1))


@is_wrong("nan")
def multiplies_by_masks(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, (logits > 0) * logits / penalty + (logits <= 0) * logits * penalty)


@is_wrong("filter.rows-mixed")
def ids_of_the_first_row(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, rows_of(ids)[0], penalty)


@is_wrong("some-ids", "return-in-loop")
def first_row_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    rows = rows_of(logits).clone()
    rows[0] = by_a_mask(rows[0], rows_of(ids)[0], penalty)
    return rows.reshape(logits.shape)


@is_wrong("tensor.one-row-only")
def indexes_the_first_dimension(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    result = logits.clone()
    result[ids] = penalized(logits[ids], penalty)
    return result


@is_wrong("filter.not-reshaped")
def stays_a_matrix(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return rows_of(by_a_mask(logits, ids, penalty))


@is_wrong("tensor.precision")
def factors_in_float32(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, logits * torch.where(logits > 0, 1 / penalty, float(penalty)))


@is_wrong("repeats")
def unique_columns(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return once_for_each_occurrence(logits, ids.unique(dim=-1), penalty)


@is_wrong("tensor.one-row-only")
def always_divides_in_batches(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return (by_a_mask if logits.dim() == 1 else always_divides)(logits, ids, penalty)


@is_wrong("some-ids")
def zeros_mean_no_ids(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids, penalty) if ids.any() else logits


@is_wrong("symptom.lost-dimension", "needless-call", "missing-dimension")
def squeezes_the_logits(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    result = by_a_mask(logits, ids, penalty)
    return result.squeeze(-1)


@is_wrong("wrong-rule")
def one_sign_for_all(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return (always_divides if (logits.gather(-1, ids) > 0).all() else always_multiplies)(logits, ids, penalty)


@is_wrong("wrong-rule", "off-by-one")
def one_is_the_limit(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, torch.where(logits > 1, logits / penalty, logits * penalty))


@is_wrong("wrong-rule")
def subtracts_the_log(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, logits - math.log(penalty))


@is_wrong("wrong-rule")
def masks_the_seen(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, torch.full_like(logits, -math.inf))


@is_wrong("wrong-rule", "needless-softmax")
def penalizes_probabilities(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits.softmax(-1), ids, penalty)


@is_wrong("repeats", TWO_MISTAKES)
def loops_over_one_row(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    result = logits.clone()
    for token in ids.tolist():
        result[int(token)] = penalized(result[int(token)], penalty)
    return result


@is_wrong("repeats", TWO_MISTAKES)
def loops_over_a_tensor_of_ids(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    result = logits.clone()
    for token in ids:
        result[token] *= 1 / penalty if result[token] > 0 else penalty
    return result


@is_wrong("negative-logits", "wrong-operator")
def subtracts_from_negative_logits(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return of_the_seen(logits, ids, torch.where(logits > 0, logits / penalty, logits - penalty))


shape_mistakes("repetition_penalty", by_a_mask)
