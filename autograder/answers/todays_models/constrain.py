"""Assignment 09: `constrain`."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "constrain"), valid("constrain")
Texts = list[str]


def fitting(tokens: Texts, written: str, options: Texts, fits: Any = str.startswith) -> list[bool]:
    return [any(fits(option, written + token) for option in options) for token in tokens]


def keep(logits: Tensor, allowed: list[bool], eos_id: int, may_end: bool, fill: float = -torch.inf) -> Tensor:
    allowed = [may_end if i == eos_id else own for i, own in enumerate(allowed)]
    return torch.where(torch.tensor(allowed), logits, fill)


@is_valid
def by_where(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, written in options)


@is_valid
def by_copying_the_allowed(
    logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int
) -> Tensor:
    starts = {option[:end] for option in options for end in range(len(option) + 1)}
    result = torch.full_like(logits, -torch.inf)
    for i, token in enumerate(tokens):
        if written in options if i == eos_id else written + token in starts:
            result[..., i] = logits[..., i]
    return result


@is_wrong("zero")
def zero(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, written in options, 0)


@is_wrong("finite")
def finite(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, written in options, -1e9)


@is_wrong("turned", "reversed-test")
def turned(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return logits.masked_fill(by_where(logits, tokens, written, options, eos_id).isfinite(), -torch.inf)


@is_wrong("only-mask")
def only_mask(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return by_where(torch.zeros_like(logits), tokens, written, options, eos_id)


@is_wrong("ignores-written", "hard-coded")
def ignores_written(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, "", options), eos_id, written in options)


@is_wrong("whole-options")
def whole_options(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options, str.__eq__), eos_id, written in options)


@is_wrong("anywhere")
def anywhere(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options, str.__contains__), eos_id, written in options)


@is_wrong("overshoots")
def overshoots(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    allowed = fitting(tokens, written, options, lambda a, b: a.startswith(b) or b.startswith(a))
    return keep(logits, allowed, eos_id, written in options)


@is_wrong("overshoots", "swapped")
def starts_with_turned(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    allowed = fitting(tokens, written, options, lambda option, text: text.startswith(option))
    return keep(logits, allowed, eos_id, written in options)


@is_wrong("first-option")
def first_option(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options[:1]), eos_id, written in options)


@is_wrong("all-options", "wrong-function")
def all_options(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    allowed = [all(option.startswith(written + token) for option in options) for token in tokens]
    return keep(logits, allowed, eos_id, written in options)


@is_wrong("eos-always")
def eos_always(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, True)


@is_wrong("eos-never")
def eos_never(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, False)


@is_wrong("stops-early")
def stops_early(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(
        logits, fitting(tokens, written, [] if written in options else options), eos_id, written in options
    )


@is_wrong("eos-as-text")
def eos_as_text(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    allowed = fitting(tokens, written, options)
    return keep(logits, allowed, eos_id, allowed[eos_id] or written in options)


@is_wrong("changes-tensor")
def in_place(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return logits.copy_(by_where(logits, tokens, written, options, eos_id))
