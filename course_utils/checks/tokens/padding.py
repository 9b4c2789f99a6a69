"""Checks for `pad_batch`."""

import torch
from torch import Tensor, tensor

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.tokens import IDS


def ids_and_mask(ids: list[list[int]], *mask: str) -> tuple[Tensor, Tensor]:
    return tensor(ids), tensor([[digit == "1" for digit in row] for row in mask])


@checks("pad_batch")
def layout(probe: Probe) -> None:
    probe([[5, 6], [7]], 9, 1, 2).gives(ids_and_mask([[1, 5, 6, 2], [1, 7, 2, 9]], "1111", "1110"))


@checks("pad_batch")
def uneven_rows(probe: Probe) -> None:
    ids = [[3, 8, 4, 9, 9], [3, 5, 6, 7, 4], [3, 7, 6, 4, 9]]
    probe([[8], [5, 6, 7], [7, 6]], 9, 3, 4).gives(ids_and_mask(ids, "11100", "11111", "11110"))


@checks("pad_batch")
def one_row(probe: Probe) -> None:
    probe([[5]], 9, 1, 2).gives(ids_and_mask([[1, 5, 2]], "111"))


@checks("pad_batch")
def empty_sequences(probe: Probe) -> None:
    probe([[], [5]], 9, 1, 2).gives(ids_and_mask([[1, 2, 9], [1, 5, 2]], "110", "111"))
    probe([[]], 9, 1, 2).gives(ids_and_mask([[1, 2]], "11"))


@checks("pad_batch")
def any_ids(probe: Probe) -> None:
    probe([[5]], 9, 0, 2).gives(ids_and_mask([[0, 5, 2]], "111"))
    probe([[0, 200_000]], 9, 1, 0).gives(ids_and_mask([[1, 0, 200_000, 0]], "1111"))
    probe([[5], []], 0, 1, 2).gives(ids_and_mask([[1, 5, 2], [1, 2, 0]], "111", "110"))


@checks("pad_batch")
def pad_is_also_a_token(probe: Probe) -> None:
    probe([[5, 6], [7]], 2, 1, 2).gives(ids_and_mask([[1, 5, 6, 2], [1, 7, 2, 2]], "1111", "1110"))
    probe([[2, 6], [2]], 2, 2, 2).gives(ids_and_mask([[2, 2, 6, 2], [2, 2, 2, 2]], "1111", "1110"))


@cases("pad_batch")
def from_a_rectangle(draw: Draw) -> Case:
    """Draw the padded batch, and read the sequences out of it."""
    special = draw.sample(IDS, 3)
    tokens = [token for token in IDS if token not in special]
    if draw.maybe("shared"):
        tokens, special = tokens[:2] + special, [draw.one_of(special) for _ in special]
    pad, bos, eos = special
    ends = tensor(draw.several(lambda: draw.integer(1 if draw.maybe("empty") else 2, 5), 1, 4))
    columns = torch.arange(int(ends.max()) + 1)
    mask = columns <= ends[:, None]
    ids = tensor([[draw.one_of(tokens) if is_real else pad for is_real in row] for row in mask.tolist()])
    ids[:, 0], ids[columns == ends[:, None]] = bos, eos
    sequences = [row[1:end] for row, end in zip(ids.tolist(), ends.tolist(), strict=True)]
    return lambda probe, hint: probe(sequences, pad, bos, eos).gives((ids, mask), hint)
