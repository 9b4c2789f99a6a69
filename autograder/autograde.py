"""A released nbgrader_config.py names this path."""

from autograder.plugins.autograde import SaveMarks, SubmissionExporter

__all__ = ["SaveMarks", "SubmissionExporter"]
