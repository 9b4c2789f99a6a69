"""How a result differs from what was expected."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import torch
from torch import Tensor

# An int may be numpy's, and a dict may be a Counter.
ACCEPTED: dict[type, type] = {int: Integral, float: Real, dict: Mapping}


@dataclass(frozen=True)
class Tolerance:
    """Wide enough for any sound float32 arithmetic. Whole numbers and infinities must be exact."""

    rtol: float = 1e-4
    atol: float = 1e-6


def form_faults(result: Any, expected: Any, where: str = "the result") -> Iterator[str]:
    """Faults of type and shape, which make the values beside the point."""
    kind = Tensor if isinstance(expected, Tensor) else type(expected)
    if not issubclass(type(result), ACCEPTED.get(kind, kind)):
        yield f"{where} has type {type(result).__name__}, not {kind.__name__}"
    elif isinstance(expected, Tensor):
        if result.shape != expected.shape:
            yield f"{where} has shape {tuple(result.shape)}, not {tuple(expected.shape)}"
        elif expected.dtype == torch.long and (result.is_floating_point() or result.dtype == torch.bool):
            yield f"{where} has dtype {result.dtype}, but ids are integers"
    elif isinstance(expected, dict) and expected:
        model_key, model_value = next(iter(expected.items()))
        for key, value in result.items():
            yield from form_faults(key, model_key, f"a key of {where}")
            yield from form_faults(value, model_value, f"a value of {where}")
    elif isinstance(expected, list | tuple):
        for part, model in zip(result, expected, strict=False):
            yield from form_faults(part, model, f"an item of {where}")


def differences(result: Any, expected: Any, tolerance: Tolerance, at: str = "") -> Iterator[str]:
    """Where the values differ, for a result without faults of form."""
    if isinstance(expected, Tensor):
        ours, theirs = expected.detach().double(), result.detach().cpu().double()
        rtol, atol = (tolerance.rtol, tolerance.atol) if expected.is_floating_point() else (0, 0)
        for index in (~torch.isclose(theirs, ours, rtol, atol)).nonzero()[:1].tolist():
            place = tuple(index)
            yield f"{at}{index} is {result[place].item()!r}, not {expected[place].item()!r}"
    elif isinstance(expected, dict):
        yield from (f"{at}[{key!r}] is missing" for key in expected if key not in result)
        yield from (f"{at}[{key!r}] should not be there" for key in result if key not in expected)
        for key in filter(result.__contains__, expected):
            yield from differences(result[key], expected[key], tolerance, f"{at}[{key!r}]")
    elif isinstance(expected, list | tuple):
        if len(result) != len(expected):
            yield f"{at} has {len(result)} items, not {len(expected)}"
        for position, (part, model) in enumerate(zip(result, expected, strict=False)):
            yield from differences(part, model, tolerance, f"{at}[{position}]")
    elif not (
        math.isclose(result, expected, rel_tol=tolerance.rtol, abs_tol=tolerance.atol)
        if isinstance(expected, float)
        else result == expected
    ):
        yield f"{at} is {result!r}, not {expected!r}"


def matches(result: Any, expected: Any, tolerance: Tolerance) -> bool:
    return not any(form_faults(result, expected)) and not any(differences(result, expected, tolerance))
