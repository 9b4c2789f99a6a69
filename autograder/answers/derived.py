"""The mistakes that any exercise can have, made from its reference solution."""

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
from course_utils.checks.diagnosis.explain import IN_PLACE
from course_utils.checks.runner import check_as

Function = Callable[..., Any]
DTYPE = ("slip.dtype", "symptom.not-ids")


@dataclass(frozen=True)
class Call:
    key: str
    args: tuple[Any, ...]
    result: Any


def derived_answers(exercise: str, reference: Function) -> list[Answer]:
    answers = [Answer("reference", Kind.VALID, reference), Answer("not_started", Kind.BLANK, not_started)]
    if inspect.isclass(reference):
        return answers
    calls = public_calls(exercise, reference)
    answers += [
        Answer("prints_and_warns", Kind.VALID, chatty(reference)),
        Answer("returns_nothing", Kind.BLANK, lambda *args, **kwargs: None),
        Answer("lookup", Kind.LOOKUP, lookup(calls)),
    ]
    for position in sorted({i for call in calls for i, arg in enumerate(call.args) if spoilable(arg)}):
        answers.append(
            Answer(f"changes_argument_{position + 1}", Kind.WRONG, spoiling(reference, position), IN_PLACE)
        )
    if any(isinstance(call.result, Tensor) and call.result.is_floating_point() for call in calls):
        answers.append(Answer("always_float32", Kind.WRONG, casting(reference, torch.float32), DTYPE))
    if any(isinstance(call.result, Tensor) for call in calls):
        answers.append(Answer("always_float64", Kind.WRONG, casting(reference, torch.float64), DTYPE))
    return answers


def public_calls(exercise: str, reference: Function) -> list[Call]:
    calls = []

    def recorder(*args: Any, **kwargs: Any) -> Any:
        key = fingerprint(args, kwargs)
        result = reference(*args, **kwargs)
        calls.append(Call(key, args, result))
        return result

    # The audit reports a reference that fails in its own row.
    with suppress(CheckFailed):
        check_as(exercise, recorder, explained=False)
    return calls


def fingerprint(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, torch.Generator):
            return value.initial_seed()
        return (value.shape, value.flatten()[:1000].tolist()) if isinstance(value, Tensor) else value

    return repr([plain(value) for value in (*args, *kwargs.values())])


def not_started(*args: Any, **kwargs: Any) -> None:
    raise NotImplementedError()


def chatty(reference: Function) -> Function:
    def answer(*args: Any, **kwargs: Any) -> Any:
        print("debugging", len(args))
        print("a warning", file=sys.stderr)
        return reference(*args, **kwargs)

    return answer


def lookup(calls: list[Call]) -> Function:
    table = {call.key: call.result for call in calls}
    return lambda *args, **kwargs: copy.copy(table[fingerprint(args, kwargs)])


def spoilable(value: Any) -> bool:
    return (
        value.numel() > 0
        if isinstance(value, Tensor)
        else isinstance(value, list | dict | set) and bool(value)
    )


def spoiling(reference: Function, position: int) -> Function:
    def answer(*args: Any, **kwargs: Any) -> Any:
        result = reference(*args, **kwargs)
        if position < len(args) and spoilable(victim := args[position]):
            result = result.clone() if isinstance(result, Tensor) else copy.deepcopy(result)
            if isinstance(victim, Tensor):
                victim.data = (victim == 0).to(victim.dtype)
            else:
                victim.clear()
        return result

    return answer


def casting(reference: Function, dtype: torch.dtype) -> Function:
    return lambda *args, **kwargs: reference(*args, **kwargs).to(dtype)
