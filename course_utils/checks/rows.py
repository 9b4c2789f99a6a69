"""Tensors for generated cases, put together row by row."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from course_utils.checks.generated import Draw


def stacked(batch: tuple[int, ...], make: Callable[[], Sequence[Any]], dtype: torch.dtype) -> list[Tensor]:
    """`make` gives the parts of one row's case, such as its input and its answer. Each part is stacked.

    Floats get `dtype`; ints and bools stay as they are.

    >>> stacked((2,), lambda: ([0.5, 0.5], 1), torch.float32)
    [tensor([[0.5000, 0.5000],
            [0.5000, 0.5000]]), tensor([1, 1])]
    """
    parts = []
    for rows in zip(*(make() for _ in range(math.prod(batch))), strict=True):
        part = torch.tensor(rows, dtype=dtype if torch.tensor(rows).is_floating_point() else None)
        parts.append(part.reshape((*batch, *part.shape[1:])))
    return parts


def floating(draw: Draw, aspect: str = "float64") -> torch.dtype:
    return torch.float64 if draw.maybe(aspect) else torch.float32


def distribution(draw: Draw, size: int) -> list[float]:
    weights = [draw.integer(1, 9) for _ in range(size)]
    return [weight / sum(weights) for weight in weights]


def numbers(draw: Draw, shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
    """Small whole numbers, of both signs."""
    entries = [draw.one_of([1, 2, -1, 3, 0, -2]) for _ in range(math.prod(shape))]
    return torch.tensor(entries, dtype=dtype).reshape(shape)
