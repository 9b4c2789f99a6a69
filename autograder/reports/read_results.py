"""Build each student's current result from the gradebook, the autograded notebook and the intake record."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.assignment import Assignment
from autograder.cells import grade_id
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.late_penalty import LatePenalties
from autograder.gradebook.read_marks import StoredSubmission, read_names_and_emails, read_submissions
from autograder.grading.record import Record
from autograder.intake.submitted import autograded_path, folder_digest, read_intake_records, submission_folder
from autograder.reports.result import NOT_HANDED_IN, TESTS_CHANGED, Mark, StudentResult, format_number

MAX_SIMILAR_NOTES = 3  # If a student has more notes of one kind, they are merged into one.


class ResultReader:
    """A reader that queries the gradebook once, and then builds any student's result for `assignments`."""

    def __init__(self, course: CourseDirectory, assignments: Sequence[Assignment], config: Config) -> None:
        # `course.config` would not do: nbgrader's own commands set it before they read the configuration.
        self.course, self.late_penalties = course, LatePenalties(config)
        self.assignments = {assignment.name: assignment for assignment in assignments}
        self.intake = {name: read_intake_records(course, name) for name in self.assignments}
        with open_gradebook(course) as gradebook:
            self.names = {id_: name for id_, (name, _) in read_names_and_emails(gradebook).items()}
            self.submissions = read_submissions(gradebook, list(self.assignments))

    def read(self, name: str, students: Iterable[str]) -> list[StudentResult]:
        """Return these students' results for one assignment, and store any late penalty that has changed."""
        assignment = self.assignments[name]
        cell_order = {grade_id(cell): place for place, cell in enumerate(assignment.template.cells)}
        results = [self._read_one(assignment, student, cell_order) for student in students]
        self.late_penalties.save(self.course)
        return results

    def _read_one(self, assignment: Assignment, student: str, cell_order: dict[str, int]) -> StudentResult:
        name, folder = assignment.name, submission_folder(self.course, student, assignment.name)
        intake, submission = self.intake[name].get(student), self.submissions[name].get(student)
        record = Record.read(autograded_path(self.course, student, name))
        result = StudentResult(student, assignment, self.names.get(student, ""))
        result.intake = intake or result.intake
        result.instructor_notes += result.intake.notes
        if submission is None or record is None or not record.saved:
            result.why_no_score = "not graded yet" if submission or intake else NOT_HANDED_IN
            return result

        result.record = record
        result.instructor_notes += record.flags
        _add_marks(result, submission, self._teammates(name, student, result.intake.team), cell_order)
        # Work that could not be graded gets a score once every cell has a manual mark.
        remaining = [cell for cell, mark in result.marks.items() if not mark.is_manual]
        if intake and record.files_digest != folder_digest(folder):
            result.why_no_score = "sent again since it was graded"
        elif record.cause and not remaining:
            result.instructor_notes.append(f"marked by hand: {record.cause}")
        elif record.cause:
            result.why_no_score = record.cause
            if len(remaining) < len(result.marks):
                result.instructor_notes.append(f"still to mark by hand: {', '.join(remaining)}")
        elif not record.tests_digest.startswith(assignment.tests_digest):
            result.instructor_notes.append(TESTS_CHANGED)
        score = result.score or 0
        result.seconds_late, result.late_penalty = self.late_penalties.compute(submission, folder, score)
        return result

    def _teammates(self, name: str, student: str, team: str) -> list[StoredSubmission]:
        """Return the other team members' submissions to the assignment `name`."""
        submissions = self.submissions[name]
        members = [id_ for id_, record in self.intake[name].items() if record.team == team] if team else []
        return [submissions[id_] for id_ in members if id_ != student and id_ in submissions]


def _add_marks(
    result: StudentResult, own: StoredSubmission, teammates: list[StoredSubmission], order: dict[str, int]
) -> None:
    """Fill in the marks and comments. Where a student has no manual one, a teammate's counts."""

    def with_same_answer(cell: str) -> list[StoredSubmission]:
        return [one for one in teammates if one.history.answers.get(cell) == own.history.answers.get(cell)]

    def in_notebook_order(cells: Iterable[str]) -> list[str]:
        return sorted(cells, key=lambda cell: (order.get(cell, len(order)), cell))

    notes_by_kind = defaultdict[str, dict[str, str]](dict)
    for cell in in_notebook_order(own.grades):
        result.marks[cell], note = _choose_mark(cell, own, with_same_answer(cell))
        if note:
            notes_by_kind[note.partition(" after it was marked")[0]][cell] = note
    for kind, notes in notes_by_kind.items():
        if len(notes) > MAX_SIMILAR_NOTES:
            result.instructor_notes.append(f"{', '.join(notes)}: {kind}")
        else:
            result.instructor_notes += [f"{cell}: {note}" for cell, note in notes.items()]
    for cell in in_notebook_order({cell for member in (own, *teammates) for cell in member.comments}):
        shared = dict.fromkeys(teammate.comments.get(cell) for teammate in with_same_answer(cell))
        if text := own.comments.get(cell) or "\n\n".join(filter(None, shared)):
            result.comments[cell] = text


def _choose_mark(cell: str, own: StoredSubmission, teammates: list[StoredSubmission]) -> tuple[Mark, str]:
    """Return a cell's own manual mark, or else its team's, or else the automatic one; and a note or ""."""
    grade, points = own.grades[cell], own.points[cell]
    if grade.manual_score is not None and grade.manual_score > points:
        given, maximum = format_number(grade.manual_score), format_number(points)
        return Mark(grade.auto_score, points), f"the manual mark {given} is above its {maximum} points"
    if grade.manual_score is not None:
        note = "kept the manual mark from before it was graded again" if grade.needs_manual_grade else ""
        return Mark(grade.score, points, is_manual=True), note
    shared = {one.student: mark for one in teammates if (mark := _choose_mark(cell, one, [])[0]).is_manual}
    if len(set(shared.values())) == 1:
        return next(iter(shared.values())), ""
    if shared:
        note = f"{' and '.join(shared)} have different marks, so give this member their own"
        return Mark(None, points), note
    score, note = None if grade.auto_score is None else grade.score, ""
    set_aside = [old for old in own.history.set_aside_for(cell) if old.points is not None]
    if set_aside and grade.needs_manual_grade:
        now = "it awaits a new mark" if score is None else f"it now has {format_number(score)}"
        note = f"{set_aside[-1].describe()}; {now}"
    return Mark(score, points), note
