"""The options of `course grade`."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class Options:
    path: Path | None
    csv: Path
    roster: Path | None
    teams: Path | None
    column: str
    student: str
    sent_at: datetime | None
    jobs: int | None
    force: bool
    require_containment: bool | None  # None leaves it to the configuration, and to a question at a terminal.
