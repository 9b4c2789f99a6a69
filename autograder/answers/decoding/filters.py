"""Assignment 05: the mistakes that `top_k`, `top_p` and `min_p` have in common."""

from collections.abc import Callable
from math import inf
from typing import Any

import torch
from torch import Tensor

from autograder.answers import wrong

Filter = Callable[[Tensor, Any], Tensor]
Ending = Callable[[Tensor, Tensor], Any]  # From the logits, and the mask of those that are to stay.


def rows_of(logits: Tensor) -> Tensor:
    return logits.reshape(-1, logits.shape[-1])


def masked(values: Tensor, keep: Tensor, filler: float = -inf) -> Tensor:
    return values.masked_fill(~keep, filler)


def in_falling_order(logits: Tensor, keep: Tensor) -> Tensor:
    return keep.gather(-1, logits.argsort(descending=True, stable=True))


ENDINGS: dict[str, tuple[str, Ending]] = {
    "zero_for_infinity": ("filter.zero", lambda x, keep: masked(x, keep, 0)),
    "multiplies_by_the_mask": ("filter.zero", lambda x, keep: x * keep),
    "fills_with_a_large_number": ("filter.wrong-filler", lambda x, keep: masked(x, keep, -1e9)),
    "fills_with_the_lowest_float": (
        "filter.wrong-filler",
        lambda x, keep: masked(x, keep, torch.finfo(x.dtype).min),
    ),
    "plus_infinity": ("filter.wrong-filler", lambda x, keep: masked(x, keep, inf)),
    "fills_with_nan": ("filter.wrong-filler", lambda x, keep: masked(x, keep, torch.nan)),
    "adds_the_mask_times_infinity": ("filter.zero-times-infinity", lambda x, keep: x + ~keep * -inf),
    "removed_times_infinity": ("filter.wrong-filler", lambda x, keep: x.where(keep, x * -inf)),
    "inverted_mask": ("filter.inverted reversed-test", lambda x, keep: masked(x, ~keep)),
    "removes_nothing": ("filter.unchanged", lambda x, keep: x.clone()),
    "removes_everything": ("filter.nothing-left", lambda x, keep: torch.full_like(x, -inf)),
    "returns_the_mask": ("filter.mask", lambda x, keep: keep),
    "returns_the_other_mask": ("filter.mask", lambda x, keep: ~keep),
    "returns_zeros_and_infinities": ("filter.mask", lambda x, keep: masked(torch.zeros_like(x), keep)),
    "indexes_with_the_mask": ("filter.only-the-kept", lambda x, keep: x[keep]),
    "slices_the_sorted_row": (
        "filter.only-the-kept",
        lambda x, keep: x.sort(descending=True).values[in_falling_order(x, keep)],
    ),
    "sorted_order": ("filter.sorted", lambda x, keep: masked(x, keep).sort(descending=True).values),
    "rising_order": ("filter.sorted", lambda x, keep: masked(x, keep).sort().values),
    "mask_not_unsorted": ("filter.first-places", lambda x, keep: masked(x, in_falling_order(x, keep))),
    "gathers_the_mask_back": (
        "filter.sort-not-undone",
        lambda x, keep: masked(x, in_falling_order(x, in_falling_order(x, keep))),
    ),
    "gathers_the_logits_back": (
        "filter.sort-not-undone",
        lambda x, keep: in_falling_order(x, in_falling_order(x, masked(x, keep))),
    ),
    "sorted_logits_under_the_mask": (
        "filter.sort-not-undone",
        lambda x, keep: masked(x.sort(descending=True).values, keep),
    ),
    "renormalizes": ("filter.probabilities", lambda x, keep: masked(x, keep).softmax(-1)),
    "masks_probabilities": ("filter.probabilities", lambda x, keep: masked(x.softmax(-1), keep)),
    "zeroes_probabilities": ("filter.probabilities", lambda x, keep: x.softmax(-1) * keep),
    "masks_log_probabilities": ("filter.shifted", lambda x, keep: masked(x.log_softmax(-1), keep)),
    "renormalizes_in_log_space": ("filter.shifted", lambda x, keep: masked(x, keep).log_softmax(-1)),
    "subtracts_the_best": ("filter.shifted", lambda x, keep: masked(x - x.amax(-1, keepdim=True), keep)),
    "drops_zeros": ("filter.zero-logit", lambda x, keep: masked(x, keep & (x != 0))),
    "through_float32": ("tensor.precision", lambda x, keep: masked(x.float(), keep).to(x.dtype)),
    "keeps_what_any_row_keeps": ("filter.rows-mixed", lambda x, keep: masked(x, rows_of(keep).any(0))),
    "removes_what_any_row_removes": ("filter.rows-mixed", lambda x, keep: masked(x, rows_of(keep).all(0))),
    "mask_of_the_first_row": ("filter.rows-mixed", lambda x, keep: masked(x, rows_of(keep)[0])),
    "stays_a_matrix": ("filter.not-reshaped", lambda x, keep: rows_of(masked(x, keep))),
}

# The shapes that an answer can deal with. On the others it raises an error.
SHAPES: dict[str, tuple[str, Callable[[torch.Size], bool]]] = {
    "needs_one_dimension": ("tensor.one-row-only", lambda shape: len(shape) == 1),
    "needs_one_row": ("tensor.one-row-only", lambda shape: shape[:-1].numel() == 1),
    "needs_a_batch": ("tensor.batch-only", lambda shape: len(shape) > 1),
    "needs_a_matrix": ("tensor.batch-only", lambda shape: len(shape) == 2),
    "needs_a_row_or_a_matrix": ("tensor.fixed-rank", lambda shape: len(shape) < 3),
}


def register(exercise: str, name: str, causes: str, answer: Callable[..., Any]) -> None:
    answer.__name__ = name
    wrong(exercise, *causes.split())(answer)


def shape_mistakes(exercise: str, right: Callable[..., Tensor]) -> None:
    def limited(fits: Callable[[torch.Size], bool]) -> Callable[..., Tensor]:
        def answer(logits: Tensor, *args: Any, **kwargs: Any) -> Tensor:
            if not fits(logits.shape):
                raise RuntimeError(logits.shape)
            return right(logits, *args, **kwargs)

        return answer

    for name, (cause, fits) in SHAPES.items():
        register(exercise, name, cause, limited(fits))


def shared_mistakes(exercise: str, right: Filter) -> None:
    def ending_in(ending: Ending) -> Filter:
        return lambda logits, cut: ending(logits, right(logits, cut) > -inf)

    for name, (causes, ending) in ENDINGS.items():
        register(exercise, name, causes, ending_in(ending))
    shape_mistakes(exercise, right)
