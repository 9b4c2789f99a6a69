"""The wrong and valid answers that every exercise gets, made from its reference solution."""

import copy
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from autograder.answers import Answer, Kind
from course_utils.checks import CheckFailed
from course_utils.checks.diagnosis.side_effects import IN_PLACE
from course_utils.checks.runner import check_as

Function = Callable[..., Any]
DTYPE_CAUSES = ("slip.dtype", "symptom.not-ids", "sample.not-ids")


@dataclass(frozen=True)
class _RecordedCall:
    key: str
    args: tuple[Any, ...]
    result: Any


def derived_answers(exercise: str, reference: Function) -> list[Answer]:
    """List the reference and the stub and, for a function, the variants made by wrapping the reference."""
    answers = [Answer("reference", Kind.VALID, reference), Answer("not_started", Kind.BLANK, _stub)]
    if inspect.isclass(reference):
        return answers
    calls = _record_public_calls(exercise, reference)
    answers += [
        Answer("prints_and_warns", Kind.VALID, _with_printing(reference)),
        Answer("returns_nothing", Kind.BLANK, lambda *args, **kwargs: None),
        Answer("lookup", Kind.LOOKUP, _lookup_table(calls)),
    ]
    for position in sorted({i for call in calls for i, arg in enumerate(call.args) if _can_change(arg)}):
        changing = _with_changed_argument(reference, position)
        answers.append(Answer(f"changes_argument_{position + 1}", Kind.WRONG, changing, IN_PLACE))
    tensors = [call.result for call in calls if isinstance(call.result, Tensor)]
    if any(result.is_floating_point() for result in tensors):
        answers.append(Answer("always_float32", Kind.WRONG, _cast(reference, torch.float32), DTYPE_CAUSES))
    if tensors:
        answers.append(Answer("always_float64", Kind.WRONG, _cast(reference, torch.float64), DTYPE_CAUSES))
    return answers


def _record_public_calls(exercise: str, reference: Function) -> list[_RecordedCall]:
    calls = []

    def recorder(*args: Any, **kwargs: Any) -> Any:
        key = _call_key(args, kwargs)
        result = reference(*args, **kwargs)
        calls.append(_RecordedCall(key, args, result))
        return result

    # If the reference fails, the audit reports that separately.
    with suppress(CheckFailed):
        check_as(exercise, recorder, explained=False)
    return calls


def _call_key(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, torch.Generator):
            return value.initial_seed()
        return (value.shape, value.flatten()[:1000].tolist()) if isinstance(value, Tensor) else value

    return repr([plain(value) for value in (*args, *kwargs.values())])


def _stub(*args: Any, **kwargs: Any) -> None:
    raise NotImplementedError()


def _with_printing(reference: Function) -> Function:
    def answer(*args: Any, **kwargs: Any) -> Any:
        print("debugging", len(args))
        print("a warning", file=sys.stderr)
        return reference(*args, **kwargs)

    return answer


def _lookup_table(calls: list[_RecordedCall]) -> Function:
    table = {call.key: call.result for call in calls}
    return lambda *args, **kwargs: copy.copy(table[_call_key(args, kwargs)])


def _can_change(value: Any) -> bool:
    if isinstance(value, Tensor):
        return value.numel() > 0
    return isinstance(value, list | dict | set) and bool(value)


def _with_changed_argument(reference: Function, position: int) -> Function:
    def answer(*args: Any, **kwargs: Any) -> Any:
        result = reference(*args, **kwargs)
        if position < len(args) and _can_change(argument := args[position]):
            result = result.clone() if isinstance(result, Tensor) else copy.deepcopy(result)
            if isinstance(argument, Tensor):
                argument.data = (argument == 0).to(argument.dtype)
            else:
                argument.clear()
        return result

    return answer


def _cast(reference: Function, dtype: torch.dtype) -> Function:
    return lambda *args, **kwargs: reference(*args, **kwargs).to(dtype)
