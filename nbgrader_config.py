"""Settings for `course`, plain `nbgrader` and Formgrader, which all read this file."""

try:
    import autograder
except ImportError as error:  # nbgrader would skip this file, and then run students' code uncontained.
    raise SystemExit("Run this in the Python environment in which the course is installed.") from error

c = get_config()  # noqa: F821 (traitlets supplies it)
autograder.configure(c)

# Your own settings go below. docs/grading.md lists them. For example:
# c.RunTests.seconds = 20
