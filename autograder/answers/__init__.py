"""Wrong solutions and valid variants, as ordinary functions. `course audit` tries each on the tests.

Every module in this package is loaded, so a new one needs no line here.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from course_utils.checks.wording import WORDING

F = TypeVar("F", bound=Callable[..., Any])


class Kind(Enum):
    VALID = auto()  # passes the public check and earns every point
    WRONG = auto()  # fails the public check and loses a point
    LOOKUP = auto()  # knows the public cases, so only the hidden tests can catch it: it earns nothing
    BLANK = auto()  # fails the public check and earns nothing


@dataclass(frozen=True)
class Answer:
    name: str
    kind: Kind
    function: Callable[..., Any]
    causes: tuple[str, ...] = ()  # The ids that truly describe a wrong answer, the most exact first.


_ANSWERS: dict[str, list[Answer]] = {}


def wrong(exercise: str, *causes: str) -> Callable[[F], F]:
    """A cause is an id in the checks' wording, or its last part, or a hint in your own `mistakes`."""
    return _register(exercise, Kind.WRONG, tuple(_in_full(exercise, cause) for cause in causes))


def _in_full(exercise: str, cause: str) -> str:
    """
    >>> [_in_full("entropy", cause) for cause in ("bits", "wrong-axis", "tensor.precision", "In words.")]
    ['entropy.bits', 'slip.wrong-axis', 'tensor.precision', 'In words.']
    """
    return next((key for key in (f"{exercise}.{cause}", f"slip.{cause}") if key in WORDING), cause)


def valid(exercise: str) -> Callable[[F], F]:
    return _register(exercise, Kind.VALID)


def known_answers(exercise: str) -> list[Answer]:
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return list(_ANSWERS.get(exercise, []))


def _register(exercise: str, kind: Kind, causes: tuple[str, ...] = ()) -> Callable[[F], F]:
    def register(function: F) -> F:
        _ANSWERS.setdefault(exercise, []).append(Answer(function.__name__, kind, function, causes))
        return function

    return register
