"""Assignment 09: `verify_guess`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, variants

is_wrong, is_valid = partial(wrong, "verify_guess"), valid("verify_guess")
Chance = torch.Generator | None


def ratio(target: Tensor, draft: Tensor, guess: Tensor) -> Tensor:
    return (target / draft).gather(-1, guess[..., None])[..., 0]


def settle(guess: Tensor, chance: Tensor, rest: Tensor, generator: Chance, shared: bool = False) -> Tensor:
    """Keep the guess with probability `chance`, and otherwise draw in proportion to `rest`."""
    is_kept = torch.rand(() if shared else guess.shape, generator=generator) < chance
    rows = rest.clamp(min=0).reshape(-1, rest.shape[-1]) + 1e-30
    return guess.where(is_kept, rows.multinomial(1, generator=generator).reshape(guess.shape))


@is_valid
def with_a_tiny_floor(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), target - draft, generator)


@is_valid
def row_by_row(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    ids, size = [], target.shape[-1]
    for p, q, i in zip(target.reshape(-1, size), draft.reshape(-1, size), guess.flatten(), strict=True):
        is_kept = torch.rand(1, generator=generator) * q[i] < p[i]
        ids.append(int(i if is_kept else (p - q).relu().multinomial(1, generator=generator)))
    return torch.tensor(ids).reshape(guess.shape)


@is_valid
def in_one_draw(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    chance, rest = ratio(target, draft, guess).clamp(max=1)[..., None], (target - draft).relu()
    whole = (
        ((1 - chance) * rest / rest.sum(-1, keepdim=True))
        .nan_to_num()
        .scatter_add(-1, guess[..., None], chance)
    )
    return whole.reshape(-1, whole.shape[-1]).multinomial(1, generator=generator).reshape(guess.shape)


@is_wrong("keep-probability", TWO_MISTAKES)
def ignores_guess(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, torch.zeros(()), target, generator)


@is_wrong("reversed", "swapped")
def turned_ratio(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(draft, target, guess), target - draft, generator)


@is_wrong("reversed", "reversed-test")
def comparison_turned(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, 1 - ratio(target, draft, guess), target - draft, generator)


@is_wrong("always-keeps")
def always_keeps(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return guess.clone()


@is_wrong("no-chance")
def no_chance(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess).floor(), target - draft, generator)


@is_wrong("from-target")
def from_target(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), target, generator)


@is_wrong("from-target")
def without_guess(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), target.scatter(-1, guess[..., None], 0), generator)


@is_wrong("leftover", "needless-call")
def absolute(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), (target - draft).abs(), generator)


@is_wrong("draft-minus-target", "swapped")
def draft_minus_target(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), draft - target, generator)


@is_wrong("best-leftover")
def best_leftover(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    rest = target - draft
    return settle(guess, ratio(target, draft, guess), (rest == rest.amax(-1, keepdim=True)) * 1.0, generator)


@is_wrong("one-draw")
def one_draw(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), target - draft, generator, shared=True)


@is_wrong("nothing-left")
def nothing_left(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    others = (target - draft).relu().reshape(-1, target.shape[-1]).multinomial(1, generator=generator)
    is_kept = torch.rand(guess.shape, generator=generator) < ratio(target, draft, guess)
    return guess.where(is_kept, others.reshape(guess.shape))


@is_wrong("ignores-generator", "missing-generator", "not-passed-on")
def ignores_generator(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return with_a_tiny_floor(target, draft, guess)


@is_wrong("fixed-seed")
def fixed_seed(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return with_a_tiny_floor(target, draft, guess, torch.Generator().manual_seed(0))


@is_wrong("negative-weights")
def not_clamped(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    is_rejected = torch.rand(guess.shape, generator=generator) >= ratio(target, draft, guess)
    leftover = (target - draft)[is_rejected]
    return guess.masked_scatter(is_rejected, leftover.multinomial(1, generator=generator))


@is_wrong("nothing-left")
def normalizes_zeros(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    rest = (target - draft).relu()
    return settle(guess, ratio(target, draft, guess), rest / rest.sum(-1, keepdim=True), generator)


@is_wrong("leftover")
def reuses_the_number(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    number, totals = torch.rand(guess.shape, generator=generator), (target - draft).relu().cumsum(-1)
    others = (totals < number[..., None] * totals[..., -1:]).sum(-1)
    return guess.where(number < ratio(target, draft, guess), others)


def uniform(shape: tuple[int, ...], generator: Chance) -> Tensor:
    return torch.rand(shape, generator=generator)


def draw_ids(weights: Tensor, generator: Chance) -> Tensor:
    rows = weights.reshape(-1, weights.shape[-1]) + 1e-30
    return rows.multinomial(1, generator=generator).reshape(weights.shape[:-1])


def template(
    target: Tensor,
    draft: Tensor,
    guess: Tensor,
    generator: Chance = None,
    *,
    read: Step = lambda rows, guess: rows.gather(-1, guess[..., None])[..., 0],
    probability: Step = lambda read, target, draft: read(target) / read(draft),
    numbers: Step = uniform,
    leftover: Step = lambda target, draft: (target - draft).relu(),
    replace: Step = draw_ids,
) -> Tensor:
    is_kept = numbers(guess.shape, generator) < probability(lambda rows: read(rows, guess), target, draft)
    return guess.where(is_kept, replace(leftover(target, draft), generator))


def first_row(rows: Tensor) -> Tensor:
    return rows.reshape(-1, rows.shape[-1])[0]


variant = variants("verify_guess", template)
variant("by_the_target", "keep-probability", probability=lambda read, target, draft: read(target))
variant("by_the_difference", "keep-probability", probability=lambda read, t, d: read(t - d))
variant("by_the_share", "keep-probability", probability=lambda read, t, d: read(t) / read(t + d))
variant("never_keeps", "keep-probability", probability=lambda read, target, draft: 0)
variant(
    "normal_numbers", "keep-probability", "wrong-function", numbers=lambda s, g: torch.randn(s, generator=g)
)
variant("from_the_draft", "leftover", leftover=lambda target, draft: draft)
variant("from_any_id", "leftover", leftover=lambda target, draft: torch.ones_like(target))
variant(
    "softmax_of_leftover", "leftover", "needless-softmax", leftover=lambda t, d: (t - d).relu().softmax(-1)
)
variant("by_the_ratios", "leftover", leftover=lambda t, d: (t / d).nan_to_num(0, 1))
variant("evenly_from_the_leftover", "leftover", leftover=lambda t, d: (t > d) * 1.0)
variant("one_replacement", "one-draw", replace=lambda rest, generator: draw_ids(first_row(rest), generator))
variant("numbers_per_column", "one-draw", numbers=lambda shape, generator: uniform(shape[-1:], generator))
variant("first_guess_for_all", "mixes-rows", read=lambda rows, guess: rows[..., guess.flatten()[0]])
variant("first_row_for_all", "mixes-rows", read=lambda rows, guess: first_row(rows)[guess])
variant("first_leftover", "mixes-rows", leftover=lambda t, d: first_row(t - d).relu().expand_as(t))
variant(
    "keeps_without_generator", "ignores-generator", "missing-generator", numbers=lambda s, _: torch.rand(s)
)
variant(
    "draws_without_generator",
    "ignores-generator",
    "missing-generator",
    replace=lambda w, _: draw_ids(w, None),
)
variant(
    "masks_all_ratios",
    "zero-draft",
    read=lambda rows, guess: (rows * torch.eye(rows.shape[-1])[guess]).sum(-1),
    probability=lambda read, target, draft: read(target / draft),
)


@is_wrong("fixed-seed")
def new_generator_for_none(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return with_a_tiny_floor(target, draft, guess, generator or torch.Generator())
