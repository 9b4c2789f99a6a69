"""Call an answer once, and record what it returned, raised, printed and called.

In a notebook and in `course check`, the answer is in this process. During a hidden test it is in another one,
and the proxy sets `observer`.
"""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import torch

from course_utils.checks.bans import Watch
from course_utils.checks.diagnosis.errors import read_error
from course_utils.checks.failure import ENDLESS
from course_utils.checks.own_code import Endless, own_code, own_frames, place, time_limit

MAX_OUTPUT = 10_000
Caught = type[BaseException] | tuple[type[BaseException], ...]
FAILURES = (Exception, SystemExit, Endless)  # An interrupt is not among them: the student pressed stop.


class ErrorReading(NamedTuple):
    cause: str  # The id of what the error shows.
    perhaps: str = ""  # What the student may have meant to write.
    at: str = ""  # The student's line.


@dataclass(frozen=True)
class Observation:
    result: Any
    error: BaseException | None
    printed: str
    banned: Mapping[str, str]  # The cause for each call that the exercise rules out.
    read_error: Callable[[], ErrorReading]


class Settings(NamedTuple):
    """The global settings of torch that a notebook may have changed."""

    gradients: bool
    dtype: torch.dtype

    @classmethod
    def current(cls) -> Self:
        return cls(torch.is_grad_enabled(), torch.get_default_dtype())

    def set(self) -> None:
        if self != (torch.is_grad_enabled(), torch.get_default_dtype()):
            torch.set_grad_enabled(self.gradients)
            torch.set_default_dtype(self.dtype)

    @contextmanager
    def applied(self) -> Iterator[None]:
        before = Settings.current()
        self.set()
        try:
            yield
        finally:
            before.set()


DEFAULT_SETTINGS = Settings(gradients=True, dtype=torch.float32)
# While a check runs under the default settings, these are the ones under which the answer is called.
notebook_settings: ContextVar[Settings | None] = ContextVar("notebook_settings", default=None)


class CappedOutput(io.StringIO):
    """Standard output that keeps only its first characters."""

    def write(self, text: str) -> int:
        room = MAX_OUTPUT - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "\n[output cut here]")
        return len(text)

    def close(self) -> None:
        pass


def needs_gradients(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    """Tell whether a call is one whose gradient a test may ask for, even if the notebook turned them off."""
    return any(
        isinstance(thing, torch.nn.Module) or (isinstance(thing, torch.Tensor) and thing.requires_grad)
        for thing in (getattr(function, "__self__", function), *args, *kwargs.values())
    )


def capturing(
    answer: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], caught: Caught
) -> Observation:
    """Call an answer, and record its result or its error, and its output."""
    result, error, printed = None, None, CappedOutput()
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            result = answer(*args, **kwargs)
        except caught as raised:
            error = raised
    return Observation(result, error, printed.getvalue(), {}, partial(_read, error, answer, None))


def observe_here(
    exercise: str,
    answer: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    seconds: float | None,
    caught: Caught = FAILURES,
) -> Observation:
    """Call an answer in this process, within a time limit, and watch for calls that are ruled out."""
    watch = Watch(exercise, answer)

    def watched() -> Any:
        with watch.running():
            return answer(*args, **kwargs)

    with ExitStack() as stack:
        if (settings := notebook_settings.get()) and settings != DEFAULT_SETTINGS:
            gradients = settings.gradients or needs_gradients(answer, args, kwargs)
            stack.enter_context(settings._replace(gradients=gradients).applied())
        if seconds:
            stack.enter_context(time_limit(watch.is_own, seconds))
        seen = capturing(watched, (), {}, caught)
    return replace(
        seen, banned=watch.banned, read_error=partial(_read, seen.error, answer, watch.failed_built_in)
    )


def error_line(error: BaseException, answer: Any) -> str:
    """Name the last of the student's lines that an error passed through, if it passed through any."""
    frames = own_frames(error, own_code(answer))
    return place(frames[-1][0].f_code, frames[-1][1], answer) if frames else ""


def _read(error: BaseException | None, answer: Any, failed_built_in: Any) -> ErrorReading:
    assert error is not None
    if isinstance(error, Endless):
        return ErrorReading(ENDLESS, at=error_line(error, answer))
    frames = [frame for frame, _ in own_frames(error, own_code(answer))]
    return ErrorReading(*read_error(error, frames, failed_built_in), error_line(error, answer))


observer: ContextVar[Callable[..., Observation]] = ContextVar("observer", default=observe_here)
