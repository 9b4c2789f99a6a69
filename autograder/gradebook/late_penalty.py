"""How late a submission is by today's due date and extension, and what nbgrader's plugin makes that cost."""

from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import update
from traitlets.config import Config

from autograder.gradebook.database import gradebook
from autograder.gradebook.read_marks import StoredSubmission
from autograder.intake.submitted import handed_in_at, read_stamp
from autograder.settings import log
from course_utils.errors import CourseError


class Lateness:
    """Works out late penalties. `save` gives the gradebook those that have changed, for Formgrader."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._times: list[dict[str, Any]] = []
        self._penalties: list[dict[str, Any]] = []

    def assess(self, sent: StoredSubmission, folder: Path, score: float) -> tuple[float, float]:
        """Return the seconds late and the penalty."""
        time = handed_in_at(folder) or (sent.timestamp if sent.timestamp and not read_stamp(folder) else None)
        seconds, penalty = max(0.0, (time - sent.due).total_seconds()) if time and sent.due else 0.0, None
        if seconds:
            asked = self._plugin.late_submission_penalty(sent.student, score, seconds)
            penalty = None if asked is None else min(max(asked, 0), score)
        if (sent.timestamp, sent.penalty) != (time, penalty):
            sent.timestamp, sent.penalty = time, penalty
            self._times.append({"id": sent.submission_id, "timestamp": time})
            self._penalties.append({"id": sent.notebook_id, "late_submission_penalty": penalty})
        return seconds, penalty or 0

    def save(self, course: CourseDirectory) -> None:
        if self._times:
            with gradebook(course) as book:
                book.db.execute(update(SubmittedAssignment), self._times)
                book.db.execute(update(SubmittedNotebook), self._penalties)
                book.db.commit()
            self._times, self._penalties = [], []

    @cached_property
    def _plugin(self) -> LateSubmissionPlugin:
        step = AssignLatePenalties(config=self.config, log=log)
        return step.plugin_class(parent=step, log=log)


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
