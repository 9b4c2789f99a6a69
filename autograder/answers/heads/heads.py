"""Assignment 03: `head_logits` and `next_token_loss`."""

import math

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from autograder.answers import valid, wrong


def losses(logits: Tensor, ids: Tensor) -> Tensor:
    """The loss of each target, padding included."""
    return -logits[:, :-1].log_softmax(-1).gather(-1, ids[:, 1:, None]).squeeze(-1)


@valid("head_logits")
def by_linear(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias)


@valid("head_logits")
def by_einsum(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.einsum("...d,vd->...v", hidden, weight) + (0 if bias is None else bias)


@wrong("head_logits")
def no_transpose(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight.T, bias)


@wrong("head_logits")
def transposes_only_when_it_must(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight.T if len(weight) == hidden.shape[-1] else weight, bias)


@wrong("head_logits")
def drops_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight)


@wrong("head_logits")
def subtracts_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, None if bias is None else -bias)


@wrong("head_logits")
def truth_of_the_bias(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias if bias else None)


@wrong("head_logits")
def applies_softmax(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).softmax(-1)


@wrong("head_logits")
def applies_relu(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden, weight, bias).relu()


@wrong("head_logits")
def last_position_only(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(hidden[:, -1] if hidden.dim() == 3 else hidden, weight, bias)


@wrong("head_logits")
def matrices_only(hidden: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return by_einsum(hidden, weight, bias) if hidden.dim() == 2 else torch.mm(hidden, weight.T)


@valid("next_token_loss")
def by_gathering(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].mean()


@valid("next_token_loss")
def with_classes_second(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits[:, :-1].transpose(1, 2), ids[:, 1:], ignore_index=pad_id)


@valid("next_token_loss")
def in_float64(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.double(), ids, pad_id).to(logits.dtype)


@wrong("next_token_loss")
def no_shift(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), ids.flatten(), ignore_index=pad_id)


@wrong("next_token_loss")
def shifts_the_wrong_way(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits[:, 1:], ids[:, :-1], pad_id)


@wrong("next_token_loss")
def shift_wraps_around(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits, ids.roll(-1, 1), pad_id)


@wrong("next_token_loss")
def shifts_across_rows(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.flatten(0, 1)[None], ids.flatten()[None], pad_id)


@wrong("next_token_loss")
def counts_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids).mean()


@wrong("next_token_loss")
def padding_in_the_count(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return (losses(logits, ids) * (ids[:, 1:] != pad_id)).mean()


@wrong("next_token_loss")
def padding_is_zero(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, 0)


@wrong("next_token_loss")
def sum_for_mean(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum()


@wrong("next_token_loss")
def mean_of_row_means(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return torch.stack(
        [by_gathering(x[None], y[None], pad_id) for x, y in zip(logits, ids, strict=True)]
    ).nanmean()


@wrong("next_token_loss")
def softmax_first(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.softmax(-1), ids, pad_id)


@wrong("next_token_loss")
def log_of_softmax(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    probs = logits[:, :-1].softmax(-1).gather(-1, ids[:, 1:, None]).squeeze(-1)
    return -(probs + 1e-12).log()[ids[:, 1:] != pad_id].mean()


@wrong("next_token_loss")
def masks_inputs(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, :-1] != pad_id].mean()


@wrong("next_token_loss")
def masks_inputs_too(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[(ids[:, :-1] != pad_id) & (ids[:, 1:] != pad_id)].mean()


@wrong("next_token_loss")
def bits(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, pad_id) / math.log(2)


@wrong("next_token_loss")
def marks_padding_in_place(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return with_classes_second(logits, ids.masked_fill_(ids == pad_id, -100), -100)
