"""The test's end of a connection. Whatever arrives here may have been written to earn marks by cheating."""

import inspect
import io
import random
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from types import SimpleNamespace
from typing import Any

import numpy
import torch

from course_utils.checks import observation
from course_utils.checks.bans import BANS, ban_hint, has_bans
from course_utils.checks.failure import NOT_STARTED, Diagnosis
from course_utils.checks.observation import ErrorReading, Observation
from course_utils.checks.own_code import is_own_class
from course_utils.execution.proxy.channel import Channel
from course_utils.execution.proxy.connection import Connection, Notes
from course_utils.execution.proxy.exceptions import WARNINGS
from course_utils.execution.proxy.modules import ModuleStandIn
from course_utils.execution.proxy.randomness import RandomStates
from course_utils.execution.proxy.stand_ins import NAMES, OPERATORS, StandIn
from course_utils.execution.proxy.values import exactly, paired

DATA_METHODS = frozenset(
    name
    for kind in (torch.Tensor, numpy.ndarray, list, dict, set, str, bytes, int, float)
    for name in dir(kind)
    if not name.startswith("_") and callable(getattr(kind, name))
)
# Of the libraries' classes, only these have attributes that an answer may use. Others, such as a generator or
# a file, have some that lead to the test's variables or to the rest of its process.
OPEN_CLASSES = (
    SimpleNamespace,
    io.StringIO,
    re.Match,
    random.Random,
    numpy.random.Generator,
    numpy.random.RandomState,
    torch.optim.Optimizer,
    torch.distributions.Distribution,
)


class TestEnd(Connection):
    """`interface` has the methods and attributes that the master's answer defines."""

    def __init__(self, channel: Channel, classes: Mapping[str, type], interface: frozenset[str]) -> None:
        super().__init__(channel, classes, is_test_end=True)
        self._interface, self._random = interface, RandomStates()
        self._exercise: str | None = None  # The exercise for whose bans the calls are watched.
        self._banned: dict[str, str] = {}
        self._warnings: list[tuple[str, type[Warning]]] = []
        self._lines: dict[int, str] = {}  # By the id of an error that came from the answer: where it was.
        self.missing = ""  # What the answer asked for that this machine lacks, such as a module.

    @contextmanager
    def answer(self, exercise: str) -> Iterator[Any]:
        """Yield the answer's stand-in. Afterwards, the test's data is as if the answer had changed nothing.

        This raises if the connection failed or the answer made a ruled-out call, whatever the test caught.
        """
        token = observation.observer.set(self._observe)
        try:
            answer = self.request("answer", None)
            if not isinstance(answer, StandIn | ModuleStandIn | None):  # A copy would run here, unwatched.
                raise TypeError("the answer must stay in the notebook's process")
            self._exercise = exercise if has_bans(exercise) else None
            yield answer
        finally:
            observation.observer.reset(token)
            self._send("end", None, {})
            with self._handling_a_message():
                self._codec.undo_changes()
            for call, cause in self._banned.items():  # Those that no probe has reported.
                raise Diagnosis(f"It calls {call}.", ban_hint(exercise, cause), cause)

    def raised(self, error: BaseException) -> bool:
        """Tell whether an error came out of the answer."""
        return id(error) in self._lines

    def request(self, operation: str, *operands: Any) -> Any:
        """Ask the answer's end, and repeat here the warnings that the answer gave.

        torch asks an object for its items while it walks the list around it, and would go on in freed
        memory if that list changed meanwhile. So nothing may change during a request that is not a call.
        """
        before = self._codec.refuses_changes
        self._codec.refuses_changes |= operands[1:2] != ("__call__",)
        try:
            return super().request(operation, *operands)
        finally:
            self._codec.refuses_changes = before
            while self._warnings:
                warnings.warn(*self._warnings.pop(0), stacklevel=2)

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
        """Act only on what the test itself has handed over, so that an answer cannot bring its own tools."""
        if not self._codec.has_lent(target):
            raise TypeError("an answer can use only what the test has given it")
        if operation in ("special", "getattr", "setattr"):
            exactly(operands[0], str)
        if isinstance(target, torch.nn.Module) and operands[:1] in (("__setitem__",), ("__delitem__",)):
            raise TypeError(
                "an answer cannot set an item of a test's own module"
            )  # It would set any attribute.
        reads_a_name = operation == "getattr" and operands[0] in NAMES
        if operation in ("getattr", "setattr") and not reads_a_name and not _is_open(target, operands[0]):
            refusal = f"an answer cannot use `.{operands[0]}` of a test's {type(target).__name__}"
            if hasattr(target, operands[0]):  # It would have worked in the student's own notebook.
                self.missing = self.missing or refusal
            raise AttributeError(refusal)
        if operation == "deepcopy" and not _has_open_attributes(target):
            return target  # As `deepcopy` does with a function.
        return super()._perform(operation, target, *operands)

    def _default_of(self, parameter: inspect.Parameter) -> tuple[Any, ...]:
        """Hide the value, since a test's function may keep its table of results in a default."""
        return tuple(... for _ in super()._default_of(parameter))

    def _observe(
        self, exercise: str, answer: Callable[..., Any], args: Any, kwargs: Any, seconds: float | None
    ) -> Observation:
        """Call for a probe. The watching is done at the other end, and the sandbox limits the time."""
        outer, self._exercise = self._exercise, self._exercise or exercise
        result, error, printed = None, None, io.StringIO()
        try:
            with redirect_stdout(printed):
                result = answer(*args, **kwargs)
        except (Exception, SystemExit) as raised:
            error = raised
        finally:
            self._exercise = outer
        banned, self._banned = self._banned, {}
        # The cause is shown in the feedback, so the answer gets no choice of it. The public check names one.
        is_stub = isinstance(error, NotImplementedError) and not error.args
        reading = ErrorReading(
            NOT_STARTED if is_stub else "symptom.raised", at=self._lines.get(id(error), "")
        )
        return Observation(result, error, printed.getvalue(), banned, lambda: reading)

    def _notes_for_request(self) -> Notes:
        notes = {"exercise": self._exercise, "random": self._random.changes()}
        return {**super()._notes_for_request(), **notes, "dtype": str(torch.get_default_dtype())}

    def _read_notes(self, notes: Notes, error: BaseException | None) -> None:
        """Take in what the answer did. Of this, only a ban's id can reach the feedback."""
        self._random.move_on(notes["used random"])
        sys.stdout.write(notes["printed"])
        for category, message in notes["warnings"]:
            self._warnings.append((str(message), WARNINGS[category]))
        self.missing = self.missing or str(notes["missing"])
        self._banned |= {str(call): cause for call, cause in paired(notes["banned"]).items() if cause in BANS}
        if error is not None:
            self._lines[id(error)] = str(notes["line"])


def _has_open_attributes(target: Any) -> bool:
    return isinstance(target, (*OPEN_CLASSES, torch.nn.Module)) or is_own_class(type(target))


def _is_open(target: Any, name: str) -> bool:
    """Tell whether an attribute is public, and is the instructor's own or of one of the `OPEN_CLASSES`."""
    if name.startswith("_") or isinstance(target, type):
        return False
    inherited = [kind for kind in type(target).__mro__ if name in vars(kind)][:1]
    is_own = all(map(is_own_class, inherited))
    return _has_open_attributes(target) and (is_own or isinstance(target, OPEN_CLASSES))
