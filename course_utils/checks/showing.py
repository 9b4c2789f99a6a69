"""How values look in a failure. A call is shown as code that runs when it is pasted into a cell."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

MAX_LINES, MAX_CHARACTERS, WIDTH = 12, 700, 100
MAX_WRITTEN_OUT = 400  # numbers in one tensor


class Typed:
    """An argument given as code, for one that is too large to write out, or is a function or an iterator.

    Each call gets a new value, and a failure shows the code. `wrap` may add checks of its own to the value.

    >>> Typed("torch.zeros(1000, 400)").value().shape
    torch.Size([1000, 400])
    """

    def __init__(self, code: str, wrap: Any = lambda value: value) -> None:
        self.code, self._compiled, self._wrap = code, compile(code, "<input>", "eval"), wrap

    def value(self) -> Any:
        return self._wrap(eval(self._compiled, {"torch": torch, "__name__": __name__}))


def code(value: Any) -> str:
    """Python for this value, with no name but `torch`.

    >>> code([torch.tensor([0.123456, -math.inf]), torch.tensor([[1, 2]]).repeat(9, 1)])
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
        return f"[{', '.join(map(code, value))}]"
    if isinstance(value, tuple) and len(value) > 1:
        return f"({', '.join(map(code, value))})"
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
    return f"torch.tensor({', '.join([_numbers(value.tolist(), value.dtype == torch.float32), *options])})"


def _numbers(values: Any, rounded: bool) -> str:
    if isinstance(values, list):
        return f"[{', '.join(_numbers(value, rounded) for value in values)}]"
    if rounded and math.isfinite(values):
        values = round(values, 4) if 0.01 < abs(values) < 1e6 else float(f"{values:.4g}")
    return code(values)


def show_call(name: str, parameters: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    """Plain numbers at the end of a call are shown by name, since nothing else tells them apart."""
    split = len(args)
    while 0 < split <= len(parameters) and isinstance(args[split - 1], int | float):
        split -= 1
    named = dict(zip(parameters[split:], args[split:], strict=False)) | dict(kwargs)
    parts = [code(value) for value in args[:split]] + [f"{key}={code(value)}" for key, value in named.items()]
    inside = ", ".join(parts)
    if len(inside) > WIDTH:
        inside = hang(",\n".join(map(_folded, parts)), len(name) + 1)
    return f"{name}({inside})"


def _folded(part: str) -> str:
    """On several lines, unless a break could fall inside a string."""
    if "'" in part or '"' in part:
        return part
    return textwrap.fill(
        part, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def show(value: Any) -> str:
    """A result as Python prints it, cut short if it is long."""
    return shorten(repr(value))


def shorten(text: str) -> str:
    lines = [line for line in text[: 100 * MAX_CHARACTERS].splitlines() if line]
    whole = "\n".join(lines)
    head = "\n".join(lines[:MAX_LINES])[:MAX_CHARACTERS]
    return whole if head == whole else f"{head} ..."


def hang(text: str, width: int) -> str:
    return textwrap.indent(text, " " * width).lstrip()
