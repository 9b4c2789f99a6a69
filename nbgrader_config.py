"""Read by `course` and by plain `nbgrader`, so that both release and mark in the same way."""

from nbgrader.converters import GenerateAssignment

c = get_config()  # noqa: F821 (traitlets supplies it)

c.GenerateAssignment.preprocessors = [
    "autograder.lint.LintMaster",
    *GenerateAssignment.preprocessors.default(),
    "autograder.build.StripExtras",
]
c.GenerateAssignment.post_convert_hook = "autograder.build.remove_strays"
# release/ is committed. Without this, a fresh clone would skip it and leave the gradebook empty.
c.GenerateAssignment.force = True

# The public checks carry no points, and "Validate" must still report them.
c.Validator.validate_all = True
