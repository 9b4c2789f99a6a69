"""Assignment 09: `verify_guess`."""

from functools import partial

import torch
from torch import Tensor

from autograder.answers import valid, wrong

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


@is_wrong("ignores-guess")
def ignores_guess(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, torch.zeros(()), target, generator)


@is_wrong("turned-ratio", "swapped")
def turned_ratio(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(draft, target, guess), target - draft, generator)


@is_wrong("always-rejects", "reversed-test")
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


@is_wrong("without-guess")
def without_guess(target: Tensor, draft: Tensor, guess: Tensor, generator: Chance = None) -> Tensor:
    return settle(guess, ratio(target, draft, guess), target.scatter(-1, guess[..., None], 0), generator)


@is_wrong("absolute", "needless-call")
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
