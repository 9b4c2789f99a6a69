"""Call a student's function and judge what it did. Public checks and hidden tests both speak this language:

probe = Probe("softmax", softmax)
probe(torch.tensor([0.0, 0.0])).gives(torch.tensor([0.5, 0.5]), "Equal logits are equally likely.")
"""

import copy
import inspect
import io
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import CodeType
from typing import Any, Self

from torch import Tensor

from course_utils.checks.bans import banned_calls
from course_utils.checks.compare import Tolerance, differences, form_faults, matches
from course_utils.checks.diagnosis import Diagnosis, NotStarted, diagnosis, shorten, show, show_call

DATA = (Tensor, list, tuple, dict, set)
EXACT = Tolerance(0, 0)
LOOSE = Tolerance(1e-3, 1e-4)


@dataclass(frozen=True)
class Probe:
    """An exercise's name and an answer to it.

    A strict probe also demands, of every result that it accepts, unchanged arguments and a kept dtype. Public
    checks are strict. Hidden tests ask for those in one cell, so that such a slip costs one point.
    """

    exercise: str
    answer: Callable[..., Any]
    strict: bool = False

    def __call__(self, *args: Any, **kwargs: Any) -> "Trial":
        return Trial(self, args, kwargs)


class Trial:
    """One call, made on copies of the data. Each method that judges it raises a `Diagnosis` or returns."""

    def __init__(self, probe: Probe, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.probe, self._args, self._kwargs = probe, args, kwargs
        self.args = tuple(map(_copy, args))
        self.kwargs = {key: _copy(value) for key, value in kwargs.items()}
        self.result: Any = None
        self.error: BaseException | None = None
        self._printed = io.StringIO()
        with (
            redirect_stdout(self._printed),
            redirect_stderr(self._printed),
            banned_calls(probe.exercise) as banned,
        ):
            try:
                self.result = probe.answer(*self.args, **self.kwargs)
            except (Exception, SystemExit) as error:
                self.error = error
        # torch raises NotImplementedError too, but always with a message.
        if isinstance(self.error, NotImplementedError) and not self.error.args:
            hint = "Not started. Put your code in place of `raise NotImplementedError()`, and run that cell."
            raise NotStarted(hint, hint)
        if banned:
            name, hint = next(iter(banned.items()))
            raise self.fault(hint, called=name)

    def fault(self, hint: str, **rows: str) -> Diagnosis:
        code = self._code
        parameters = list(code.co_varnames[: code.co_argcount]) if code else []
        call = show_call(self.probe.exercise, parameters, self._args, self._kwargs)
        failure = diagnosis(call, {**rows, "printed": shorten(self._printed.getvalue())}, hint)
        failure.__cause__ = self.error
        return failure

    @property
    def _code(self) -> CodeType | None:
        """The answer's own, under any decorators."""
        return getattr(inspect.unwrap(self.probe.answer), "__code__", None)

    def returned(self, hint: str, expected: str = "") -> Any:
        """The result, provided that there is one."""
        if self.error is not None:
            raise self.fault(
                f"Your code raised an error. {hint}", **_describe(self.error, self._code), expected=expected
            )
        if self.result is None:
            raise self.fault("Nothing came back. Is a `return` missing?", gave="None", expected=expected)
        return self.result

    def shaped_like(self, model: Any, hint: str) -> Any:
        """The result, provided that it has the type and shape of `model`."""
        for problem in form_faults(self.returned(hint), model):
            hint = f"The result has the wrong type or shape. {hint}"
            raise self.fault(hint, gave=show(self.result), problem=problem)
        return self.result

    def gives(
        self,
        expected: Any,
        hint: str,
        mistakes: Mapping[str, Any] | None = None,
        *,
        rtol: float = Tolerance.rtol,
        atol: float = Tolerance.atol,
    ) -> Self:
        """The result equals `expected`. `mistakes` maps a sharper hint to the wrong result that earns it."""
        if self.error is not None or not matches(self.result, expected, Tolerance(rtol, atol)):
            raise self._mismatch(expected, hint, mistakes or {}, Tolerance(rtol, atol))
        if self.probe.strict:
            self.keeps_arguments()
            if isinstance(expected, Tensor) and expected.is_floating_point():
                self.keeps_dtype()
        return self

    def gives_in_any_order(
        self, expected: list[Any], hint: str, mistakes: Mapping[str, list[Any]] | None = None
    ) -> Self:
        if isinstance(self.result, list):
            self.result = sorted(self.result, key=repr)
        ordered = {sharper: sorted(wrong, key=repr) for sharper, wrong in (mistakes or {}).items()}
        return self.gives(sorted(expected, key=repr), hint, ordered)

    def satisfies(self, holds: Callable[[Any], Any], expected: str, hint: str) -> Self:
        """For a contract that many results meet. `expected` says it in words."""
        if not holds(self.returned(hint, expected)):
            raise self.fault(hint, gave=show(self.result), expected=expected)
        return self.keeps_arguments() if self.probe.strict else self

    def raises(self, kind: type[Exception], hint: str) -> None:
        if not isinstance(self.error, kind):
            outcome = {"gave": show(self.result)} if self.error is None else _describe(self.error, self._code)
            raise self.fault(hint, **outcome, expected=f"a {kind.__name__}")

    def keeps_arguments(self) -> Self:
        before, after = (*self._args, *self._kwargs.values()), (*self.args, *self.kwargs.values())
        for old, new in zip(before, after, strict=True):
            if isinstance(old, DATA) and not matches(new, old, EXACT):
                hint = (
                    "Your code changed an argument, which the caller still needs. `x -= y`, `x[i] = y`, "
                    "`x.append(y)` and tensor methods that end in `_` all work in place: work on a copy."
                )
                raise self.fault(hint, changed=show(old), into=show(new))
        return self

    def keeps_dtype(self) -> Self:
        """A tensor that comes back has the dtype of the first floating-point argument."""
        floats = [value for value in self._args if isinstance(value, Tensor) and value.is_floating_point()]
        if floats and isinstance(self.result, Tensor) and self.result.dtype != floats[0].dtype:
            hint = "The result must have the dtype of the input. `torch.zeros_like` and `.to(dtype)` help."
            raise self.fault(hint, gave=str(self.result.dtype), expected=str(floats[0].dtype))
        return self

    def _mismatch(
        self, expected: Any, hint: str, mistakes: Mapping[str, Any], tolerance: Tolerance
    ) -> Diagnosis:
        result = self.returned(hint, show(expected))
        rows = {"gave": show(result), "expected": show(expected)}
        if problem := next(form_faults(result, expected), ""):
            rows["problem"] = problem
            hint = f"The result has the wrong type or shape. {hint}"
        elif rows["gave"] == rows["expected"] or len(rows["expected"]) > 70:
            rows["problem"] = next(differences(result, expected, tolerance, "result"))
        known = (sharper for sharper, wrong in mistakes.items() if matches(result, wrong, LOOSE))
        return self.fault(next(known, hint), **rows)


def _copy(value: Any) -> Any:
    return copy.deepcopy(value) if isinstance(value, DATA) else value


def _describe(error: BaseException, code: CodeType | None) -> dict[str, str]:
    """The error, and the last line that ran in the answer's own file or cell."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    files = [frame.filename for frame in frames]
    file = code.co_filename if code and code.co_filename in files else next(iter(files), "")
    own = [frame for frame in frames if frame.filename == file and frame.line]
    return {
        "raised": shorten(f"{type(error).__name__}: {error}"),
        "at": f"line {own[-1].lineno}: {own[-1].line}" if own else "",
    }
