"""Find out whether an answer changes an argument in place, and on which line."""

from types import CodeType, FrameType
from typing import Any

from course_utils.checks.compare import EXACT, matches
from course_utils.checks.failure import Diagnosis
from course_utils.checks.observation import capture_call
from course_utils.checks.probe import AnswerTrial
from course_utils.checks.student_code import describe_line, student_filter, tracing
from course_utils.checks.trial_input import DATA_TYPES, copy_argument

IN_PLACE = ("slip.changes-tensor", "slip.changes-argument", "slip.changes-requires-grad")
MAX_LINES = 2000


class _StopTracing(BaseException):
    """Raised by the trace function to end the answer's run."""


def has_side_effect(failure: Diagnosis) -> bool:
    """Tell whether a failed call also changed an argument. The report of a wrong result hides that."""
    try:
        if isinstance(failure.trial, AnswerTrial):
            failure.trial.keeps_arguments()
    except Diagnosis:
        return True
    return False


def find_changing_line(failure: Diagnosis) -> str:
    """Repeat a call, compare the arguments after each line, and describe the line that changed one."""
    if not (trial := failure.trial):
        return ""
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
