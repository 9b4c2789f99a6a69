"""The line on which an answer changes its argument."""

import io
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import FrameType
from typing import Any

from course_utils.checks.compare import matches
from course_utils.checks.own_code import own_code, place, tracing
from course_utils.checks.probe import DATA, EXACT, Trial, fresh

MAX_LINES = 2000


class _Done(BaseException):
    """It ends the run."""


def changing_line(trial: Trial) -> str:
    """The call is made again, and the arguments are looked at after each line."""
    answer, is_own = trial.probe.answer, own_code(trial.probe.answer)
    args, kwargs = (
        [*map(fresh, trial.given)],
        {key: fresh(value) for key, value in trial.given_by_name.items()},
    )
    watched = [(value, fresh(value)) for value in (*args, *kwargs.values()) if isinstance(value, DATA)]
    lines: list[tuple[Any, int]] = []

    def on_line(frame: FrameType, *_: Any) -> Any:
        if not is_own(frame.f_globals):
            return None
        if len(lines) > MAX_LINES:
            lines.clear()
            raise _Done
        if not all(matches(now, before, EXACT) for now, before in watched):
            raise _Done
        lines.append((frame.f_code, frame.f_lineno))
        return on_line

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), suppress(Exception):
        try:
            with tracing(on_line):
                answer(*args, **kwargs)
        except _Done:
            return place(*lines[-1], answer) if lines else ""
    return ""
