"""What a failure holds, and how it reads."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from course_utils.checks.showing import hang
from course_utils.checks.wording import say

if TYPE_CHECKING:
    from course_utils.checks.probe import Trial

NOT_STARTED, ENDLESS = "slip.not-started", "symptom.endless"
LABEL_WIDTH = 10


class Readable(BaseException):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would run through our code, not the student's."""
        return str(self).splitlines()


class _Failure(Readable, AssertionError):
    """`hint` gives away no test input. It words the id `cause`, or else says what was tested."""

    def __init__(self, message: str, hint: str = "", cause: str = "") -> None:
        super().__init__(message)
        self.hint, self.cause = hint, cause


class Diagnosis(_Failure):
    """One call went wrong. The message has its input, so feedback on a hidden test shows only the hint."""

    trial: "Trial | None" = None
    rows: Mapping[str, str] = {}
    seen: Any = None  # What was wrong: the result or, say, its gradient.


class CheckFailed(_Failure):
    """What `check` raises. `state` is the id of its headline, and `headline` the wording."""

    state = headline = ""


def message(call: str, rows: Mapping[str, str], hint: str) -> str:
    """The call, then labelled rows such as `gave` and `expected`, then the hint."""
    labelled = [
        f"{say(f'row.{label}').removeprefix('row.'):<{LABEL_WIDTH}}{hang(text, LABEL_WIDTH)}"
        for label, text in rows.items()
        if text
    ]
    return "\n".join(filter(None, [call, *labelled, hint]))
