"""The processes in which students' code runs, for `course check` and for the grader."""
