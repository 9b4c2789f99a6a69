"""A released nbgrader_config.py names this path."""

from autograder.plugins.release import AddOpening, AddPoints

__all__ = ["AddOpening", "AddPoints"]
