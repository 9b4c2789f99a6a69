"""Store how a submission arrived, in submitted/<student>/.<assignment>.intake.json.

The field names of both classes are the keys of that file, so they must not change. Times are ISO strings.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from course_utils.atomic_write import write_atomically


@dataclass
class Version:
    """One version of a student's files, and how it arrived."""

    source: str = ""  # The path that `course grade` was given.
    route: str = ""  # A platform's name, "exchange", or one of the routes in versions.py.
    taken_in: str = ""  # When `course grade` copied it, in local time.
    order: str = ""  # See `Attempt.order`.
    handed_in: str = ""  # When the student sent it, in UTC, if that is known.
    digest: str = ""  # The hash of the files' contents.
    saved: float = 0  # The latest modification time of its files.
    kept_in: int = 0  # The number of its folder in <assignment>.earlier/, or 0.
    is_current: bool = False  # This is the version that is graded.
    is_held: bool = False  # It was held back when it arrived, and has never been the current version.

    @property
    def origin(self) -> str:
        """A short description of where it came from, for messages."""
        if (path := Path(self.source)).parent.suffix == ".earlier":
            return f"{path.parent.name}/{path.name}"
        return path.name or ("the exchange" if self.route == "exchange" else "an earlier run")

    @property
    def is_zip(self) -> bool:
        return self.source.lower().endswith(".zip")


@dataclass
class IntakeRecord:
    """The facts about one student's submission that its copied files no longer show."""

    senders: list[str] = field(default_factory=list)  # The `Sender.key` of each name that it came under.
    notes: list[str] = field(default_factory=list)  # Messages for the instructor.
    refused: dict[str, str] = field(default_factory=dict)  # Files that were not copied, with the reason.
    team: str = ""
    versions: list[Version] = field(default_factory=list)
    handed_in: str = ""  # The submission time in UTC. It counts if timestamp.txt is absent or equals `stamp`.
    stamp: str = ""  # The text of timestamp.txt when `handed_in` was set.

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the record of a submission's folder. A missing or damaged file gives an empty record."""
        try:
            stored = json.loads(record_path(folder).read_bytes())
            return cls(**{**stored, "versions": [Version(**one) for one in stored.get("versions", [])]})
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, folder: Path) -> None:
        write_atomically(record_path(folder), json.dumps(asdict(self)))


def record_path(folder: Path) -> Path:
    """Return the record's path. It is outside the submission's folder, so that no student can forge it."""
    return folder.with_name(f".{folder.name}.intake.json")
