"""Copy an error to the other process as its name, its message, and the nearest class that both have."""

import builtins
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from warnings import WarningMessage

MAX_MESSAGE = 10_000
BUILT_IN = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException) and not issubclass(kind, BaseExceptionGroup)
}
WARNINGS = {name: kind for name, kind in BUILT_IN.items() if issubclass(kind, Warning)}


def describe_warning(warning: WarningMessage) -> list[str]:
    """Return the key in `WARNINGS` of the nearest built-in category, and the message."""
    category = next(kind.__name__ for kind in warning.category.__mro__ if kind in WARNINGS.values())
    return [category, str(warning.message)[:MAX_MESSAGE]]


def describe_exception(error: BaseException, classes: Mapping[str, type]) -> list[Any]:
    """Return the arguments for `rebuild_exception`. `classes` are those of the setup cell."""
    known = {**BUILT_IN, **classes}
    base = next(kind.__name__ for kind in type(error).__mro__ if known.get(kind.__name__) is kind)
    message = str(error)[:MAX_MESSAGE]
    is_plain = all(type(arg) in (str, int, float) and len(repr(arg)) <= MAX_MESSAGE for arg in error.args)
    return [base, type(error).__name__, message, *(error.args if is_plain else [message])]


def rebuild_exception(
    classes: Mapping[str, type], base: str, name: str, message: str, *args: Any
) -> BaseException:
    """Make an error that an `except` clause treats as it would the original, and that prints the same.

    >>> error = rebuild_exception({}, "ValueError", "Mine", "too few", "too few")
    >>> isinstance(error, ValueError), type(error).__name__, str(error)
    (True, 'Mine', 'too few')
    """
    kind = {**BUILT_IN, **classes}[base]
    if not issubclass(kind, BaseException):
        raise TypeError(f"{base} is no exception")
    with suppress(TypeError):
        if type(error := kind(*args)).__name__ == name and str(error) == message:
            return error
    lookalike: Any = type(name, (kind,), {"__str__": lambda _: str(message), "__module__": "__main__"})
    error = lookalike.__new__(lookalike)
    error.args = args
    return error
