"""How a result differs from what was expected."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import torch
from torch import Tensor

from course_utils.checks.wording import say

# An int may be numpy's, and a dict may be a Counter.
ACCEPTED: dict[type, type] = {int: Integral, float: Real, dict: Mapping}


@dataclass(frozen=True)
class Tolerance:
    """Wide enough for any sound float32 arithmetic. Whole numbers and infinities must be exact."""

    rtol: float = 1e-4
    atol: float = 1e-6


class Fault(NamedTuple):
    symptom: str
    text: str


def form_faults(result: Any, expected: Any, where: str = say("row.the-result")) -> Iterator[Fault]:
    """Faults of type and shape, which make the values beside the point."""
    kind = Tensor if isinstance(expected, Tensor) else type(expected)
    if not issubclass(type(result), ACCEPTED.get(kind, kind)):
        text = say("row.type", where=where, found=type(result).__name__, wanted=kind.__name__)
        yield Fault(_of_type(result, kind), text)
    elif isinstance(expected, Tensor):
        found, wanted = tuple(result.shape), tuple(expected.shape)
        if found != wanted:
            yield Fault(_of_shape(found, wanted), say("row.shape", where=where, found=found, wanted=wanted))
        elif expected.dtype == torch.long and (result.is_floating_point() or result.dtype == torch.bool):
            yield Fault("symptom.not-ids", say("row.not-ids", where=where, found=result.dtype))
    elif isinstance(expected, dict) and expected:
        model_key, model_value = next(iter(expected.items()))
        for key, value in result.items():
            yield from form_faults(key, model_key, say("row.a-key", whole=where))
            yield from form_faults(value, model_value, say("row.a-value", whole=where))
    elif isinstance(expected, list | tuple):
        item = say("row.an-item", whole=where)
        for part, model in zip(result, expected, strict=False):
            yield from form_faults(part, model, item)


def _of_type(result: Any, kind: type) -> str:
    if kind is Tensor and type(result).__module__ == "torch.return_types":
        return "symptom.pair-for-tensor"
    if kind is Tensor and type(result).__module__ == "numpy":
        return "symptom.array-for-tensor"
    if kind is Tensor and isinstance(result, Real | list):
        return "symptom.plain-for-tensor"
    if isinstance(result, Tensor) and kind is not tuple:
        return "symptom.tensor-for-plain"
    return "symptom.list-or-tuple" if {type(result), kind} == {list, tuple} else "symptom.type"


def _of_shape(found: tuple[int, ...], wanted: tuple[int, ...]) -> str:
    if len(found) == len(wanted) or [n for n in found if n != 1] != [n for n in wanted if n != 1]:
        return "symptom.shape"
    return "symptom.extra-dimension" if len(found) > len(wanted) else "symptom.lost-dimension"


def differences(result: Any, expected: Any, tolerance: Tolerance, at: str = "") -> Iterator[str]:
    """Where the values differ, for a result without faults of form."""
    if isinstance(expected, Tensor):
        ours, theirs = expected.detach().double(), result.detach().cpu().double()
        rtol, atol = (tolerance.rtol, tolerance.atol) if expected.is_floating_point() else (0, 0)
        for index in (~torch.isclose(theirs, ours, rtol, atol)).nonzero()[:1].tolist():
            found, wanted = result[tuple(index)].item(), expected[tuple(index)].item()
            yield say("row.differs", at=f"{at}{index}", found=found, wanted=wanted)
    elif isinstance(expected, dict):
        yield from (say("row.missing", at=f"{at}[{key!r}]") for key in expected if key not in result)
        yield from (say("row.surplus", at=f"{at}[{key!r}]") for key in result if key not in expected)
        for key in filter(result.__contains__, expected):
            yield from differences(result[key], expected[key], tolerance, f"{at}[{key!r}]")
    elif isinstance(expected, list | tuple):
        if len(result) != len(expected):
            yield say("row.length", at=at, found=len(result), wanted=len(expected))
        for position, (part, model) in enumerate(zip(result, expected, strict=False)):
            yield from differences(part, model, tolerance, f"{at}[{position}]")
    elif not (
        math.isclose(result, expected, rel_tol=tolerance.rtol, abs_tol=tolerance.atol)
        if isinstance(expected, float)
        else result == expected
    ):
        yield say("row.differs", at=at, found=repr(result), wanted=repr(expected))


def matches(result: Any, expected: Any, tolerance: Tolerance) -> bool:
    return not any(form_faults(result, expected)) and not any(differences(result, expected, tolerance))
