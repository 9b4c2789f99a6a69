"""Results as they stand today, from the gradebook, the records and the receipts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.assignment import Assignment
from autograder.cells import grade_id
from autograder.gradebook.database import gradebook
from autograder.gradebook.grader_notes import was_marked
from autograder.gradebook.late_penalty import Lateness
from autograder.gradebook.read_marks import StoredSubmission, read_people, read_submissions
from autograder.grading.record import Record
from autograder.intake.submitted import Receipt, autograded, folder_digest, folder_of, receipts_of
from autograder.reports.marks import NOTHING_SENT, STALE, Mark, Result, number

MAX_REMARKS = 3  # of one kind, for one student. More become one.


class Reader:
    """Reads the gradebook once, for all of `assignments`, and then gives any student's results.

    In nbgrader's own commands, `course.config` is from before the configuration was read.
    """

    def __init__(self, course: CourseDirectory, assignments: Sequence[Assignment], config: Config) -> None:
        self.course, self.lateness = course, Lateness(config)
        self.assignments = {assignment.name: assignment for assignment in assignments}
        self.receipts = {name: receipts_of(course, name) for name in self.assignments}
        with gradebook(course) as book:
            self.people, self.sent = read_people(book), read_submissions(book, list(self.assignments))

    def results(self, name: str, students: Iterable[str]) -> list[Result]:
        """Return these students' results for one assignment, and store any late penalty that has changed."""
        assignment = self.assignments[name]
        order = {grade_id(cell): place for place, cell in enumerate(assignment.template.cells)}
        results = [self._result(assignment, student, order) for student in students]
        self.lateness.save(self.course)
        return results

    def _result(self, assignment: Assignment, student: str, order: dict[str, int]) -> Result:
        name = assignment.name
        folder, receipt = folder_of(self.course, student, name), self.receipts[name].get(student)
        result = Result(
            student, assignment, self.people.get(student, ("", ""))[0], receipt=receipt or Receipt()
        )
        result.remarks += result.receipt.notes
        record, sent = Record.read(autograded(self.course, student, name)), self.sent[name].get(student)
        if sent is None or record is None or not record.saved:
            result.cause = "not graded yet" if sent or receipt else NOTHING_SENT
            return result

        result.record = record
        result.remarks += record.flags
        _fill(result, sent, self._teammates(name, student, result.receipt.team), order)
        unmarked = [cell for cell, mark in result.marks.items() if not mark.by_hand]
        if receipt and record.files_digest != folder_digest(folder):
            result.cause = "sent again since it was graded"
        elif record.cause and not unmarked:
            result.remarks.append(f"marked by hand: {record.cause}")
        elif record.cause:
            result.cause = record.cause
            if len(unmarked) < len(result.marks):
                result.remarks.append(f"still to mark by hand: {', '.join(unmarked)}")
        elif not record.tests_digest.startswith(assignment.tests_digest):
            result.remarks.append(STALE)
        result.seconds_late, result.penalty = self.lateness.assess(sent, folder, result.score or 0)
        return result

    def _teammates(self, name: str, student: str, team: str) -> list[StoredSubmission]:
        members = (
            [other for other, receipt in self.receipts[name].items() if receipt.team == team] if team else []
        )
        return [self.sent[name][other] for other in members if other != student and other in self.sent[name]]


def _fill(
    result: Result, own: StoredSubmission, teammates: list[StoredSubmission], order: dict[str, int]
) -> None:
    """Fill in the marks and comments. A member who has no manual one for an answer gets their team's."""

    def alike(cell: str) -> list[StoredSubmission]:
        return [
            other for other in teammates if other.by_hand.answers.get(cell) == own.by_hand.answers.get(cell)
        ]

    def in_order(cells: Iterable[str]) -> list[str]:
        return sorted(cells, key=lambda cell: (order.get(cell, len(order)), cell))

    remarked = defaultdict(list)
    for cell in in_order(own.grades):
        result.marks[cell], remark = _mark(cell, own.points[cell], own, alike(cell))
        if remark:
            remarked[remark.partition(" after it was marked")[0]].append((cell, remark))
    for what, found in remarked.items():
        if len(found) > MAX_REMARKS:
            result.remarks.append(f"{', '.join(cell for cell, _ in found)}: {what}")
        else:
            result.remarks += [f"{cell}: {remark}" for cell, remark in found]
    for cell in in_order({cell for member in (own, *teammates) for cell in member.comments}):
        shared = dict.fromkeys(other.comments.get(cell) for other in alike(cell))
        if text := own.comments.get(cell) or "\n\n".join(filter(None, shared)):
            result.comments[cell] = text


def _mark(
    cell: str, points: float, own: StoredSubmission, teammates: list[StoredSubmission]
) -> tuple[Mark, str]:
    """Return the mark that counts for one cell, and a remark if the marker should look at it."""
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
