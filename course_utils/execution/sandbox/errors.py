"""An exception in a worker, as a reply."""

import difflib
import re
import sys
import traceback
from types import ModuleType
from typing import Any

from course_utils.checks import CheckFailed, Diagnosis
from course_utils.checks.bans import BANS
from course_utils.checks.failure import NOT_STARTED
from course_utils.checks.observation import MAX_OUTPUT
from course_utils.checks.wording import say

MAX_HINT, MAX_LACK = 500, 200
OUT_OF_MEMORY = re.compile(r"(^|raised +\w*)MemoryError|can't allocate memory")
NO_DEVICE = re.compile(r"(?i)\b(not|no|without)\b.*\b(cuda|mps|nvidia|gpus?)\b|\b(cuda|mps)\b.*\bnot\b")
MAX_CAUSES = 10


def describe(error: BaseException, is_students: bool, has_seen_hidden_inputs: bool = False) -> dict[str, Any]:
    """Word a failure, which `is_students` if it came out of the student's code.

    `error` may hold hidden inputs. `hint` is the checks' own wording, or an error's standard name.
    Not even that name is given if the student's code could have chosen it to spell out a hidden input.
    """
    kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    message = f"{type(error).__name__}: {error}"[:MAX_OUTPUT]
    cause = ""
    if OUT_OF_MEMORY.search(f"{kind} {str(error)[:MAX_OUTPUT]}"):
        hint = "Your code asked for too much memory."
    elif isinstance(error, Diagnosis | CheckFailed) and not is_students:
        message, hint, cause = str(error)[:MAX_OUTPUT], error.hint[:MAX_HINT], error.cause[:MAX_HINT]
        if isinstance(error, Diagnosis) and error.trial and hint and not cause:
            hint = say("state.tested", rule=hint)
    elif is_students and has_seen_hidden_inputs:
        hint = say(NOT_STARTED if isinstance(error, NotImplementedError) else "symptom.raised")
    else:
        hint = f"Your code raised {kind}." if is_students else "The result was not what the test expects."
    lack = lack_behind(error)
    return {"error": message, "hint": hint, "cause": cause, "forfeits": cause in BANS, "lack": lack}


class Lacks:
    """What the student's code asked for in vain, even if it went on without. A finder of last resort."""

    def __init__(self, student: dict[str, Any]) -> None:
        self.student = student
        self.noticed: list[str] = []

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        frames = (frame.f_globals for frame, _ in traceback.walk_stack(sys._getframe(1)))
        caller = next((names for names in frames if "importlib" not in str(names.get("__name__"))), None)
        if caller is self.student:
            self.noticed.append(f"there is no module {name!r}"[:MAX_LACK])


def lack_behind(error: BaseException | None) -> str:
    """Word the error, or one behind it, if it tells of something that only this machine may lack."""
    for _ in range(MAX_CAUSES):
        if error is None:
            break
        if _is_lack(error):
            return f"{type(error).__name__}: {error}".partition("\n")[0][:MAX_LACK]
        error = error.__cause__
    return ""


def _is_lack(error: BaseException) -> bool:
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        # Another version may have it, unless it is a slip of the keys.
        return not difflib.get_close_matches(error.name or "", dir(error.obj), cutoff=0.85)
    if isinstance(error, Diagnosis | CheckFailed):
        return False
    # EOFError is what `input()` gives, with nobody there to type.
    return isinstance(error, ImportError | OSError | EOFError) or bool(
        NO_DEVICE.search(str(error)[:MAX_HINT])
    )
