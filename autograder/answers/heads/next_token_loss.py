"""Assignment 03: `next_token_loss`."""

import math
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "next_token_loss"), valid("next_token_loss")


def losses(logits: Tensor, ids: Tensor) -> Tensor:
    """Return the loss of each target, padding included."""
    return -logits[:, :-1].log_softmax(-1).gather(-1, ids[:, 1:, None]).squeeze(-1)


def picked(values: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    """Pick the values of the real targets from a tensor that has the shape of the logits."""
    return values[:, :-1].gather(-1, ids[:, 1:, None]).squeeze(-1)[ids[:, 1:] != pad_id]


def row_means(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    real = ids[:, 1:] != pad_id
    return (losses(logits, ids) * real).sum(1) / real.sum(1)


@is_valid
def by_gathering(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].mean()


@is_valid
def with_classes_second(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits[:, :-1].transpose(1, 2), ids[:, 1:], ignore_index=pad_id)


@is_valid
def in_float64(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.double(), ids, pad_id).to(logits.dtype)


@is_wrong("no-shift")
def no_shift(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), ids.flatten(), ignore_index=pad_id)


@is_wrong("no-shift", "wrong-slice")
def both_lose_the_last(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits[:, :-1], ids[:, :-1], pad_id)


@is_wrong("no-shift", "wrong-slice")
def both_lose_the_first(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits[:, 1:], ids[:, 1:], pad_id)


@is_wrong("wrong-way")
def shifts_the_wrong_way(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits[:, 1:], ids[:, :-1], pad_id)


@is_wrong("wraps")
def shift_wraps_around(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits, ids.roll(-1, 1), pad_id)


@is_wrong("wraps")
def shifts_across_rows(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.flatten(0, 1)[None], ids.flatten()[None], pad_id)


@is_wrong("misses-targets", "off-by-one")
def stops_early(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits[:, :-1], ids[:, :-1], pad_id)


@is_wrong("misses-targets", "off-by-one")
def starts_late(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits[:, 1:], ids[:, 1:], pad_id)


@is_wrong("misses-targets")
def last_target_only(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits[:, -2], ids[:, -1], ignore_index=pad_id)


@is_wrong("misses-targets")
def first_loss(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.log_softmax(-1), ids, pad_id)[0]


@is_wrong("misses-targets")
def last_loss_over_the_count(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    terms = -picked(logits.log_softmax(-1), ids, pad_id)
    return terms[-1] / len(terms)


@is_wrong("first-row")
def first_row(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits[:1], ids[:1], pad_id)


@is_wrong("first-row")
def last_row(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits[-1:], ids[-1:], pad_id)


@is_wrong("counts-padding")
def counts_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids).mean()


@is_wrong("padding-in-count")
def padding_in_the_count(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return (losses(logits, ids) * (ids[:, 1:] != pad_id)).mean()


@is_wrong("padding-in-count")
def divides_by_all_ids(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return (losses(logits, ids) * (ids[:, 1:] != pad_id)).sum() / ids.numel()


@is_wrong("counts-padding")
def padding_in_the_sum(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids).sum() / (ids[:, 1:] != pad_id).sum()


@is_wrong("wrong-divisor")
def counts_the_first_id(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum() / (ids != pad_id).sum()


@is_wrong("wrong-divisor")
def divides_by_rows(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum() / len(ids)


@is_wrong("wrong-divisor")
def divides_twice(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return with_classes_second(logits, ids, pad_id) / (ids[:, 1:] != pad_id).sum()


@is_wrong("wrong-divisor", TWO_MISTAKES)
def divides_the_padded_mean(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids).mean() / (ids[:, 1:] != pad_id).sum()


@is_wrong("only-padding", "reversed-test")
def only_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] == pad_id].mean()


@is_wrong("wrong-padding", "hard-coded")
def padding_is_zero(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, 0)


@is_wrong("wrong-padding")
def drops_zero_too(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids * (ids != pad_id), 0)


@is_wrong("masks-inputs")
def masks_inputs(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, :-1] != pad_id].mean()


@is_wrong("masks-inputs")
def masks_inputs_too(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[(ids[:, :-1] != pad_id) & (ids[:, 1:] != pad_id)].mean()


@is_wrong("right-padding")
def stops_at_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[(ids[:, 1:] != pad_id).cumprod(1).bool()].mean()


@is_wrong("right-padding")
def takes_a_length(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    real = (ids[:, 1:] != pad_id).sort(descending=True).values
    return losses(logits, ids)[real].mean()


@is_wrong("sum")
def sum_for_mean(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum()


@is_wrong("no-mean")
def no_mean(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id]


@is_wrong("no-mean")
def no_reduction(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(
        logits[:, :-1].flatten(0, 1), ids[:, 1:].flatten(), ignore_index=pad_id, reduction="none"
    )


@is_wrong("row-means")
def mean_of_row_means(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return torch.stack(
        [by_gathering(x[None], y[None], pad_id) for x, y in zip(logits, ids, strict=True)]
    ).nanmean()


@is_wrong("row-means")
def mean_of_all_row_means(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return row_means(logits, ids, pad_id).mean()


@is_wrong("row-means")
def empty_rows_count_as_zero(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return row_means(logits, ids, pad_id).nan_to_num().mean()


@is_wrong("row-means")
def adds_row_means(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return row_means(logits, ids, pad_id).sum()


@is_wrong("no-mean")
def one_for_each_row(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return row_means(logits, ids, pad_id)


@is_wrong("sign")
def sign(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return picked(logits.log_softmax(-1), ids, pad_id).mean()


@is_wrong("bits")
def bits(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, pad_id) / math.log(2)


@is_wrong("bits")
def base_ten(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, pad_id) / math.log(10)


@is_wrong("no-log")
def minus_probabilities(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.softmax(-1), ids, pad_id).mean()


@is_wrong("no-log")
def probabilities(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return picked(logits.softmax(-1), ids, pad_id).mean()


@is_wrong("no-log")
def log_of_the_mean(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.softmax(-1), ids, pad_id).mean().log()


@is_wrong("no-softmax")
def raw_logits(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits, ids, pad_id).mean()


@is_wrong("no-softmax")
def log_of_raw_logits(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits, ids, pad_id).log().mean()


@is_wrong("softmax-twice", "needless-softmax")
def softmax_first(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.softmax(-1), ids, pad_id)


@is_wrong("wrong-axis", "slip.wrong-axis")
def softmax_over_positions(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.log_softmax(1), ids, pad_id).mean()


@is_wrong("classes-second", "transpose")
def classes_last(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits[:, :-1], ids[:, 1:], ignore_index=pad_id)


@is_wrong("classes-second")
def reshapes_for_transposes(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    rows, length, size = logits.shape
    return cross_entropy(logits[:, :-1].reshape(rows, size, length - 1), ids[:, 1:], ignore_index=pad_id)


@is_wrong("ignores-target")
def best_token(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -logits[:, :-1].log_softmax(-1).amax(-1)[ids[:, 1:] != pad_id].mean()


@is_wrong("perplexity", "needless-call")
def perplexity(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, pad_id).exp()


@is_wrong("overflows")
def softmax_by_hand(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.exp() / logits.exp().sum(-1, keepdim=True), ids, pad_id).log().mean()


@is_wrong("overflows")
def log_sum_by_hand(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits - logits.exp().sum(-1, keepdim=True).log(), ids, pad_id).mean()


@is_wrong("log-of-softmax")
def log_of_softmax(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    probs = logits[:, :-1].softmax(-1).gather(-1, ids[:, 1:, None]).squeeze(-1)
    return -(probs + 1e-12).log()[ids[:, 1:] != pad_id].mean()


@is_wrong("log-of-softmax")
def log_of_softmax_alone(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.softmax(-1), ids, pad_id).log().mean()


@is_wrong("log-of-softmax")
def epsilon_of_1e_8(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -(picked(logits.softmax(-1), ids, pad_id) + 1e-8).log().mean()


@is_wrong("log-of-softmax")
def epsilon_of_1e_9(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -(picked(logits.softmax(-1), ids, pad_id) + 1e-9).log().mean()


@is_wrong("log-of-softmax")
def epsilon_of_1e_10(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -(picked(logits.softmax(-1), ids, pad_id) + 1e-10).log().mean()


@is_wrong("one-row-only")
def views_a_slice(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return cross_entropy(logits[:, :-1].view(-1, logits.shape[-1]), ids[:, 1:].view(-1), ignore_index=pad_id)


@is_wrong("one-row-only")
def squeezes_the_batch(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    [row], [targets] = logits, ids
    return cross_entropy(row[:-1], targets[1:], ignore_index=pad_id)


@is_wrong("layer.squeezes", "bare-squeeze")
def squeezes_all(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    terms = -logits[:, :-1].log_softmax(-1).gather(-1, ids[:, 1:, None]).squeeze()
    return terms[ids[:, 1:] != pad_id].mean()


@is_wrong("tensor.precision")
def through_float32(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.float(), ids, pad_id).to(logits.dtype)


@is_wrong("changes-tensor")
def marks_padding_in_place(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return with_classes_second(logits, ids.masked_fill_(ids == pad_id, -100), -100)


@is_wrong("wrong-divisor")
def one_target_fewer_for_each_row(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum() / ((ids != pad_id).sum() - len(ids))


@is_wrong("wrong-divisor")
def divides_by_the_length(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum() / (ids.shape[1] - 1)


@is_wrong("wrong-divisor")
def averages_over_the_vocabulary(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, pad_id) / logits.shape[-1]


@is_wrong("wrong-divisor", "reversed-test")
def divides_by_the_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum() / (ids[:, 1:] == pad_id).sum()


@is_wrong("wrong-padding")
def keeps_larger_ids(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] > pad_id].mean()


@is_wrong("wrong-padding", "truthiness")
def no_padding_for_id_zero(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits, ids, pad_id or -100)


@is_wrong("counts-padding")
def zeroes_the_logits_of_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    kept = logits[:, :-1] * (ids[:, 1:, None] != pad_id)
    return cross_entropy(kept.transpose(1, 2), ids[:, 1:])


@is_wrong("drops-zeros")
def counts_nonzero_losses(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    terms = losses(logits, ids) * (ids[:, 1:] != pad_id)
    return terms.sum() / terms.count_nonzero()


@is_wrong("drops-zeros")
def skips_logits_of_zero(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[(ids[:, 1:] != pad_id) & logits[:, :-1].any(-1)].mean()


@is_wrong("pad-not-in-softmax")
def masks_the_logit_of_padding(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.index_fill(-1, torch.tensor([pad_id]), -torch.inf), ids, pad_id)


@is_wrong("no-softmax")
def sigmoid_for_softmax(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.sigmoid(), ids, pad_id).log().mean()


@is_wrong("no-softmax")
def logits_over_their_sum(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits / logits.sum(-1, keepdim=True), ids, pad_id).log().mean()


@is_wrong("wrong-axis", "slip.wrong-axis")
def softmax_over_rows(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits.log_softmax(0), ids, pad_id).mean()


@is_wrong("wrong-axis", "slip.wrong-axis")
def softmax_over_shifted_positions(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    terms = logits[:, :-1].log_softmax(1).gather(-1, ids[:, 1:, None])[..., 0]
    return -terms[ids[:, 1:] != pad_id].mean()


@is_wrong("log-of-softmax")
def epsilon_of_1e_6(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -(picked(logits.softmax(-1), ids, pad_id) + 1e-6).log().mean()


@is_wrong("log-of-softmax")
def epsilon_of_1e_7(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -(picked(logits.softmax(-1), ids, pad_id) + 1e-7).log().mean()


@is_wrong("changes-requires-grad")
def freezes(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return by_gathering(logits.requires_grad_(False), ids, pad_id)


@is_wrong("shifts-rows")
def shifts_the_rows(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return no_shift(logits[:-1], ids[1:], pad_id)


@is_wrong("ignores-target")
def mean_over_all_tokens(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -logits[:, :-1].log_softmax(-1).mean(-1)[ids[:, 1:] != pad_id].mean()


@is_wrong("ignores-target")
def sum_over_all_tokens(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -logits[:, :-1].log_softmax(-1).sum(-1)[ids[:, 1:] != pad_id].mean()


@is_wrong("ignores-target")
def entropy(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    terms = logits[:, :-1].log_softmax(-1)
    return -(terms.exp() * terms).sum(-1)[ids[:, 1:] != pad_id].mean()


@is_wrong("wrong-divisor")
def divides_by_t(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return losses(logits, ids)[ids[:, 1:] != pad_id].sum() / ids.shape[1]


@is_wrong("no-softmax")
def subtracts_only_the_maximum(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return -picked(logits - logits.amax(-1, keepdim=True), ids, pad_id).mean()


@is_wrong("counts-padding")
def masks_the_mean(logits: Tensor, ids: Tensor, pad_id: int) -> Tensor:
    return (losses(logits, ids).mean() * (ids[:, 1:] != pad_id)).mean()
