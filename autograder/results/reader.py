"""Results as they stand today, from the gradebook, the records and the receipts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nbgrader.api import Comment, Grade, Gradebook, MissingEntry, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.assignment import Assignment
from autograder.classroom.hand_marks import HandMarks
from autograder.classroom.lateness import settle
from autograder.classroom.margin import was_marked
from autograder.classroom.saving import entries
from autograder.classroom.submitted import Receipt, autograded, folder_digest, folder_of, receipts_of
from autograder.grading.record import Record
from autograder.results.marks import NOTHING_SENT, STALE, Mark, Result, number

MAX_REMARKS = 3  # of one kind, for one student. More become one.


@dataclass(frozen=True)
class Marking:
    """One student's rows in the gradebook, by cell."""

    student: str
    grades: dict[str, Grade]
    comments: dict[str, Comment]
    by_hand: HandMarks


class Reader:
    """In nbgrader's own commands, `course.config` is from before the configuration was read."""

    def __init__(self, course: CourseDirectory, assignment: Assignment, config: Config) -> None:
        self.course, self.assignment, self.config = course, assignment, config
        name = assignment.name
        self.receipts = receipts_of(course, name)

    def result(self, book: Gradebook, student: str) -> Result:
        name, receipt = self.assignment.name, self.receipts.get(student, Receipt())
        result, folder = (
            Result(student, self.assignment, receipt=receipt),
            folder_of(self.course, student, name),
        )
        result.remarks += receipt.notes
        record, sent = Record.read(autograded(self.course, student, name)), self._sent(book, student)
        try:
            person = book.find_student(student)
            result.name = f"{person.first_name or ''} {person.last_name or ''}".strip()
        except MissingEntry:
            pass
        if sent is None or record is None or not record.saved:
            result.cause = "not graded yet" if sent or folder.is_dir() else NOTHING_SENT
            return result

        result.record = record
        _fill(result, sent, _marking(book, sent), list(self._teammates(book, student)))
        unmarked = [cell for cell, mark in result.marks.items() if not mark.by_hand]
        if folder.is_dir() and record.files_digest != folder_digest(folder):
            result.cause = "sent again since it was graded"
        elif record.cause and not unmarked:
            result.remarks.append(f"marked by hand: {record.cause}")
        elif record.cause:
            result.cause = record.cause
            if len(unmarked) < len(result.marks):
                result.remarks.append(f"still to mark by hand: {', '.join(unmarked)}")
        elif not record.tests_digest.startswith(self.assignment.tests_digest):
            result.remarks.append(STALE)
        result.seconds_late, result.penalty = settle(book, sent, folder, result.score or 0, self.config)
        return result

    def _sent(self, book: Gradebook, student: str) -> SubmittedNotebook | None:
        try:
            return book.find_submission_notebook(self.assignment.name, self.assignment.name, student)
        except MissingEntry:
            return None

    def _teammates(self, book: Gradebook, student: str) -> Iterator[Marking]:
        team = self.receipts.get(student, Receipt()).team
        for other, receipt in self.receipts.items() if team else ():
            if other != student and receipt.team == team and (sent := self._sent(book, other)):
                yield _marking(book, sent)


def _marking(book: Gradebook, sent: SubmittedNotebook) -> Marking:
    return Marking(sent.student.id, *entries(sent), HandMarks.read(book, sent))


def _fill(result: Result, sent: SubmittedNotebook, own: Marking, teammates: list[Marking]) -> None:
    """A member who has no manual mark or comment for an answer gets their team's."""

    def alike(cell: str) -> list[Marking]:
        return [
            other for other in teammates if other.by_hand.answers.get(cell) == own.by_hand.answers.get(cell)
        ]

    cells = [*sent.notebook.grade_cells, *sent.notebook.task_cells]
    remarked = defaultdict(list)
    for cell, points in ((cell.name, cell.max_score) for cell in cells if cell.name in own.grades):
        result.marks[cell], remark = _mark(cell, points, own, alike(cell))
        if remark:
            remarked[remark.partition(" after it was marked")[0]].append((cell, remark))
    for what, found in remarked.items():
        if len(found) > MAX_REMARKS:
            result.remarks.append(f"{', '.join(cell for cell, _ in found)}: {what}")
        else:
            result.remarks += [f"{cell}: {remark}" for cell, remark in found]
    for cell, comment in own.comments.items():
        shared = dict.fromkeys(other.comments[cell].manual_comment for other in alike(cell))
        if text := comment.manual_comment or "\n\n".join(filter(None, shared)):
            result.comments[cell] = text


def _mark(cell: str, points: float, own: Marking, teammates: list[Marking]) -> tuple[Mark, str]:
    """With a remark, if the marker should look at it."""
    grade = own.grades[cell]
    automatic = Mark(None if grade.auto_score is None else grade.score, points)
    if grade.manual_score is not None:
        if grade.manual_score > points:
            unmarked = Mark(grade.auto_score, points)
            return (
                unmarked,
                f"the manual mark {number(grade.manual_score)} is above its {number(points)} points",
            )
        kept = "kept the manual mark from before it was graded again" if grade.needs_manual_grade else ""
        return Mark(grade.score, points, by_hand=True), kept
    given = {
        other.student: mark for other in teammates if (mark := _mark(cell, points, other, [])[0]).by_hand
    }
    if len(set(given.values())) == 1:
        return next(iter(given.values())), ""
    if given:
        return Mark(
            None, points
        ), f"{' and '.join(given)} have different marks, so give this member their own"
    earlier = [old for old in own.by_hand.earlier(cell) if old.points is not None]
    if earlier and grade.needs_manual_grade:
        now = "it awaits a new mark" if automatic.score is None else f"it now has {number(automatic.score)}"
        return automatic, f"{was_marked(earlier[-1])}; {now}"
    return automatic, ""
