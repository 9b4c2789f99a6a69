"""A released nbgrader_config.py names this path."""

from autograder.plugins.release import StripExtras, remove_strays

__all__ = ["StripExtras", "remove_strays"]
