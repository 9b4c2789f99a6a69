"""Known wrong and valid answers, as ordinary functions. `course audit` uses them to test the tests.

Students never get this package. Read softmax/entropy.py first. Each assignment has a folder, with a module
for each exercise, and every module is loaded automatically.

    derived.py       answers that every exercise gets, made from its reference solution
    variants.py      register a wrong answer as one changed step of a template
    equivalent.toml  mutants of the reference solutions that are valid answers
    own/             an instructor's own answers
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from course_utils.checks.wording import WORDING

F = TypeVar("F", bound=Callable[..., Any])
TWO_MISTAKES = "two-mistakes"


class Kind(Enum):
    """What the tests must do with an answer."""

    VALID = auto()  # It passes the public check and earns every point.
    WRONG = auto()  # It fails the public check and loses a point.
    LOOKUP = auto()  # It has memorized the public cases. It passes the public check and earns nothing.
    BLANK = auto()  # It fails the public check and earns nothing.


@dataclass(frozen=True)
class Answer:
    """A known answer to one exercise."""

    name: str
    kind: Kind
    function: Callable[..., Any]
    causes: tuple[str, ...] = ()  # The ids that truly describe a wrong answer, the most exact first.
    has_more: bool = False  # The answer has two independent mistakes, and its first cause names one.


_ANSWERS: dict[str, list[Answer]] = {}


def wrong(exercise: str, *causes: str) -> Callable[[F], F]:
    """Register a wrong answer. A cause is an id in the wording, its last part, or a hint in `mistakes`.

    Add `TWO_MISTAKES` to the causes of an answer that combines two, so that the student is told of that.
    """
    ids = tuple(_full_id(exercise, cause) for cause in causes if cause != TWO_MISTAKES)
    return _register(exercise, Kind.WRONG, ids, has_more=TWO_MISTAKES in causes)


def _full_id(exercise: str, cause: str) -> str:
    """Expand the last part of a cause's id to the whole id.

    >>> [_full_id("entropy", cause) for cause in ("bits", "wrong-axis", "tensor.precision", "In words.")]
    ['entropy.bits', 'slip.wrong-axis', 'tensor.precision', 'In words.']
    """
    return next((key for key in (f"{exercise}.{cause}", f"slip.{cause}") if key in WORDING), cause)


def valid(exercise: str) -> Callable[[F], F]:
    """Register a valid answer."""
    return _register(exercise, Kind.VALID)


def known_answers(exercise: str) -> list[Answer]:
    """Load all modules of answers, and list the answers to one exercise."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return list(_ANSWERS.get(exercise, []))


def _register(
    exercise: str, kind: Kind, causes: tuple[str, ...] = (), has_more: bool = False
) -> Callable[[F], F]:
    def register(function: F) -> F:
        _ANSWERS.setdefault(exercise, []).append(Answer(function.__name__, kind, function, causes, has_more))
        return function

    return register
