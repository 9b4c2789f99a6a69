"""Thin adapters, so that plain `nbgrader` and Formgrader do what `course` does."""
