"""A released nbgrader_config.py names this path."""

from autograder.plugins.results import MarksExport

__all__ = ["MarksExport"]
