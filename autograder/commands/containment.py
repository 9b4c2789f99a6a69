"""Tell the instructor whether students' code is contained, and ask for consent if it is not."""

import sys

import typer
from nbgrader.coursedir import CourseDirectory

from autograder.gradebook.batch import NOT_CONTAINED
from autograder.settings import RunTests
from course_utils.commands.console import err, out
from course_utils.errors import CourseError
from course_utils.execution.sandbox.launch import RISK


def confirm_containment(course: CourseDirectory, settings: RunTests, may_ask: bool) -> None:
    """Raise a `CourseError` unless students' code may run. A yes at the terminal is stored in `settings`."""
    launcher = settings.launcher(course)
    if launcher.is_contained:
        protection = "no network, no solutions, none of your files"
        out.print(f"Students' code is contained ({launcher.method}): {protection}.")
        return
    if settings.require_containment and may_ask and sys.stdin and sys.stdin.isatty():
        err.print(f"Students' code cannot be contained here: {RISK}.", style="yellow")
        err.print(launcher.why_uncontained())
        if not typer.confirm("Run their code all the same?", err=True):
            raise CourseError("Nobody was graded.")
        settings.require_containment = False
    settings.launcher(course).refuse_if_uncontained()
    err.print(f"warning: {NOT_CONTAINED}", style="yellow")
