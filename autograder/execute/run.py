"""A released nbgrader_config.py names this path."""

from autograder.settings import RunTests

__all__ = ["RunTests"]
