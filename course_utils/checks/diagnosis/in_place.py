"""Find the line on which an answer changes an argument in place."""

from types import CodeType, FrameType
from typing import Any

from course_utils.checks.compare import EXACT, matches
from course_utils.checks.observation import capture_call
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

    with tracing(on_line):
        error = capture_call(trial.answer, args, kwargs, (Exception, _StopTracing)).error
    is_found = isinstance(error, _StopTracing) and 0 < len(lines) <= MAX_LINES
    return describe_line(*lines[-1], trial.answer) if is_found else ""
