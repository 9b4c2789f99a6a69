"""The test's end of a connection. Whatever arrives here may have been written to earn marks by cheating."""

import io
import random
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from types import SimpleNamespace
from typing import Any

import numpy
import torch

from course_utils.checks import observation
from course_utils.checks.bans import BANS
from course_utils.checks.observation import ErrorReading, Observation
from course_utils.checks.own_code import is_own_class
from course_utils.checks.wording import WORDING
from course_utils.execution.proxy.channel import Channel
from course_utils.execution.proxy.connection import Connection, Notes
from course_utils.execution.proxy.randomness import RandomStates
from course_utils.execution.proxy.stand_ins import OPERATORS, StandIn
from course_utils.execution.proxy.values import paired

DATA_METHODS = frozenset(
    name
    for kind in (torch.Tensor, numpy.ndarray, list, dict, set, str, bytes, int, float)
    for name in dir(kind)
    if not name.startswith("_") and callable(getattr(kind, name))
)
# An answer may use the public attributes of these, and of the test's own classes. Other objects, such as a
# generator or a file, have attributes that lead to the test's variables or to the rest of its process.
OPEN_CLASSES = (
    SimpleNamespace,
    io.StringIO,
    re.Match,
    random.Random,
    numpy.random.Generator,
    numpy.random.RandomState,
    torch.nn.Module,
    torch.optim.Optimizer,
    torch.distributions.Distribution,
)


class TestEnd(Connection):
    """`interface` has the methods and attributes that the master's answer defines."""

    def __init__(self, channel: Channel, classes: Mapping[str, type], interface: frozenset[str]) -> None:
        super().__init__(channel, classes, first_number=0)
        self._interface, self._random = interface, RandomStates()
        self._exercise: str | None = None  # While a probe is calling: the exercise whose bans apply.
        self._banned: dict[str, str] = {}
        self._readings: dict[int, ErrorReading] = {}  # By the id of an error that came from the answer.
        self.missing = ""  # What the answer asked for that this machine lacks, such as a module.

    @contextmanager
    def answer(self) -> Iterator[Any]:
        """Yield the answer's stand-in. Afterwards, the test's data is as if the answer had changed nothing.

        If the connection failed, this raises `Disconnected`, even if the test caught that.
        """
        token = observation.observer.set(self._observe)
        try:
            yield self.request("answer", None)
        finally:
            observation.observer.reset(token)
            self._send("end", None, {})
            with self._handling_a_message():
                self._codec.undo_changes()

    def raised(self, error: BaseException) -> bool:
        """Tell whether an error came out of the answer."""
        return id(error) in self._readings

    def special(self, target: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Refuse an operator that would let the answer judge itself, as in `answer(x) == expected`."""
        if name not in OPERATORS or name in self._interface or name == "__instancecheck__":
            return super().special(target, name, args, kwargs)
        if all(isinstance(other, StandIn) for other in args):
            return super().special(target, name, args, kwargs)
        if name == "__contains__":
            return any(item == args[0] for item in target)
        return NotImplemented

    def guarded(self, name: str, value: Any) -> Any:
        """Refuse a method by which an object could pose as data, as in `answer(x).equal(expected)`."""
        if name not in DATA_METHODS or name in self._interface or not callable(value):
            return value

        def refuse(*args: Any, **kwargs: Any) -> None:
            raise TypeError(f"the test calls `.{name}` on a result that is not plain data")

        return refuse

    def _perform(self, operation: str, target: Any, *operands: Any) -> Any:
        if operation in ("getattr", "setattr") and not _is_open(target, operands[0]):
            raise AttributeError(f"an answer cannot use `.{operands[0]}` of a test's {type(target).__name__}")
        return super()._perform(operation, target, *operands)

    def _observe(
        self, exercise: str, answer: Callable[..., Any], args: Any, kwargs: Any, seconds: float | None
    ) -> Observation:
        """Call for a probe. The watching is done at the other end, and the sandbox limits the time."""
        outer, self._exercise = self._exercise, exercise
        result, error, printed = None, None, io.StringIO()
        try:
            with redirect_stdout(printed):
                result = answer(*args, **kwargs)
        except (Exception, SystemExit) as raised:
            error = raised
        finally:
            self._exercise = outer
        banned, self._banned = self._banned, {}
        reading = self._readings.get(id(error), ErrorReading("symptom.raised"))
        return Observation(result, error, printed.getvalue(), banned, lambda: reading)

    def _notes_for_request(self) -> Notes:
        notes = {"exercise": self._exercise, "random": self._random.changes()}
        return {**super()._notes_for_request(), **notes, "dtype": str(torch.get_default_dtype())}

    def _read_notes(self, notes: Notes, error: BaseException | None) -> None:
        """Take in what the answer did. A cause reaches the feedback, so it must be one of our own ids."""
        self._random.move_on(notes["used random"])
        sys.stdout.write(notes["printed"])
        self.missing = self.missing or str(notes["missing"])
        self._banned |= {str(call): cause for call, cause in paired(notes["banned"]).items() if cause in BANS}
        if error is not None:
            cause, perhaps, at = map(str, notes["error"])
            is_known = cause in WORDING and cause.startswith(("slip.", "symptom."))
            self._readings[id(error)] = ErrorReading(cause if is_known else "symptom.raised", perhaps, at)


def _is_open(target: Any, name: str) -> bool:
    if type(name) is not str or name.startswith("_") or isinstance(target, type):
        return False
    return is_own_class(type(target)) or isinstance(target, OPEN_CLASSES)
