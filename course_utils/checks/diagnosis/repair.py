"""A guess at a slip, with the change that would undo it. The checks then say whether the guess was right."""

from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType

from course_utils.checks.probe import Probe


@dataclass(frozen=True)
class Repair:
    cause: str
    applied: Callable[[Probe], Probe]  # The student's own function is never changed.
    code: CodeType | None = None
    line: int = 0
