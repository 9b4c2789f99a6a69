"""Assignment 05: `repetition_penalty`."""

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = wrong("repetition_penalty"), valid("repetition_penalty")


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


@is_wrong
def always_divides(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, logits / penalty, logits)


@is_wrong
def always_multiplies(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, logits * penalty, logits)


@is_wrong
def subtracts(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits - penalty * (counts(logits, ids) > 0)


@is_wrong
def inverted(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids, 1 / penalty)


@is_wrong
def takes_the_lower(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(counts(logits, ids) > 0, torch.minimum(logits / penalty, logits * penalty), logits)


@is_wrong
def spares_negative_logits(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.where(logits > 0, by_a_mask(logits, ids, penalty), logits)


@is_wrong
def once_for_each_occurrence(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return penalized(logits, penalty ** counts(logits, ids))


@is_wrong
def last_id_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids[..., -1:], penalty)


@is_wrong
def recent_ids_only(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids[..., -64:], penalty)


@is_wrong
def every_token(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return penalized(logits, penalty)


@is_wrong
def spares_id_zero(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return torch.cat([logits[..., :1], by_a_mask(logits, ids, penalty)[..., 1:]], -1)


@is_wrong
def ids_of_the_whole_batch(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return by_a_mask(logits, ids.flatten(), penalty)


@is_wrong
def nan_at_infinity(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits + (counts(logits, ids) > 0) * (penalized(logits, penalty) - logits)


@is_wrong
def scatters_in_place(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits.scatter_(-1, ids, penalized(logits.gather(-1, ids), penalty))


@is_wrong
def needs_two_dimensions(logits: Tensor, ids: Tensor, penalty: float) -> Tensor:
    return logits.scatter(1, ids, penalized(logits.gather(1, ids), penalty))
