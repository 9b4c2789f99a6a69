"""Grading one submission. Nothing here knows a gradebook, a roster or one of nbgrader's converters."""

from autograder.grading.submission import Graded, grade_submission
from course_utils.execution.sandbox.session import Limits

__all__ = ["Graded", "Limits", "grade_submission"]
