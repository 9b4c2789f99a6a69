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
from course_utils.checks.student_code import is_student_class
from course_utils.execution.proxy.channel import Channel
from course_utils.execution.proxy.connection import Connection, Metadata
from course_utils.execution.proxy.exceptions import WARNINGS
from course_utils.execution.proxy.modules import ModuleStandIn
from course_utils.execution.proxy.randomness import RandomStates
from course_utils.execution.proxy.stand_ins import NAME_ATTRIBUTES, OPERATORS, StandIn
from course_utils.execution.proxy.values import require_type, unflatten

DATA_METHODS = frozenset(
    name
    for kind in (torch.Tensor, numpy.ndarray, list, dict, set, str, bytes, int, float)
    for name in dir(kind)
    if not name.startswith("_") and callable(getattr(kind, name))
)
# Of the libraries' classes, only these have attributes that an answer may use. Others, such as a generator or
# a file, have some that lead to the test's variables or to the rest of its process.
ACCESSIBLE_CLASSES = (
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
    """Calls the answer for one test. `interface` names the methods and attributes of the master's answer."""

    def __init__(self, channel: Channel, classes: Mapping[str, type], interface: frozenset[str]) -> None:
        super().__init__(channel, classes, is_test_end=True)
        self._interface, self._random = interface, RandomStates()
        self._exercise: str | None = None  # Calls are watched for this exercise's bans.
        self._banned: dict[str, str] = {}  # From each banned call that was made to the id of its ban.
        self._warnings: list[tuple[str, type[Warning]]] = []
        self._error_lines: dict[int, str] = {}  # Where each of the answer's errors was raised, by its id.
        self.missing_resource = ""  # What the answer asked for and did not get, such as a module.

    @contextmanager
    def answer(self, exercise: str) -> Iterator[Any]:
        """Yield the answer's stand-in. Afterwards, the test's data is as if the answer had changed nothing.

        This raises if the connection failed or the answer made a banned call, whatever the test caught.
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
                self._registry.undo_changes()
            for call, cause in self._banned.items():  # No `Probe` has reported these calls yet.
                raise Diagnosis(f"It calls {call}.", ban_hint(exercise, cause), cause)

    def came_from_answer(self, error: BaseException) -> bool:
        return id(error) in self._error_lines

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

    def call_special(self, target: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Refuse an operator that would let the answer judge itself, as in `answer(x) == expected`."""
        is_allowed = name not in OPERATORS or name in self._interface or name == "__instancecheck__"
        if is_allowed or all(isinstance(other, StandIn) for other in args):
            return super().call_special(target, name, args, kwargs)
        if name == "__contains__":
            return any(item == args[0] for item in target)
        return NotImplemented

    def guard_attribute(self, name: str, value: Any) -> Any:
        """Refuse a method by which an object could pose as data, as in `answer(x).equal(expected)`."""
        if name not in DATA_METHODS or name in self._interface or not callable(value):
            return value

        def refuse(*args: Any, **kwargs: Any) -> None:
            raise TypeError(f"the test calls `.{name}` on a result that is not plain data")

        return refuse

    def _perform(self, operation: str, target: Any, *operands: Any) -> Any:
        """Act only on what the test itself has handed over, so that an answer cannot bring its own tools."""
        if not self._registry.was_handed_over(target):
            raise TypeError("an answer can use only what the test has given it")
        if operation in ("special", "getattr", "setattr"):
            require_type(operands[0], str)
        if isinstance(target, torch.nn.Module) and operands[:1] in (("__setitem__",), ("__delitem__",)):
            # That would let the answer set any attribute.
            raise TypeError("an answer cannot set an item of a test's own module")
        reads_name = operation == "getattr" and operands[0] in NAME_ATTRIBUTES
        if operation in ("getattr", "setattr") and not reads_name and not _is_accessible(target, operands[0]):
            refusal = f"an answer cannot use `.{operands[0]}` of a test's {type(target).__name__}"
            if hasattr(target, operands[0]):  # It would have worked in the student's own notebook.
                self.missing_resource = self.missing_resource or refusal
            raise AttributeError(refusal)
        if operation == "deepcopy" and not _has_accessible_attributes(target):
            return target  # `deepcopy` does the same with a function.
        return super()._perform(operation, target, *operands)

    def _default_of(self, parameter: inspect.Parameter) -> tuple[Any, ...]:
        """Hide a default's value, since a test's function may keep its table of results in a default."""
        return tuple(... for _ in super()._default_of(parameter))

    def _observe(
        self, exercise: str, answer: Callable[..., Any], args: Any, kwargs: Any, seconds: float | None
    ) -> Observation:
        """Call the answer for a `Probe`. The other end watches the call, and the sandbox limits its time."""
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
        cause = NOT_STARTED if is_stub else "symptom.raised"
        reading = ErrorReading(cause, at=self._error_lines.get(id(error), ""))
        return Observation(result, error, printed.getvalue(), banned, lambda: reading)

    def _request_metadata(self) -> Metadata:
        metadata = {"exercise": self._exercise, "random": self._random.changes()}
        return {**super()._request_metadata(), **metadata, "dtype": str(torch.get_default_dtype())}

    def _read_reply_metadata(self, metadata: Metadata, error: BaseException | None) -> None:
        """Act on the report of what the answer did. Of this, only a ban's id can reach the feedback."""
        self._random.reseed(metadata["used random"])
        sys.stdout.write(metadata["printed"])
        for category, message in metadata["warnings"]:
            self._warnings.append((str(message), WARNINGS[category]))
        self.missing_resource = self.missing_resource or str(metadata["missing"])
        reported = unflatten(metadata["banned"])
        self._banned |= {str(call): cause for call, cause in reported.items() if cause in BANS}
        if error is not None:
            self._error_lines[id(error)] = str(metadata["line"])


def _has_accessible_attributes(target: Any) -> bool:
    return isinstance(target, (*ACCESSIBLE_CLASSES, torch.nn.Module)) or is_student_class(type(target))


def _is_accessible(target: Any, name: str) -> bool:
    """Tell whether an attribute is public, and belongs to the instructor's class or an accessible one."""
    if name.startswith("_") or isinstance(target, type):
        return False
    inherited = [kind for kind in type(target).__mro__ if name in vars(kind)][:1]
    is_own = all(map(is_student_class, inherited))
    return _has_accessible_attributes(target) and (is_own or isinstance(target, ACCESSIBLE_CLASSES))
