"""Which code is the student's own, where it is, and how to stop it."""

import dis
import inspect
import linecache
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import CodeType, FrameType
from typing import Any

from course_utils.checks.wording import say

IsOwn = Callable[[Mapping[str, Any]], bool]  # Of a function's or a frame's globals.

FREE_TURNS = 10  # The clock starts after these, so that an import inside an answer is not charged.
MAX_WALL_SECONDS = 9
JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # `while True: pass`, which starts no new line


def package_of(names: Mapping[str, Any]) -> str:
    return str(names.get("__name__")).partition(".")[0]


def own_code(answer: Any) -> IsOwn:
    """All but Python's own modules, the course's, and the installed packages that the answer is not in."""
    home = str(getattr(answer, "__module__", "")).partition(".")[0]

    def is_own(names: Mapping[str, Any]) -> bool:
        package = package_of(names)
        if package in sys.stdlib_module_names or package in ("course_utils", "torch"):
            return False
        return package == home or "-packages" not in str(names.get("__file__"))

    return is_own


def is_own_class(kind: type) -> bool:
    """Tell whether a class was defined in a notebook or a file beside it, and not in a library."""
    module = sys.modules.get(kind.__module__)
    return kind.__module__ == "__main__" or (module is not None and own_code(None)(vars(module)))


def own_frames(error: BaseException, is_own: IsOwn) -> list[tuple[FrameType, int]]:
    """Those that the error passed through, with their lines; the innermost last."""
    return [
        (frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_own(frame.f_globals)
    ]


def place(code: CodeType, line: int, answer: Any) -> str:
    """A line, with its text if there is any, and its function if that is not the answer itself."""
    function = code.co_qualname.partition(".")[0]
    is_elsewhere = function != getattr(inspect.unwrap(answer), "__name__", function)
    text = linecache.getline(code.co_filename, line).strip()
    words = say("row.line-in" if is_elsewhere else "row.line", number=line, function=function)
    return f"{words}: {text}" if text else words


class Endless(BaseException):
    """Raised inside an answer whose time is up. An `except Exception` there does not catch it."""


@contextmanager
def tracing(on_call: Callable[..., Any]) -> Iterator[None]:
    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def time_limit(is_own: IsOwn, seconds: float) -> Any:
    """A context that stops own code after so much processor time. It looks at each call and loop round."""
    turns, began, began_on_the_wall = 0, 0.0, 0.0

    def turn() -> None:
        nonlocal turns, began, began_on_the_wall
        turns += 1
        if turns == FREE_TURNS:
            began, began_on_the_wall = time.thread_time(), time.monotonic()
        elif turns > FREE_TURNS:
            waited = time.monotonic() - began_on_the_wall  # Far cheaper to ask than the processor's time.
            if waited > seconds and (waited > MAX_WALL_SECONDS or time.thread_time() - began > seconds):
                raise Endless

    def on_call(frame: FrameType, *_: Any) -> Any:
        if not is_own(frame.f_globals):
            return None
        turn()
        frame.f_trace_opcodes, last = JUMP_TO_ITSELF in frame.f_code.co_code, -1

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal last
            if event in ("line", "opcode"):
                if frame.f_lasti <= last:
                    turn()
                last = frame.f_lasti
            return on_line

        return on_line

    return tracing(on_call)


def names_in(code: CodeType) -> set[str]:
    """The global names and attributes that this code mentions, its inner functions included."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def functions_of(thing: Any) -> list[Any]:
    """A function under its decorators, or a class's methods."""
    parts = vars(thing).values() if inspect.isclass(thing) else [thing]
    return [plain for part in parts if callable(part) and inspect.isfunction(plain := inspect.unwrap(part))]


def reachable(answer: Any) -> dict[str, Any]:
    """By name: what the answer's code mentions from outside itself, and in turn what its helpers mention."""
    found: dict[str, Any] = {}
    is_own, waiting = own_code(answer), functions_of(answer)
    while waiting:
        function = waiting.pop()
        if is_own(function.__globals__):
            mentioned = names_in(function.__code__) & function.__globals__.keys()
            outside = {name: function.__globals__[name] for name in sorted(mentioned)}
            for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
                with suppress(ValueError):  # It is not assigned yet.
                    outside[name] = cell.cell_contents
            outside.pop("__class__", None)
            for name in outside.keys() - found.keys():
                found[name] = outside[name]
                waiting += functions_of(outside[name])
    return found
