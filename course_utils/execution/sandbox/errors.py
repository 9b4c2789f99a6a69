"""Turn an exception in a worker into the fields of a `Reply`."""

import re
import sys
import traceback
from types import ModuleType
from typing import Any

from course_utils.checks import CheckFailed, Diagnosis
from course_utils.checks.bans import BANS
from course_utils.checks.failure import ENDLESS, NOT_STARTED
from course_utils.checks.observation import MAX_OUTPUT
from course_utils.checks.wording import say
from course_utils.execution.misspellings import describe_misspelling, intended_module

MAX_HINT, MAX_RESOURCE = 500, 200  # The most characters in a hint, and in the text about a missing resource.
OUT_OF_MEMORY = re.compile(r"(^|raised +\w*)MemoryError|can't allocate memory")
NO_DEVICE = re.compile(r"(?i)\b(not|no|without)\b.*\b(cuda|mps|nvidia|gpus?)\b|\b(cuda|mps)\b.*\bnot\b")
MAX_CAUSES = 10


def describe_error(
    error: BaseException, from_student: bool, saw_hidden_inputs: bool = False
) -> dict[str, Any]:
    """Describe a failure. `from_student` says that the student's code raised it.

    The field `error` may hold hidden inputs. `hint` is the checks' own wording, or an error's standard name.
    Even that name is left out if the student's code could have chosen it to leak a hidden input.
    """
    kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    message = f"{type(error).__name__}: {error}"[:MAX_OUTPUT]
    cause = ""
    if OUT_OF_MEMORY.search(f"{kind} {str(error)[:MAX_OUTPUT]}"):
        hint = "Your code asked for too much memory."
    elif isinstance(error, Diagnosis | CheckFailed) and not from_student:
        message, hint, cause = str(error)[:MAX_OUTPUT], error.hint[:MAX_HINT], error.cause[:MAX_HINT]
        if isinstance(error, Diagnosis) and error.trial and hint and not cause:
            hint = say("state.tested", rule=hint)
    elif from_student and saw_hidden_inputs:
        hint = say(NOT_STARTED if isinstance(error, NotImplementedError) else "symptom.raised")
    else:
        hint = f"Your code raised {kind}." if from_student else "The result was not what the test expects."
    reply = {"error": message, "hint": hint, "cause": cause, "missing_resource": find_missing_resource(error)}
    errors = _with_causes(error)
    reply["misspelling"] = next(filter(None, map(describe_misspelling, errors)), "")[:MAX_HINT]
    reply["undefined_name"] = next((e.name or "" for e in errors if type(e) is NameError), "")[:MAX_RESOURCE]
    return {**reply, "made_banned_call": cause in BANS, "is_endless": cause == ENDLESS}


class MissingResources:
    """Records what the student's code asked for and did not get, even if the code went on without it."""

    def __init__(self, student_names: dict[str, Any]) -> None:
        self._student_names = student_names
        self.noticed: list[str] = []

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Record a failed import. Python calls this, the last of `sys.meta_path`, if no finder succeeds."""
        frames = (frame.f_globals for frame, _ in traceback.walk_stack(sys._getframe(1)))
        caller = next((names for names in frames if "importlib" not in str(names.get("__name__"))), None)
        if caller is self._student_names and not intended_module(name):
            self.noticed.append(f"there is no module {name!r}"[:MAX_RESOURCE])


def find_missing_resource(error: BaseException | None) -> str:
    """Describe the error, or one of its causes, if it is about a module, file or device that is missing."""
    found = (one for one in _with_causes(error) if _means_missing_resource(one))
    return next((f"{type(one).__name__}: {one}".partition("\n")[0][:MAX_RESOURCE] for one in found), "")


def _with_causes(error: BaseException | None) -> list[BaseException]:
    errors: list[BaseException] = []
    while error is not None and len(errors) < MAX_CAUSES:
        errors.append(error)
        error = error.__cause__
    return errors


def _means_missing_resource(error: BaseException) -> bool:
    if isinstance(error, Diagnosis | CheckFailed) or describe_misspelling(error):
        return False
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        return True  # Another version of the module may have it.
    if isinstance(error, ImportError | OSError | EOFError):  # `input()` raises EOFError, since nobody types.
        return True
    return not isinstance(error, NameError) and bool(NO_DEVICE.search(str(error)[:MAX_HINT]))
