"""Assignment 01: `pad_batch`."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import variants


@valid("pad_batch")
def right(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    rows = [torch.tensor([bos, *tokens, eos]) for tokens in sequences]
    return pad_sequence(rows, True, pad), pad_sequence([torch.ones_like(row) for row in rows], True)


@valid("pad_batch")
def int32_and_a_float_mask(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids.int(), mask.float()


@wrong("pad_batch", "on-the-left")
def pads_on_the_left(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right([tokens[::-1] for tokens in sequences], pad, eos, bos)
    return ids.flip(1), mask.flip(1)


@wrong("pad_batch", "eos-last")
def eos_after_the_padding(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    longest = max(map(len, sequences))
    return torch.tensor([[bos, *s, *[pad] * (longest - len(s)), eos] for s in sequences]), right(
        sequences, pad, bos, eos
    )[1]


@wrong("pad_batch", "mask-from-ids")
def mask_from_the_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    return ids, ids != pad


@wrong("pad_batch", "mask-from-ids")
def mask_up_to_the_first_eos(
    sequences: list[list[int]], pad: int, bos: int, eos: int
) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    ends = (ids == eos).index_fill(1, torch.tensor([0]), False)
    return ids, ends.cumsum(1) - ends.long() == 0


@wrong("pad_batch", "mask-inverted", "reversed-test")
def inverted_mask(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids, mask == 0


@wrong("pad_batch", "mask-omits-ends")
def masks_bos(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids, mask.index_fill(1, torch.tensor([0]), 0)


@wrong("pad_batch", "other-padding", "hard-coded")
def pads_with_zero(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sequences, 0, bos, eos)


@wrong("pad_batch", "missing-ends", "truthiness")
def no_bos_for_zero(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return (ids, mask) if bos else (ids[:, 1:], mask[:, 1:])


@wrong("pad_batch", "float-ids")
def float_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids.float(), mask


@wrong("pad_batch", "transposed")
def time_first(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids.T, mask.T


@wrong("pad_batch", "reordered")
def sorts_by_length(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sorted(sequences, key=len, reverse=True), pad, bos, eos)


@wrong("pad_batch", "empty-sequences")
def drops_empty_sequences(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right([tokens for tokens in sequences if tokens], pad, bos, eos)


@wrong("pad_batch", "changes-argument")
def appends_eos_in_place(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    result = right(sequences, pad, bos, eos)
    for tokens in sequences:
        tokens.append(eos)
    return result


def build(
    sequences: list[list[int]],
    pad: int,
    bos: int,
    eos: int,
    row: Callable[[int, list[int], int], list[int]] = lambda bos, tokens, eos: [bos, *tokens, eos],
    longest: Callable[[list[list[int]]], int] = lambda rows: max(map(len, rows)),
    real: Callable[[int, int], bool] = lambda column, length: column < length,
    result: Callable[[Tensor, Tensor], Any] = lambda ids, mask: (ids, mask),
) -> Any:
    rows = [row(bos, tokens, eos) for tokens in sequences]
    width = longest(rows)
    ids = torch.tensor([tokens + [pad] * (width - len(tokens)) for tokens in rows])
    return result(ids, torch.tensor([[real(column, len(r)) for column in range(width)] for r in rows]))


mistake = variants("pad_batch", build)
mistake("neither_end", "missing-ends", row=lambda bos, tokens, eos: tokens)
mistake("no_eos", "missing-ends", row=lambda bos, tokens, eos: [bos, *tokens])
mistake("no_bos", "missing-ends", row=lambda bos, tokens, eos: [*tokens, eos])
mistake("ends_swapped", "wrong-ends", row=lambda bos, tokens, eos: [eos, *tokens, bos])
mistake("bos_twice", "wrong-ends", row=lambda bos, tokens, eos: [bos, *tokens, bos])
mistake("eos_twice", "wrong-ends", row=lambda bos, tokens, eos: [eos, *tokens, eos])
mistake("ends_from_the_example", "wrong-ends", row=lambda bos, tokens, eos: [1, *tokens, 2])
mistake("two_too_wide", "wrong-width", longest=lambda rows: max(map(len, rows)) + 2)
mistake("one_too_wide", "wrong-width", longest=lambda rows: max(map(len, rows)) + 1)
mistake("width_of_the_first", "uneven-lengths", longest=lambda rows: len(rows[0]))
mistake("width_of_the_last", "uneven-lengths", longest=lambda rows: len(rows[-1]))
mistake("width_of_the_greatest", "uneven-lengths", longest=lambda rows: len(max(rows, key=lambda r: r[1:-1])))
mistake("width_without_the_ends", "uneven-lengths", longest=lambda rows: max(map(len, rows)) - 2)
mistake("width_from_the_number_of_rows", "wrong-width", longest=lambda rows: len(rows) + 2)
mistake("width_from_all_tokens", "wrong-width", longest=lambda rows: sum(len(row) - 2 for row in rows) + 2)
mistake("no_padding", "uneven-lengths", longest=lambda rows: 0)
mistake("width_with_one_end", "uneven-lengths", longest=lambda rows: max(map(len, rows)) - 1)
mistake("mask_without_eos", "mask-too-short", real=lambda column, length: column < length - 1)
mistake("mask_of_the_bare_length", "mask-too-short", real=lambda column, length: column < length - 2)
mistake("mask_of_the_tokens", "mask-omits-ends", real=lambda column, length: 0 < column < length - 1)
mistake("mask_one_too_long", "mask-too-long", real=lambda column, length: column <= length)
mistake("mask_two_too_long", "mask-too-long", real=lambda column, length: column < length + 2)
mistake("mask_of_ones", "mask-too-long", real=lambda column, length: True)
mistake("mask_of_zeros", "mask-all-false", real=lambda column, length: False)
mistake("mask_of_nonzero_ids", "mask-from-ids", result=lambda ids, mask: (ids, ids != 0))
mistake("mask_of_the_last_row", "mask-shared", result=lambda ids, mask: (ids, mask[-1].expand_as(ids)))
mistake("mask_two_too_narrow", "mask-too-short", result=lambda ids, mask: (ids, mask[:, 2:]))
mistake("cut_to_the_bare_length", "truncates", result=lambda ids, mask: (ids[:, :-2], mask[:, :-2]))
mistake("mask_first", "not-ids-and-mask", result=lambda ids, mask: (mask, ids))
mistake("ids_alone", "not-ids-and-mask", result=lambda ids, mask: ids)
mistake("first_row_alone", "one-row", result=lambda ids, mask: (ids[:1], mask[:1]))
mistake("last_row_alone", "one-row", result=lambda ids, mask: (ids[-1:], mask[-1:]))
mistake("one_long_row", "flat", result=lambda ids, mask: (ids.flatten(), mask.flatten()))
mistake("plain_lists", "plain-lists", result=lambda ids, mask: (ids.tolist(), mask.tolist()))
mistake("plain_mask", "plain-lists", result=lambda ids, mask: (ids, mask.tolist()))
mistake("short_integers", "small-dtype", result=lambda ids, mask: (ids.short(), mask))


@wrong("pad_batch", "other-padding", "wrong-variable")
def pads_with_eos(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sequences, eos, bos, eos)


@wrong("pad_batch", "eos-last")
def eos_last_and_real(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = eos_after_the_padding(sequences, pad, bos, eos)
    return ids, torch.cat([mask[:, 1:], mask[:, :1]], 1)


@wrong("pad_batch", "eos-last", TWO_MISTAKES)
def eos_last_by_the_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, _ = eos_after_the_padding(sequences, pad, bos, eos)
    return ids, ids != pad


@wrong("pad_batch", "mask-from-ids")
def mask_from_ids_and_eos(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    return ids, (ids != pad) | (ids == eos)


@wrong("pad_batch", "mask-inverted", "reversed-test", TWO_MISTAKES)
def mask_of_the_pad_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    return ids, ids == pad


@wrong("pad_batch", "reordered")
def shortest_first(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sorted(sequences, key=len), pad, bos, eos)


@wrong("pad_batch", "truncates")
def cuts_to_the_shortest(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right([tokens[: min(map(len, sequences))] for tokens in sequences], pad, bos, eos)


@wrong("pad_batch", "float-ids")
def joins_tensors(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    rows = [torch.cat([torch.tensor(part) for part in ([bos], tokens, [eos])]) for tokens in sequences]
    masks = [torch.ones(len(row)) for row in rows]
    return torch.stack([*pad_sequence(rows, True, pad)]), pad_sequence(masks, True)


def fill(
    sequences: list[list[int]], pad: int, bos: int, eos: int, start: int = 1, end: int | None = 1
) -> tuple[Tensor, Tensor]:
    ids = torch.full((len(sequences), max(map(len, sequences)) + 2), pad)
    for row, tokens in zip(ids, sequences, strict=True):
        row[0], row[start : start + len(tokens)] = bos, torch.tensor(tokens)
        if end is not None:
            row[len(tokens) + end] = eos
    return ids, right(sequences, pad, bos, eos)[1]


mistake = variants("pad_batch", fill)
mistake("eos_over_the_last_token", "eos-too-early", end=0)
mistake("eos_never_written", "missing-ends", end=None)
mistake("tokens_over_bos", "missing-ends", start=0)
mistake("all_one_place_early", "missing-ends", start=0, end=0)


@wrong("pad_batch", "other-padding", "truthiness")
def eos_for_a_pad_of_zero(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sequences, pad or eos, bos, eos)


@wrong("pad_batch", "other-padding", "wrong-variable")
def pads_with_bos(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sequences, bos, bos, eos)


@wrong("pad_batch", "empty-sequences")
def needs_one_token(sequences: list[list[int]], pad: int, bos: int, eos: int) -> Any:
    return build(sequences, pad, bos, eos, longest=lambda rows: max(len(row) for row in rows if row[2:]))


@wrong("pad_batch", "mask-from-ids")
def mask_without_special_ids(
    sequences: list[list[int]], pad: int, bos: int, eos: int
) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    return ids, (ids != pad) & (ids != bos) & (ids != eos)


@wrong("pad_batch", "on-the-left")
def pads_before_the_tokens(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return pads_on_the_left(sequences, pad, bos, eos)[0], right(sequences, pad, bos, eos)[1]


@wrong("pad_batch", "mask-too-long")
def pads_the_mask_with_pad_id(
    sequences: list[list[int]], pad: int, bos: int, eos: int
) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids, mask.masked_fill(mask == 0, pad)


@wrong("pad_batch", "mask-from-ids")
def mask_without_eos_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    return ids, ids != eos
