"""Format values and calls for the message of a failure."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

MAX_LINES, MAX_CHARACTERS, WIDTH = 12, 700, 100
MAX_WRITTEN_OUT = 400  # A tensor with more numbers than this is abbreviated.


class Typed:
    """An argument given as source code: a function, an iterator, or a tensor too large to write out.

    Each call gets a new value, and a failure shows the code. `wrap` may add checks of its own to the value.

    >>> Typed("torch.zeros(1000, 400)").value().shape
    torch.Size([1000, 400])
    """

    def __init__(self, code: str, wrap: Callable[[Any], Any] = lambda value: value) -> None:
        self.code, self._compiled, self._wrap = code, compile(code, "<input>", "eval"), wrap

    def value(self) -> Any:
        return self._wrap(eval(self._compiled, {"torch": torch, "__name__": __name__}))


def as_code(value: Any) -> str:
    """Return Python code for a value, which needs no name but `torch`.

    >>> as_code([torch.tensor([0.123456, -math.inf]), torch.tensor([[1, 2]]).repeat(9, 1)])
    '[torch.tensor([0.1235, -torch.inf]), torch.tensor([1, 2]).repeat(9, 1)]'
    """
    if isinstance(value, Typed):
        return value.code
    if isinstance(value, Tensor):
        return _tensor_code(value)
    if isinstance(value, torch.Generator):
        return f"torch.Generator().manual_seed({value.initial_seed()})"
    if isinstance(value, torch.nn.Module):
        return f"torch.nn.{value!r}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, tuple) and len(value) > 1:
        return f"({', '.join(map(as_code, value))})"
    if isinstance(value, float) and math.isinf(value):
        return "torch.inf" if value > 0 else "-torch.inf"
    return str(value.__name__) if callable(value) and hasattr(value, "__name__") else repr(value)


def _tensor_code(value: Tensor) -> str:
    if value.dim() == 2 and len(value) > 8 and (value == value[0]).all():
        return f"{_tensor_code(value[0])}.repeat({len(value)}, 1)"
    if value.numel() > MAX_WRITTEN_OUT:
        return show(value)
    options = [] if value.dtype in (torch.float32, torch.long, torch.bool) else [f"dtype={value.dtype}"]
    if value.requires_grad:
        options.append("requires_grad=True")
    numbers = _numbers_code(value.tolist(), rounded=value.dtype == torch.float32)
    return f"torch.tensor({', '.join([numbers, *options])})"


def _numbers_code(values: Any, rounded: bool) -> str:
    if isinstance(values, list):
        return f"[{', '.join(_numbers_code(value, rounded) for value in values)}]"
    if rounded and math.isfinite(values):
        values = round(values, 4) if 0.01 < abs(values) < 1e6 else float(f"{values:.4g}")
    return as_code(values)


def show_call(name: str, parameters: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    """Format a call as code. Numbers at its end are shown as keywords, so that their meaning is clear."""
    split = len(args)
    while 0 < split <= len(parameters) and isinstance(args[split - 1], int | float):
        split -= 1
    named = dict(zip(parameters[split:], args[split:], strict=False)) | dict(kwargs)
    parts = [*map(as_code, args[:split])] + [f"{key}={as_code(value)}" for key, value in named.items()]
    inside = ", ".join(parts)
    if len(inside) > WIDTH:
        inside = hanging_indent(",\n".join(map(_wrap_lines, parts)), len(name) + 1)
    return f"{name}({inside})"


def _wrap_lines(part: str) -> str:
    """Wrap code over several lines, unless a break could fall inside a string."""
    if "'" in part or '"' in part:
        return part
    return textwrap.fill(
        part, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def show(value: Any) -> str:
    """Return a value's `repr`, cut short if it is long."""
    return shorten(repr(value))


def shorten(text: str) -> str:
    """Drop blank lines, and cut a long text short."""
    lines = [line for line in text[: 100 * MAX_CHARACTERS].splitlines() if line]
    whole = "\n".join(lines)
    head = "\n".join(lines[:MAX_LINES])[:MAX_CHARACTERS]
    return whole if head == whole else f"{head} ..."


def hanging_indent(text: str, width: int) -> str:
    """Indent every line but the first."""
    return textwrap.indent(text, " " * width).lstrip()
