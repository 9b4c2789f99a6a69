"""Compute the late penalty of a submission, and grant extensions.

This module measures how late the work is. nbgrader's `LateSubmissionPlugin`, as set in nbgrader_config.py,
says how many points that costs. Both are computed again whenever marks are read, so a new due date counts at
once. `StudentResult.score` in reports/ subtracts the penalty.
"""

from datetime import timedelta
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import update
from traitlets.config import Config

from autograder.gradebook.database import open_gradebook
from autograder.gradebook.read_marks import StoredSubmission
from autograder.intake.exchange import read_timestamp
from autograder.intake.submitted import submission_time
from autograder.settings import log
from course_utils.errors import CourseError


class LatePenalties:
    """A calculator of late penalties, which remembers those that differ from the gradebook's."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._changed: list[StoredSubmission] = []

    def compute(self, submission: StoredSubmission, folder: Path, score: float) -> tuple[float, float]:
        """Return how many seconds late the work in `folder` is, and the penalty, from 0 to `score` points."""
        time = submission_time(folder)
        if not time and submission.timestamp and not read_timestamp(folder):
            time = submission.timestamp
        seconds_late = max(0.0, (time - submission.due).total_seconds()) if time and submission.due else 0.0
        penalty = None
        if seconds_late:
            points = self._plugin.late_submission_penalty(submission.student, score, seconds_late)
            penalty = None if points is None else min(max(points, 0), score)
        if (submission.timestamp, submission.penalty) != (time, penalty):
            submission.timestamp, submission.penalty = time, penalty
            self._changed.append(submission)
        return seconds_late, penalty or 0

    def save(self, course: CourseDirectory) -> None:
        """Write the changed times and penalties to the gradebook, so that Formgrader shows them too."""
        if self._changed:
            times = [{"id": s.submission_id, "timestamp": s.timestamp} for s in self._changed]
            penalties = [{"id": s.notebook_id, "late_submission_penalty": s.penalty} for s in self._changed]
            with open_gradebook(course) as gradebook:
                gradebook.db.execute(update(SubmittedAssignment), times)
                gradebook.db.execute(update(SubmittedNotebook), penalties)
                gradebook.db.commit()
            self._changed.clear()

    @cached_property
    def _plugin(self) -> LateSubmissionPlugin:
        preprocessor = AssignLatePenalties(config=self.config, log=log)
        return preprocessor.plugin_class(parent=preprocessor, log=log)


def grant_extension(gradebook: Gradebook, assignment: str, student: str, days: float) -> str:
    """Set a student's due date to `days` after the assignment's, and return that date."""
    try:
        submission = gradebook.find_submission(assignment, student)
    except MissingEntry as error:
        raise CourseError(
            f"{student} has no graded {assignment}. Give their id as in the CSV, or grade their work first."
        ) from error
    if not submission.assignment.duedate:
        raise CourseError(f"{assignment} has no due date. Set one in Formgrader, under Manage Assignments.")
    submission.extension = timedelta(days=days) or None
    gradebook.db.commit()
    return f"{submission.duedate:%Y-%m-%d %H:%M} UTC"
