"""A released nbgrader_config.py names this path."""

from autograder.plugins.results import FeedbackExporter

__all__ = ["FeedbackExporter"]
