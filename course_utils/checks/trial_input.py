"""The input of one call of an answer, which is enough to show the call or to repeat it."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from course_utils.checks.showing import Typed, show_call

DATA_TYPES = (Tensor, list, tuple, dict, set)  # An answer gets copies of these, and must not change them.


@dataclass(eq=False)
class TrialInput:
    """An answer and the arguments as the check gave them, before the answer could change them."""

    name: str
    answer: Callable[..., Any]
    given: tuple[Any, ...]
    given_by_name: dict[str, Any]
    prelude: str  # Code that must run before the call.

    @property
    def call(self) -> str:
        """The call, as code that a student can paste into a cell."""
        answer = inspect.unwrap(self.answer)
        code = getattr(answer, "__code__", None) if inspect.isroutine(answer) else None
        parameters = code.co_varnames[: code.co_argcount] if code else ()
        return f"{self.prelude}\n{show_call(self.name, parameters, self.given, self.given_by_name)}".lstrip()

    def copy_arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Return new `args` and `kwargs` for a call."""
        args = tuple(map(copy_argument, self.given))
        return args, {key: copy_argument(value) for key, value in self.given_by_name.items()}


def copy_argument(value: Any) -> Any:
    """Copy data, evaluate a `Typed`, and return any other value as it is."""
    if isinstance(value, Typed):
        return value.value()
    if type(value) is Tensor and not value.requires_grad:
        return value.clone()
    return copy.deepcopy(value) if isinstance(value, DATA_TYPES) else value
