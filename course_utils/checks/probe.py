"""Call a student's function and judge what it did. Public checks and hidden tests both speak this language:

probe = Probe("softmax", softmax)
probe(torch.tensor([0.0, 0.0])).gives(torch.tensor([0.5, 0.5]), "Equal logits are equally likely.")

A `hint` says what the case tests. It is shown beside a wrong result, and never beside an error.
"""

import copy
import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Self

from torch import Tensor

from course_utils.checks.bans import ban_hint
from course_utils.checks.compare import Fault, Tolerance, differences, form_faults, matches
from course_utils.checks.failure import Diagnosis, message
from course_utils.checks.observation import observer
from course_utils.checks.own_code import Endless
from course_utils.checks.showing import Typed, shorten, show, show_call
from course_utils.checks.wording import WORDING, say

DATA = (Tensor, list, tuple, dict, set)
EXACT = Tolerance(0, 0)
LOOSE = Tolerance(1e-3, 1e-4)
LONG_RESULT = 70  # characters, past which the first difference is pointed out


@dataclass(frozen=True)
class Probe:
    """An exercise's name and an answer to it.

    A strict probe also demands, of every result that it accepts, unchanged arguments and a kept dtype. Public
    checks are strict. Hidden tests ask for those in one cell, so that such a slip costs one point.
    """

    exercise: str
    answer: Callable[..., Any]
    strict: bool = False
    seconds: float | None = None  # For one call. Hidden tests have none, since the sandbox limits them.
    quiet: bool = False  # Nobody will read its failures, so no time is spent on wording them.
    within: AbstractContextManager[Any] = nullcontext()  # noqa: RUF009 (it holds no state)
    prelude: str = ""  # Code that makes `answer`, shown above the call.

    def __call__(self, *args: Any, **kwargs: Any) -> "Trial":
        return Trial(self, args, kwargs)

    def of(self, name: str, part: Callable[..., Any], prelude: str) -> "Probe":
        """A probe like this one of something that the answer made, which `prelude` makes under `name`."""
        return replace(self, exercise=name, answer=part, prelude=prelude)


