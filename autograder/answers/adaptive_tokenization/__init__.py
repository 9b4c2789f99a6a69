"""Known answers to assignment 06."""

from collections.abc import Callable, Iterable
from typing import Any

from autograder.answers import wrong

Function = Callable[..., Any]
Ids = tuple[int, ...]


def for_each(exercise: str, cause: str, **constants: Iterable[float]) -> Callable[[Function], None]:
    """Register a wrong answer once for each usual value of a constant, since each gives other results."""
    [(name, values)] = constants.items()

    def variant(function: Function, value: float) -> Function:
        def answer(*args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs, **{name: value})

        answer.__name__ = f"{function.__name__}_{value}"
        return answer

    def register(function: Function) -> None:
        for value in values:
            wrong(exercise, cause)(variant(function, value))

    return register
