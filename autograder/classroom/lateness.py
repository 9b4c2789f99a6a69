"""How late a submission is by today's due date and extension, and what nbgrader's plugin makes that cost."""

from datetime import timedelta
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Config

from autograder.classroom.submitted import handed_in_at, read_stamp
from autograder.settings import log
from course_utils.errors import CourseError


def settle(
    book: Gradebook, sent: SubmittedNotebook, folder: Path, score: float, config: Config
) -> tuple[float, float]:
    """The seconds late and the penalty. The gradebook gets the penalty too, for Formgrader."""
    submission, penalty = sent.assignment, None
    time = handed_in_at(folder) or (None if read_stamp(folder) else submission.timestamp)
    due = submission.duedate if submission.assignment.duedate else None
    seconds = max(0.0, (time - due).total_seconds()) if time and due else 0.0
    if seconds:
        step = AssignLatePenalties(config=config, log=log)
        asked = step.plugin_class(parent=step, log=log).late_submission_penalty(
            submission.student_id, score, seconds
        )
        penalty = None if asked is None else min(max(asked, 0), score)
    if (submission.timestamp, sent.late_submission_penalty) != (time, penalty):
        submission.timestamp, sent.late_submission_penalty = time, penalty
        book.db.commit()
    return seconds, penalty or 0


def extend(book: Gradebook, assignment: str, student: str, days: float) -> str:
    """Returns the student's due date."""
    try:
        submission = book.find_submission(assignment, student)
    except MissingEntry as error:
        raise CourseError(
            f"{student} has no graded {assignment}. Give their id as in the CSV, or grade their work first."
        ) from error
    if not submission.assignment.duedate:
        raise CourseError(f"{assignment} has no due date. Set one in Formgrader, under Manage Assignments.")
    submission.extension = timedelta(days=days) or None
    book.db.commit()
    return f"{submission.duedate:%Y-%m-%d %H:%M} UTC"


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (5, 3600, 75600, 90060)]
    ['1 min', '1 h', '21 h', '1 d 1 h 1 min']
    """
    hours, minutes = divmod(int(-(-seconds // 60)), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count)
