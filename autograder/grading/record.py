"""What grading found out about one submission. It is kept in the autograded notebook's metadata."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from nbformat import NotebookNode

KEY = "course"


@dataclass(frozen=True)
class Record:
    files_digest: str = ""
    tests_digest: str = ""
    cause: str = ""  # Why it could not be graded, if it could not.
    repairs: Sequence[str] = ()
    notes: Sequence[str] = ()
    written: Mapping[str, str] = field(default_factory=dict)
    pictures: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # Those in `written`, by name.
    # These three are safe to show to the student.
    answers: Mapping[str, str] = field(default_factory=dict)  # By exercise: the definition that was graded.
    diagnoses: Mapping[str, str] = field(default_factory=dict)  # By exercise: what the public check said.
    hints: Mapping[str, str] = field(default_factory=dict)  # By failed test.
    mistakes: Mapping[str, str] = field(default_factory=dict)  # By exercise: one line for the class report.
    causes: Mapping[str, str] = field(default_factory=dict)  # By exercise: that line's id, if it has one.
    # By exercise, for the instructor alone: why its loss may be the doing of the grader's machine.
    doubts: Mapping[str, str] = field(default_factory=dict)
    flags: Sequence[str] = ()  # For the instructor alone: signs that marks were not earned.
    passed: Sequence[str] = ()
    contained: bool = True
    saved: bool = False  # The marks are in the gradebook.

    @classmethod
    def of(cls, notebook: Mapping[str, Any]) -> Self:
        stored = notebook["metadata"][KEY]
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None for a notebook that is absent, half-written or not ours."""
        try:
            return cls.of(json.loads(path.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def store(self, notebook: NotebookNode) -> None:
        notebook.metadata[KEY] = asdict(self)
