"""The instructor's commands, added to the students'."""

from course_utils.cli import app

__all__ = ["app"]