class Trial:
    """One call, made on copies of the data. Each method that judges it raises a `Diagnosis` or returns."""

    def __init__(self, probe: Probe, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.probe, self.given, self.given_by_name = probe, args, kwargs
        self.args = tuple(map(fresh, args))
        self.kwargs = {key: fresh(value) for key, value in kwargs.items()}
        with probe.within:
            self._seen = observer.get()(probe.exercise, probe.answer, self.args, self.kwargs, probe.seconds)
        self.result, self.error = self._seen.result, self._seen.error
        if self._seen.banned:
            name, cause = next(iter(self._seen.banned.items()))
            raise self._failure(ban_hint(probe.exercise, cause), cause, {"called": name})
        # torch raises NotImplementedError too, but always with a message.
        if isinstance(self.error, Endless) or (
            isinstance(self.error, NotImplementedError) and not self.error.args
        ):
            raise self._raised()

    @property
    def call(self) -> str:
        answer = inspect.unwrap(self.probe.answer)
        code = getattr(answer, "__code__", None) if inspect.isroutine(answer) else None
        parameters = code.co_varnames[: code.co_argcount] if code else ()
        call = show_call(self.probe.exercise, parameters, self.given, self.given_by_name)
        return f"{self.probe.prelude}\n{call}".lstrip()

    def fault(self, hint: str = "", **rows: str) -> Diagnosis:
        """`hint` may be the id of a cause that this call alone proves."""
        return self._failure(say(hint), hint if hint in WORDING else "", rows)

    def returned(self, hint: str = "", expected: str = "") -> Any:
        """The result, provided that there is one."""
        if self.error is not None:
            raise self._raised(expected=expected)
        if self.result is None:
            raise self.fault("symptom.nothing", gave="None", expected=expected)
        return self.result

    def shaped_like(self, model: Any, hint: str = "") -> Any:
        """The result, provided that it has the type and shape of `model`."""
        for fault in form_faults(self.returned(), model):
            raise self._misshapen(fault, {"gave": self._show(self.result)})
        return self.result

    def gives(
        self,
        expected: Any,
        hint: str = "",
        mistakes: Mapping[str, Any] | None = None,
        *,
        rtol: float = Tolerance.rtol,
        atol: float = Tolerance.atol,
    ) -> Self:
        """The result equals `expected`. `mistakes` maps a sharper hint to the wrong result that earns it."""
        is_right = self.error is None and matches(self.result, expected, Tolerance(rtol, atol))
        is_floating = isinstance(expected, Tensor) and expected.is_floating_point()
        if self.probe.strict and is_floating and (is_right or matches(self.result, expected, LOOSE)):
            self.keeps_dtype()  # Where that is wrong, lost precision is only its consequence.
        if not is_right:
            raise self._mismatch(expected, hint, mistakes or {}, Tolerance(rtol, atol))
        return self.keeps_arguments() if self.probe.strict else self

    def gives_in_any_order(
        self, expected: list[Any], hint: str = "", mistakes: Mapping[str, list[Any]] | None = None
    ) -> Self:
        if isinstance(self.result, list):
            self.result = sorted(self.result, key=repr)
        ordered = {sharper: sorted(wrong, key=repr) for sharper, wrong in (mistakes or {}).items()}
        return self.gives(sorted(expected, key=repr), hint, ordered)

    def satisfies(self, holds: Callable[[Any], Any], expected: str, hint: str = "") -> Self:
        """For a contract that many results meet. `expected` says it in words."""
        if not holds(self.returned(expected=say(expected))):
            raise self.fault(hint, gave=self._show(self.result), expected=say(expected))
        return self.keeps_arguments() if self.probe.strict else self

    def raises(self, kind: type[Exception], hint: str = "") -> None:
        expected = say("row.an-error", kind=kind.__name__)
        if self.error is None:
            raise self.fault(hint, gave=self._show(self.result), expected=expected)
        if not isinstance(self.error, kind):
            raise self._raised(expected=expected)

    def keeps_arguments(self) -> Self:
        before, after = (*self.given, *self.given_by_name.values()), (*self.args, *self.kwargs.values())
        for given, new in zip(before, after, strict=True):
            old = given.value() if isinstance(given, Typed) else given
            if isinstance(old, DATA) and not matches(new, old, EXACT):
                cause = "slip.changes-tensor" if isinstance(old, Tensor) else "slip.changes-argument"
                raise self.fault(cause, changed=self._show(old), into=self._show(new))
        return self

    def keeps_dtype(self) -> Self:
        """A tensor that comes back has the dtype of the first floating-point argument."""
        floats = [value for value in self.args if isinstance(value, Tensor) and value.is_floating_point()]
        if floats and isinstance(self.result, Tensor) and self.result.dtype != floats[0].dtype:
            raise self.fault("slip.dtype", gave=str(self.result.dtype), expected=str(floats[0].dtype))
        return self

    def _mismatch(
        self, expected: Any, hint: str, mistakes: Mapping[str, Any], tolerance: Tolerance
    ) -> Diagnosis:
        result = self.returned(expected=self._show(expected))
        rows = {"gave": self._show(result), "expected": self._show(expected)}
        fault = next(form_faults(result, expected), None)
        if not fault and not self.probe.quiet:
            is_plain_to_see = rows["gave"] != rows["expected"] and len(rows["expected"]) <= LONG_RESULT
            rows["problem"] = (
                "" if is_plain_to_see else next(differences(result, expected, tolerance, "result"))
            )
        for sharper, wrong in mistakes.items():
            if matches(result, wrong, LOOSE):
                return self._failure(say(sharper), sharper, rows)
        return self._misshapen(fault, rows) if fault else self.fault(hint, **rows)

    def _misshapen(self, fault: Fault, rows: dict[str, str]) -> Diagnosis:
        return self.fault(fault.symptom, **rows, problem=fault.text)

    def _raised(self, **rows: str) -> Diagnosis:
        error, (cause, perhaps, at) = self.error, self._seen.read_error()
        raised = "" if isinstance(error, Endless) else shorten(f"{type(error).__name__}: {error}")
        return self.fault(cause, raised=raised, at=at, perhaps=perhaps, **rows)

    def _failure(self, hint: str, cause: str, rows: Mapping[str, str]) -> Diagnosis:
        rows = {**rows, "printed": shorten(self._seen.printed)}
        failure = Diagnosis("" if self.probe.quiet else message(self.call, rows, hint), hint, cause)
        failure.trial, failure.rows, failure.__cause__ = self, rows, self.error
        failure.seen = self.result if self.error is None else self.error
        return failure

    def _show(self, value: Any) -> str:
        return "" if self.probe.quiet else show(value)


def fresh(value: Any) -> Any:
    """What an answer gets for this argument: its own, to spoil as it may."""
    if isinstance(value, Typed):
        return value.value()
    if type(value) is Tensor and not value.requires_grad:
        return value.clone()
    return copy.deepcopy(value) if isinstance(value, DATA) else value
