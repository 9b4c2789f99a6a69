"""Carry the options of `course grade` to the modules that do its work."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class GradeOptions:
    """The parsed options. `grade` in grade.py has the help text of each."""

    path: Path | None
    csv: Path  # This is --out.
    roster: Path | None
    teams: Path | None
    column: str
    student: str
    sent_at: datetime | None
    jobs: int | None
    force: bool
    require_containment: bool | None  # None leaves it to the configuration, and to a question at a terminal.
