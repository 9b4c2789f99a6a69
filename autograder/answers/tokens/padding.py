"""Assignment 01: `pad_batch`."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from autograder.answers import valid, wrong


@valid("pad_batch")
def right(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    rows = [torch.tensor([bos, *tokens, eos]) for tokens in sequences]
    return pad_sequence(rows, True, pad), pad_sequence([torch.ones_like(row) for row in rows], True)


@valid("pad_batch")
def int32_and_a_float_mask(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids.int(), mask.float()


@wrong("pad_batch")
def pads_on_the_left(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right([tokens[::-1] for tokens in sequences], pad, eos, bos)
    return ids.flip(1), mask.flip(1)


@wrong("pad_batch")
def eos_after_the_padding(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    longest = max(map(len, sequences))
    return torch.tensor([[bos, *s, *[pad] * (longest - len(s)), eos] for s in sequences]), right(
        sequences, pad, bos, eos
    )[1]


@wrong("pad_batch")
def mask_from_the_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    return ids, ids != pad


@wrong("pad_batch")
def mask_up_to_the_first_eos(
    sequences: list[list[int]], pad: int, bos: int, eos: int
) -> tuple[Tensor, Tensor]:
    ids, _ = right(sequences, pad, bos, eos)
    ends = (ids == eos).index_fill(1, torch.tensor([0]), False)
    return ids, ends.cumsum(1) - ends.long() == 0


@wrong("pad_batch")
def inverted_mask(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids, mask == 0


@wrong("pad_batch")
def masks_bos(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids, mask.index_fill(1, torch.tensor([0]), 0)


@wrong("pad_batch")
def pads_with_zero(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sequences, 0, bos, eos)


@wrong("pad_batch")
def no_bos_for_zero(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return (ids, mask) if bos else (ids[:, 1:], mask[:, 1:])


@wrong("pad_batch")
def float_ids(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids.float(), mask


@wrong("pad_batch")
def time_first(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    ids, mask = right(sequences, pad, bos, eos)
    return ids.T, mask.T


@wrong("pad_batch")
def sorts_by_length(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right(sorted(sequences, key=len, reverse=True), pad, bos, eos)


@wrong("pad_batch")
def drops_empty_sequences(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    return right([tokens for tokens in sequences if tokens], pad, bos, eos)


@wrong("pad_batch")
def appends_eos_in_place(sequences: list[list[int]], pad: int, bos: int, eos: int) -> tuple[Tensor, Tensor]:
    result = right(sequences, pad, bos, eos)
    for tokens in sequences:
        tokens.append(eos)
    return result
