"""`check(fn)`: try an answer, and say what is wrong with it."""

import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from course_utils.checks.diagnosis.explain import explain
from course_utils.checks.failure import ENDLESS, NOT_STARTED, CheckFailed, Diagnosis, Readable, message
from course_utils.checks.generated import shrunk
from course_utils.checks.observation import observe_here, observer
from course_utils.checks.own_code import own_code, own_frames, place
from course_utils.checks.probe import Probe
from course_utils.checks.register import CHECKS, Step, checks, steps, survey, undisturbed
from course_utils.checks.showing import show
from course_utils.checks.wording import WORDING, is_cause, say

__all__ = ["check", "checks"]

SECONDS = 5  # of the processor's time, for one call


class Interrupted(Readable, KeyboardInterrupt):
    """The student pressed stop."""


def check(answer: Callable[..., Any]) -> None:
    """Test an answer, which is found by its name. Raises an AssertionError that says what is wrong."""
    name = _exercise_of(answer, inspect.stack(0)[1].frame.f_globals)
    with interruptible(answer):
        check_as(name, answer)
    print(f"{name}: {say('state.all-pass', total=len({step.check for step in steps(name)}))}")


def _exercise_of(answer: Any, namespace: Mapping[str, Any]) -> str:
    """By the function's own name or, since a decorator may not keep that, by the name that it goes under."""
    own_name = getattr(answer, "__name__", type(answer).__name__)
    known_as = [name for name in CHECKS if name in namespace and namespace[name] is answer]
    if callable(answer) and (own_name in CHECKS or known_as):
        return own_name if own_name in CHECKS else known_as[0]
    if known_as:
        hint = say("state.was-overwritten", name=known_as[0], value=show(answer).partition("\n")[0])
    elif callable(answer):
        hint = say("state.unknown-name", name=own_name, names=", ".join(CHECKS))
    else:
        hint = say("state.not-a-function")
    raise CheckFailed(hint, hint)


@contextmanager
def interruptible(answer: Any) -> Iterator[None]:
    """An interrupt shows the student's line that was running, and none of ours."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        frames = [
            (f, n) for f, n in own_frames(interrupt, own_code(answer)) if f.f_code.co_name != "<module>"
        ]
        at = place(frames[-1][0].f_code, frames[-1][1], answer) if frames else ""
        raise Interrupted(message(say("state.interrupted"), {"at": at}, "")) from None


def check_as(name: str, answer: Callable[..., Any], explained: bool = True) -> None:
    """`check`, in silence, for an answer under any name. The search for a cause can be left out."""
    if name not in CHECKS:
        hint = say("state.no-check", name=name)
        raise CheckFailed(hint, hint)
    explained &= observer.get() is observe_here  # The search needs the answer's code, and a proxy has none.
    with undisturbed():
        probe, todo = Probe(name, answer, strict=True, seconds=SECONDS), steps(name)
        found = survey(probe, todo)
        failures = {step: failure for step, failure in found.items() if failure}
        if not failures:
            return
        step, first = next(iter(failures.items()))
        if first.cause == NOT_STARTED:
            raise _failed(name, "state.not-started", first.hint, first)
        cause, at = explain(probe, todo, found) if explained else (first.cause, "")
        if explained and step.draw and first.cause != ENDLESS:
            first = shrunk(probe, step.draw) or first

    shown = _worded(name, step, first, cause, at)
    if len(found) < len(todo):
        raise _failed(
            name, "state.stopped" if first.cause == ENDLESS else "state.unfinished", str(shown), shown
        )
    total = len({step.check for step in todo})
    passed = total - len({step.check for step in failures})
    raise _failed(name, "state.not-yet", str(shown), shown, passed=passed, total=total) from first.__cause__


def _worded(name: str, step: Step, failure: Diagnosis, cause: str, at: str) -> Diagnosis:
    """With the cause if there is one, and otherwise with the question that its check asks."""
    if cause and cause != failure.cause:
        hint = say(cause)
    elif failure.hint:
        hint, cause = failure.hint, failure.cause
    else:
        cause = next((key for key in (f"{name}.asks.{step.name}", "asks.any") if key in WORDING), "")
        hint = say(cause)
    if not failure.trial:  # An instructor's check may raise a Diagnosis of its own making.
        return failure
    rows = {**failure.rows, "at": at or failure.rows.get("at", "")}
    # An exercise's own cause describes the result, and without a label it could be read as the rule.
    is_own = cause in WORDING and is_cause(cause) and not cause.startswith("slip.")
    told = say("state.cause", wording=hint) if is_own else hint
    return Diagnosis(message(failure.trial.call, rows, told), hint, cause)


def _failed(name: str, state: str, body: str, failure: Diagnosis, **counts: int) -> CheckFailed:
    headline = say(state, **counts)
    failed = CheckFailed(f"{name}: {headline}\n{textwrap.indent(body, '  ')}", failure.hint, failure.cause)
    failed.state, failed.headline = state, headline
    return failed
