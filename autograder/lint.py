"""A released nbgrader_config.py names this path."""

from autograder.plugins.release import LintMaster

__all__ = ["LintMaster"]
