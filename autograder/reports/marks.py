"""One student's result. The CSVs and both pages show these same numbers."""

from dataclasses import dataclass, field

from autograder.assignment import Assignment
from autograder.cells import exercise_of
from autograder.gradebook.late_penalty import duration
from autograder.grading.record import Record
from autograder.intake.submitted import Receipt

GRADED, REPAIRED, NEEDS_REVIEW = "graded", "repaired", "needs-review"
NEEDS_A_LOOK = "needs a look"
NOTHING_SENT = "nothing was handed in"
UNCONTAINED = "graded without containment, so its code could have read the solutions"
STALE = "the tests have changed since it was graded"


@dataclass(frozen=True)
class Mark:
    score: float | None  # None while it awaits a mark.
    points: float
    by_hand: bool = False


@dataclass
class Result:
    student: str
    assignment: Assignment
    name: str = ""
    record: Record = field(default_factory=Record)
    cause: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)  # By cell.
    comments: dict[str, str] = field(default_factory=dict)
    seconds_late: float = 0
    penalty: float = 0
    receipt: Receipt = field(default_factory=Receipt)
    remarks: list[str] = field(default_factory=list)  # For the instructor alone.

    @property
    def status(self) -> str:
        return NEEDS_REVIEW if self.cause else REPAIRED if self.record.repairs else GRADED

    @property
    def score(self) -> float | None:
        total = sum(mark.score or 0 for mark in self.marks.values())
        return None if self.cause else max(0, total - self.penalty)

    @property
    def max_score(self) -> float:
        return sum(self.assignment.points.values())

    @property
    def pending(self) -> float | None:
        return None if self.cause else sum(mark.points for mark in self.marks.values() if mark.score is None)

    @property
    def notes(self) -> list[str]:
        """For the student too."""
        notes = [self.cause] if self.cause else [*self.record.repairs, *self.record.notes]
        return notes + self.lateness

    @property
    def lateness(self) -> list[str]:
        late = [f"late by {duration(self.seconds_late)}"] if self.seconds_late else []
        return late + ([f"late penalty: {number(self.penalty)}"] if self.penalty else [])

    @property
    def unmarked(self) -> list[str]:
        """The cells that await a mark."""
        return [] if self.cause else [cell for cell, mark in self.marks.items() if mark.score is None]

    @property
    def not_final(self) -> str:
        """Why the score is not yet one to publish; "" if it is."""
        if self.cause:
            return self.cause if self.cause == NOTHING_SENT else f"{NEEDS_REVIEW}: {self.cause}"
        if self.unmarked:
            return f"pending: {', '.join(self.unmarked)}"
        if self.doubts:
            return f"{NEEDS_A_LOOK}: {', '.join(self.doubts)}"
        return STALE if STALE in self.remarks else ""

    @property
    def doubts(self) -> dict[str, str]:
        """By exercise, why its loss may be the machine's doing. Marking its tests by hand settles it."""
        unsettled = {
            exercise_of(test)
            for test in self.record.hints
            if test in self.marks and not self.marks[test].by_hand
        }
        return {name: why for name, why in self.record.doubts.items() if name in unsettled and not self.cause}

    @property
    def all_notes(self) -> list[str]:
        """For the instructor."""
        doubts = [f"{NEEDS_A_LOOK}: {name}: {why}" for name, why in self.doubts.items()]
        return [*self.notes, *doubts, *self.remarks, *self.containment]

    @property
    def containment(self) -> list[str]:
        """A note for the instructor, if the code ran uncontained."""
        return [] if self.record.contained else [UNCONTAINED]

    def is_corrected(self, exercise: str) -> bool:
        """The marker has given the points of every test that it failed, so what the tests said is void."""
        failed = [self.marks.get(test) for test in self.record.hints if exercise_of(test) == exercise]
        return all(mark and (mark.score or 0) >= mark.points for mark in failed)

    def exercise_score(self, exercise: str) -> float | None:
        scores = [mark.score for cell, mark in self.marks.items() if exercise_of(cell) == exercise]
        return None if self.cause or None in scores else sum(score or 0 for score in scores)


def number(value: float | None) -> str:
    """
    >>> [number(value) for value in (2.0, 0.1 + 0.2, None)]
    ['2', '0.3', '']
    """
    return "" if value is None else f"{round(value, 6):g}"
