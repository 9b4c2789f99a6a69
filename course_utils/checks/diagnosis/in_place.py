"""Find the line on which an answer changes an argument in place."""

import io
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType, FrameType
from typing import Any

from course_utils.checks.compare import EXACT, matches
from course_utils.checks.student_code import describe_line, student_filter, tracing
from course_utils.checks.trial_input import DATA_TYPES, TrialInput, copy_argument

MAX_LINES = 2000


class _StopTracing(BaseException):
    """Raised by the trace function to end the answer's run."""


def find_changing_line(trial: TrialInput) -> str:
    """Repeat a call, compare the arguments after each line, and describe the line that changed one."""
    is_student_code, (args, kwargs) = student_filter(trial.answer), trial.copy_arguments()
    watched = [(arg, copy_argument(arg)) for arg in (*args, *kwargs.values()) if isinstance(arg, DATA_TYPES)]
    lines: list[tuple[CodeType, int]] = []

    def on_line(frame: FrameType, *_: Any) -> Any:
        if not is_student_code(frame.f_globals):
            return None
        if len(lines) > MAX_LINES or not all(matches(now, before, EXACT) for now, before in watched):
            raise _StopTracing
        lines.append((frame.f_code, frame.f_lineno))
        return on_line

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), suppress(Exception):
        try:
            with tracing(on_line):
                trial.answer(*args, **kwargs)
        except _StopTracing:
            return describe_line(*lines[-1], trial.answer) if 0 < len(lines) <= MAX_LINES else ""
    return ""
