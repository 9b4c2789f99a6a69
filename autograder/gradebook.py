"""A released nbgrader_config.py names this path."""

from autograder.plugins.release import UpdateCells

__all__ = ["UpdateCells"]
