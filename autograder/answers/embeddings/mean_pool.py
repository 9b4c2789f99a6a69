"""Assignment 02: `mean_pool`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong

is_wrong, is_valid = partial(wrong, "mean_pool"), valid("mean_pool")


def total(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(-2)


def count(mask: Tensor) -> Tensor:
    return mask.sum(-1, keepdim=True)


@is_valid
def by_einsum(vectors: Tensor, mask: Tensor) -> Tensor:
    weights = mask.to(vectors.dtype)
    return torch.einsum("...td,...t->...d", vectors, weights) / weights.sum(-1, keepdim=True).clamp(min=1e-9)


@is_valid
def sequence_by_sequence(vectors: Tensor, mask: Tensor) -> Tensor:
    if vectors.dim() == 2:
        return vectors[mask.bool()].mean(0)
    return torch.stack([sequence_by_sequence(v, m) for v, m in zip(vectors, mask, strict=True)])


@is_valid
def with_a_negligible_epsilon(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / (count(mask) + 1e-9)


@is_wrong("ignores-mask")
def ignores_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.mean(-2)


@is_wrong("divides-by-t")
def divides_by_t(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean(-2)


@is_wrong("wrong-divisor")
def divides_by_d(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / vectors.shape[-1]


@is_wrong("wrong-divisor")
def counts_numbers(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / mask[..., None].expand_as(vectors).sum((-2, -1))[..., None]


@is_wrong("wrong-divisor")
def count_plus_one(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / (count(mask) + 1)


@is_wrong("wrong-divisor")
def counts_the_padding(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / count(mask == 0)


@is_wrong("wrong-divisor")
def mean_over_count(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean(-2) / count(mask)


@is_wrong("no-division")
def sum_alone(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask)


@is_wrong("rounds-down", "division")
def floor_division(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) // count(mask)


@is_wrong("mixes-sequences", "missing-axis")
def divides_by_the_batch_total(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(-2) / mask.sum()


@is_wrong("ignores-mask")
def masks_only_the_count(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.sum(-2) / mask.sum(-1, keepdim=True)


@is_wrong("features")
def pools_features(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean(-1)


@is_wrong("features", "wrong-axis")
def sums_features(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(-1) / count(mask)


@is_wrong("layer.fixed-rank", "wrong-axis")
def always_dimension_one(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(1) / mask[..., None].sum(1)


@is_wrong("tensor.one-row-only", "wrong-axis")
def always_dimension_zero(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(0) / mask[..., None].sum(0)


@is_wrong("tensor.one-row-only")
def dimension_zero_and_one_count(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(0) / mask.sum()


@is_wrong("tensor.one-row-only")
def one_loop(vectors: Tensor, mask: Tensor) -> Tensor:
    return torch.stack([vector for vector, counts in zip(vectors, mask, strict=True) if counts]).mean(0)


@is_wrong("tensor.one-row-only")
def one_sequence_only(vectors: Tensor, mask: Tensor) -> Tensor:
    length, _ = vectors.shape
    return total(vectors, mask.reshape(length)) / mask.sum()


@is_wrong("layer.fixed-rank")
def three_dimensions_only(vectors: Tensor, mask: Tensor) -> Tensor:
    weights = mask.to(vectors.dtype)
    return torch.einsum("btd,bt->bd", vectors, weights) / count(weights)


@is_wrong("layer.fixed-rank")
def loops_over_the_batch(vectors: Tensor, mask: Tensor) -> Tensor:
    return torch.stack([v[m.bool()].mean(0) for v, m in zip(vectors, mask, strict=True)])


@is_wrong("tensor.fixed-rank")
def at_most_three_dimensions(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask) if vectors.dim() == 2 else three_dimensions_only(vectors, mask)


@is_wrong("tensor.fixed-rank")
def at_most_one_loop(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask) if vectors.dim() == 2 else loops_over_the_batch(vectors, mask)


@is_wrong("inverted", "reversed-test")
def inverts_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask == 0)


@is_wrong("inverted")
def fills_the_real_vectors(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.masked_fill(mask.bool()[..., None], 0).sum(-2) / count(mask)


@is_wrong("right-padding")
def assumes_right_padding(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask.long().sort(descending=True).values)


@is_wrong("right-padding")
def stops_at_padding(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask.long().cumprod(-1))


@is_wrong("counts-nonzero")
def counts_nonzero_vectors(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask * vectors.any(-1))


@is_wrong("counts-nonzero")
def counts_nonzero_numbers(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / (vectors * mask[..., None] != 0).sum(-2)


@is_wrong("needs-bool")
def indexes_with_integers(vectors: Tensor, mask: Tensor) -> Tensor:
    if vectors.dim() == 2:
        return vectors[mask].mean(0)
    return torch.stack([indexes_with_integers(v, m) for v, m in zip(vectors, mask, strict=True)])


@is_wrong("needs-bool", "mask-not-bool")
def needs_a_bool_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.masked_fill(~mask[..., None], 0).sum(-2) / mask.sum(-1, keepdim=True)


@is_wrong("needs-bool")
def flips_integer_bits(vectors: Tensor, mask: Tensor) -> Tensor:
    kept = vectors.clone()
    kept[~mask] = 0
    return kept.sum(-2) / count(mask)


@is_wrong("arithmetic-on-bool")
def subtracts_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / (mask.shape[-1] - count(1 - mask))


@is_wrong("mask-along-d", "missing-dimension")
def no_unsqueeze(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask).sum(-2) / count(mask)


@is_wrong("mask-along-d", "missing-dimension", TWO_MISTAKES)
def no_unsqueeze_or_keepdim(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask).sum(-2) / mask.sum(-1)


@is_wrong("mask-along-d", "wrong-axis")
def unsqueezes_before_t(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask.unsqueeze(-2)).sum(-2) / count(mask)


@is_wrong("count-along-d", "missing-keepdim")
def no_keepdim(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / mask.sum(-1)


@is_wrong("mixes-sequences")
def indexes_the_batch(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors[mask.bool()].mean(0)


@is_wrong("mixes-sequences", TWO_MISTAKES)
def indexes_the_batch_with_any_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors[mask].mean(0)


@is_wrong("features", "missing-axis", TWO_MISTAKES)
def one_number(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors[mask.bool()].mean()


@is_wrong("mixes-sequences")
def first_mask_for_all(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask.reshape(-1, mask.shape[-1])[0].expand_as(mask))


@is_wrong("keeps-t", "needless-keepdim")
def keeps_t(vectors: Tensor, mask: Tensor) -> Tensor:
    weights = mask[..., None]
    return (vectors * weights).sum(-2, keepdim=True) / weights.sum(-2, keepdim=True)


@is_wrong("layer.squeezes", "needless-call")
def squeezes(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask).squeeze()


@is_wrong("layer.float32-only")
def float_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return (mask.float()[..., None, :] @ vectors)[..., 0, :] / count(mask)


@is_wrong("tensor.precision")
def through_float32(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors.float(), mask).to(vectors.dtype)


@is_wrong("changes-tensor")
def zeroes_padding_in_place(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors.mul_(mask[..., None]), mask)


@is_wrong("wrong-divisor")
def multiplies_by_the_count(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) * count(mask)


@is_wrong("wrong-divisor")
def count_minus_one(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / (count(mask) - 1)


@is_wrong("wrong-divisor")
def true_mean_over_count(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask) / count(mask)


@is_wrong("wrong-divisor")
def divides_by_the_first_size(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / len(vectors)


@is_wrong("ignores-mask")
def plain_sum(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.sum(-2)


@is_wrong("not-a-mean")
def max_pooling(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.masked_fill(mask[..., None] == 0, -torch.inf).amax(-2)


@is_wrong("inverted", "reversed-test", TWO_MISTAKES)
def padding_over_its_length(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * (mask[..., None] == 0)).mean(-2)


@is_wrong("features", "wrong-axis")
def sums_features_and_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum(-1) / mask[..., None].sum(-1)


@is_wrong("features", "missing-axis", TWO_MISTAKES)
def sums_everything(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).sum() / mask.sum()


@is_wrong("layer.squeezes")
def squeezes_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors, mask.squeeze(-1))


@is_wrong("changes-requires-grad")
def freezes(vectors: Tensor, mask: Tensor) -> Tensor:
    return by_einsum(vectors.requires_grad_(False), mask)


@is_wrong("keeps-t")
def never_sums(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors * mask[..., None] / count(mask)[..., None]


@is_wrong("ignores-mask")
def masks_after_the_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    return vectors.mean(-2) * mask[..., None]


@is_wrong("divides-by-t", TWO_MISTAKES)
def mean_over_dimension_zero(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean(0)


@is_wrong("divides-by-t")
def divides_by_the_size_of_the_mask(vectors: Tensor, mask: Tensor) -> Tensor:
    return total(vectors, mask) / mask.numel()


@is_wrong("features")
def mean_of_everything(vectors: Tensor, mask: Tensor) -> Tensor:
    return (vectors * mask[..., None]).mean()
