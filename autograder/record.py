"""What grading found out about one submission, beyond its marks. It lives in the autograded notebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from nbformat import NotebookNode

KEY = "course"


class Ungradable(Exception):
    """A submission that gets `needs-review`. The message is the cause."""


@dataclass
class Record:
    files_digest: str = ""
    tests_digest: str = ""
    cause: str = ""  # Why it could not be graded, if it could not.
    repairs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    # These three are safe to show to the student.
    answers: dict[str, str] = field(default_factory=dict)  # By exercise: the definition that was graded.
    diagnoses: dict[str, str] = field(default_factory=dict)  # By exercise: what the public check said.
    hints: dict[str, str] = field(default_factory=dict)  # By failed test.
    mistakes: dict[str, str] = field(default_factory=dict)  # By exercise: one line for the class report.
    passed: list[str] = field(default_factory=list)
    contained: bool = True
    saved: bool = False  # The marks are in the gradebook.

    @classmethod
    def of(cls, notebook: dict[str, Any]) -> Self:
        return cls(**notebook["metadata"][KEY])

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None for a notebook that is absent, half-written or not ours."""
        try:
            return cls.of(json.loads(path.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def store(self, notebook: NotebookNode) -> None:
        notebook.metadata[KEY] = asdict(self)
