"""What a failure says, and how values look in it."""

import textwrap
from collections.abc import Mapping
from typing import Any

import torch

MAX_LINES, MAX_CHARACTERS = 12, 700


class _Readable(AssertionError):
    """A failure with a `hint`: the likely mistake, in words that give away no test input."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would run through our code, not the student's."""
        return str(self).splitlines()


class Diagnosis(_Readable):
    """One call went wrong. The message has its input, so feedback on a hidden test shows only the hint."""


class NotStarted(Diagnosis):
    """The stub is still in place."""


class CheckFailed(_Readable):
    """What `check` raises."""


def diagnosis(call: str, rows: Mapping[str, str], hint: str) -> Diagnosis:
    """The call, then labelled rows such as `gave` and `expected`, then the hint."""
    lines = [call, *(f"{label:<10}" + _hang(text, 10) for label, text in rows.items() if text), hint]
    return Diagnosis("\n".join(lines), hint)


def show_call(name: str, parameters: list[str], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    """Plain numbers at the end of a call are shown by name, since nothing else tells them apart."""
    split = len(args)
    while 0 < split <= len(parameters) and isinstance(args[split - 1], int | float):
        split -= 1
    named = dict(zip(parameters[split:], args[split:], strict=False)) | dict(kwargs)
    parts = [show(value) for value in args[:split]] + [f"{key}={show(value)}" for key, value in named.items()]
    inside = ", ".join(parts)
    if "\n" in inside or len(inside) > 100:
        inside = _hang(",\n".join(parts), len(name) + 1)
    return f"{name}({inside})"


def show(value: Any) -> str:
    """A value much as one would type it, cut short if it is long."""
    if isinstance(value, torch.Generator):
        return f"torch.Generator().manual_seed({value.initial_seed()})"
    if isinstance(value, torch.Tensor) and value.dim() == 2 and len(value) > 8 and (value == value[0]).all():
        return f"{show(value[0])}.repeat({len(value)}, 1)"
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    return shorten(repr(value))


def shorten(text: str) -> str:
    lines = [line for line in text.splitlines() if line]
    whole = "\n".join(lines)
    head = "\n".join(lines[:MAX_LINES])[:MAX_CHARACTERS]
    return whole if head == whole else f"{head} ..."


def _hang(text: str, width: int) -> str:
    return textwrap.indent(text, " " * width).lstrip()
