"""One student's result, from the gradebook and the record. The CSV and both pages show these same numbers."""

from dataclasses import dataclass, field

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory

from autograder.assignment import Assignment
from autograder.cells import exercise_of
from autograder.classroom.submitted import Receipt, autograded, folder_digest, folder_of
from autograder.grading.record import Record

GRADED, REPAIRED, NEEDS_REVIEW = "graded", "repaired", "needs-review"
NEEDS_A_LOOK = "needs a look"
NOTHING_SENT = "nothing was handed in"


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
    penalty: float = 0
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
        if self.penalty:
            notes.append(f"late penalty: {number(self.penalty)}")
        return notes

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
        return [*self.notes, *doubts, *self.remarks]

    def exercise_score(self, exercise: str) -> float | None:
        scores = [mark.score for cell, mark in self.marks.items() if exercise_of(cell) == exercise]
        return None if self.cause or None in scores else sum(score or 0 for score in scores)


def number(value: float | None) -> str:
    """
    >>> [number(value) for value in (2.0, 0.1 + 0.2, None)]
    ['2', '0.3', '']
    """
    return "" if value is None else f"{round(value, 6):g}"


def read_result(book: Gradebook, course: CourseDirectory, assignment: Assignment, student: str) -> Result:
    result, folder = Result(student, assignment), folder_of(course, student, assignment.name)
    result.remarks += Receipt.read(folder).notes
    record = Record.read(autograded(course, student, assignment.name))
    try:
        person = book.find_student(student)
        result.name = f"{person.first_name or ''} {person.last_name or ''}".strip()
        sent = book.find_submission_notebook(assignment.name, assignment.name, student)
    except MissingEntry:
        sent = None
    if sent is None or record is None or not record.saved:
        result.cause = "not graded yet" if sent or folder.is_dir() else NOTHING_SENT
        return result

    result.record, result.penalty = record, sent.late_submission_penalty or 0
    notebook = sent.notebook
    cells = {
        cell.id: cell for cell in (*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells)
    }
    for grade in sent.grades:
        cell, by_hand = cells[grade.cell_id], grade.manual_score is not None
        score = grade.score if by_hand or grade.auto_score is not None else None
        result.marks[cell.name] = Mark(score, cell.max_score, by_hand)
        if by_hand and grade.needs_manual_grade:
            result.remarks.append(f"{cell.name}: kept the manual mark from before it was graded again")
    result.comments = {cells[c.cell_id].name: c.manual_comment for c in sent.comments if c.manual_comment}

    if folder.is_dir() and record.files_digest != folder_digest(folder):
        result.cause = "sent again since it was graded"
    elif record.cause and all(mark.by_hand for mark in result.marks.values()):
        result.remarks.append(f"marked by hand: {record.cause}")
    elif record.cause:
        result.cause = record.cause
    elif not record.tests_digest.startswith(assignment.tests_digest):
        result.remarks.append("the tests have changed since it was graded")
    return result
