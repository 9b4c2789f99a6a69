"""Known answers to assignment 01."""

from collections.abc import Callable
from typing import Any

from autograder.answers import wrong


def variants(exercise: str, skeleton: Callable[..., Any]) -> Callable[..., None]:
    """Return a function that registers the valid `skeleton`, with some parts replaced, as a wrong answer."""

    def register(name: str, *causes: str, **parts: Any) -> None:
        def answer(*args: Any, **kwargs: Any) -> Any:
            return skeleton(*args, **kwargs, **parts)

        answer.__name__ = name
        wrong(exercise, *causes)(answer)

    return register
