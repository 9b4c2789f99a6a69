"""A released import path."""

from autograder.classroom.roster import read_roster

__all__ = ["read_roster"]
