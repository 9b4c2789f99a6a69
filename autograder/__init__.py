"""The instructor's side of the course, as nbgrader plugins."""
