"""Public checks for assignment 05."""

from course_utils.checks.decoding import filters, loops, sampling

__all__ = ["filters", "loops", "sampling"]
