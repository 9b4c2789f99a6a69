"""Assignment 09: `constrain`."""

import re
from functools import partial
from typing import Any
from unicodedata import normalize

import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, same, variants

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


@is_wrong("fill")
def zero(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, written in options, 0)


@is_wrong("fill")
def finite(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, written in options, -1e9)


@is_wrong("turned", "reversed-test")
def turned(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return logits.masked_fill(by_where(logits, tokens, written, options, eos_id).isfinite(), -torch.inf)


@is_wrong("changes-allowed")
def only_mask(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return by_where(torch.zeros_like(logits), tokens, written, options, eos_id)


@is_wrong("ignores-written", "hard-coded")
def ignores_written(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, "", options), eos_id, written in options)


@is_wrong("prefix")
def whole_options(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options, str.__eq__), eos_id, written in options)


@is_wrong("prefix")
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


@is_wrong("options")
def first_option(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options[:1]), eos_id, written in options)


@is_wrong("options", "wrong-function")
def all_options(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    allowed = [all(option.startswith(written + token) for option in options) for token in tokens]
    return keep(logits, allowed, eos_id, written in options)


@is_wrong("eos")
def eos_always(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    return keep(logits, fitting(tokens, written, options), eos_id, True)


@is_wrong("eos")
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


@is_wrong("batch", "wrong-size", "indexes-wrong-axis")
def indexes_rows(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    result = logits.clone()
    for i, own in enumerate(by_where(torch.zeros(len(tokens)), tokens, written, options, eos_id)):
        if own:
            result[i] = -torch.inf
    return result


@is_wrong("batch", "wrong-size", "indexes-wrong-axis")
def mask_as_an_index(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    result = logits.clone()
    result[by_where(torch.zeros(len(tokens)), tokens, written, options, eos_id).isinf()] = -torch.inf
    return result


@is_wrong("batch", "wrong-size", "indexes-wrong-axis")
def indexes_columns(logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int) -> Tensor:
    result = logits.clone()
    result[:, by_where(torch.zeros(len(tokens)), tokens, written, options, eos_id).isinf()] = -torch.inf
    return result


def template(
    logits: Tensor,
    tokens: Texts,
    written: str,
    options: Texts,
    eos_id: int,
    *,
    text: Step = same,
    candidates: Step = same,
    fits: Step = lambda option, written, token: option.startswith(written + token),
    is_token_allowed: Step = lambda i, tokens, allowed: allowed[i],
    is_eos: Step = lambda i, tokens, eos_id: i == eos_id,
    may_end: Step = lambda written, options, allowed: written in options,
    apply: Step = lambda logits, mask: logits.masked_fill(~mask, -torch.inf),
) -> Tensor:
    tokens, written, options = list(map(text, tokens)), text(written), list(map(text, options))
    allowed = [any(fits(option, written, token) for option in candidates(options)) for token in tokens]
    ends = bool(may_end(written, options, allowed))
    ids = range(len(tokens))
    mask = [ends if is_eos(i, tokens, eos_id) else is_token_allowed(i, tokens, allowed) for i in ids]
    return apply(logits, torch.tensor(mask))


variant = variants("constrain", template)
variant("lower_case", "text.changed", text=str.lower)
variant("stripped", "text.changed", text=str.strip)
variant("normalized", "text.changed", text=partial(normalize, "NFC"))
variant("last_option", "options", candidates=lambda options: options[-1:])
variant("token_first", "prefix", fits=lambda option, written, token: option.startswith(token + written))
variant("without_the_token", "prefix", fits=lambda option, written, token: option.startswith(written))
variant("at_the_end", "prefix", fits=lambda option, written, token: option.endswith(written + token))
variant("token_anywhere", "prefix", fits=lambda option, written, token: token in option)
variant("token_is_an_option", "prefix", fits=lambda option, written, token: token == option)
variant(
    "first_character", "prefix", fits=lambda option, written, token: option.startswith(written + token[0])
)
variant("with_a_space", "prefix", fits=lambda option, w, token: option.startswith(f"{w} {token}".lstrip()))
variant("as_a_pattern", "pattern", fits=lambda option, written, token: re.match(written + token, option))
variant("skips_the_written", "other-option", fits=lambda option, w, token: option[len(w) :].startswith(token))
variant("removes_a_prefix", "other-option", fits=lambda o, w, token: o.removeprefix(w).startswith(token))
variant("never_completes", "completes", fits=lambda option, w, token: option[:-1].startswith(w + token))
variant("by_index", "equal-texts", is_token_allowed=lambda i, own, fit: fit[i] and own.index(own[i]) == i)
variant("eos_by_its_text", "equal-texts", is_eos=lambda i, tokens, eos_id: tokens[i] == tokens[eos_id])
variant("eos_is_ordinary", "eos-as-text", is_eos=lambda i, tokens, eos_id: False)
variant("eos_is_last", "eos-id", is_eos=lambda i, tokens, eos_id: i == len(tokens) - 1)
variant("eos_is_not_0", "eos-id", is_eos=lambda i, tokens, eos_id: eos_id and i == eos_id)
variant("eos_reversed", "eos", "reversed-test", may_end=lambda written, options, _: written not in options)
variant("eos_when_stuck", "eos", may_end=lambda written, options, allowed: not any(allowed))
variant("eos_after_any_text", "eos", may_end=lambda written, options, allowed: written)
variant("eos_needs_text", "eos", may_end=lambda written, options, allowed: written and written in options)
variant("eos_for_the_first", "eos", may_end=lambda written, options, allowed: written == options[0])
variant("eos_for_the_last", "eos", may_end=lambda written, options, allowed: written == options[-1])
variant("plus_infinity", "fill", "sign", apply=lambda logits, mask: logits.masked_fill(~mask, torch.inf))
variant("lowest_float", "fill", apply=lambda x, mask: x.masked_fill(~mask, torch.finfo(x.dtype).min))
variant("minus_1e10", "fill", apply=lambda logits, mask: logits.masked_fill(~mask, -1e10))
variant("adds_the_mask", "fill", apply=lambda logits, mask: logits + mask)
variant("mask_times_infinity", "nan", apply=lambda logits, mask: logits + ~mask * -torch.inf)
variant("logits_times_infinity", "fill", apply=lambda logits, mask: logits.where(mask, logits * -torch.inf))
variant("hides_zeros", "changes-allowed", apply=lambda x, mask: x.where(x * mask != 0, -torch.inf))
variant("ones", "changes-allowed", apply=lambda x, mask: torch.ones_like(x).where(mask, -torch.inf))
variant("probabilities", "result", apply=lambda x, mask: x.where(mask, -torch.inf).softmax(-1))
variant("as_bools", "result", apply=lambda logits, mask: mask)
variant("only_the_allowed", "result", apply=lambda logits, mask: logits[..., mask])
variant("unchanged", "unchanged", "dropped-result", apply=lambda logits, mask: logits)


@is_wrong("batch", "wrong-size", "indexes-wrong-axis")
def restores_a_row_for_eos(
    logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int
) -> Tensor:
    result = keep(logits, fitting(tokens, written, options), eos_id, False)
    if written in options:
        result[eos_id] = logits[eos_id]
    return result


@is_wrong("changes-argument")
def removes_the_complete_option(
    logits: Tensor, tokens: Texts, written: str, options: Texts, eos_id: int
) -> Tensor:
    if is_complete := written in options:
        options.remove(written)
    return keep(logits, fitting(tokens, written, options), eos_id, is_complete)
