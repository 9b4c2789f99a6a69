"""Whether students' code may run on this machine as it is."""

import sys

import typer

from autograder.classroom.batch import NOT_CONTAINED
from course_utils.console import err, out
from course_utils.errors import CourseError
from course_utils.execution.sandbox.launch import CONTAINED, Launcher
from course_utils.execution.sandbox.remedy import remedy


def consent(launcher: Launcher, is_required: bool) -> None:
    """Raises unless the code is contained, or the instructor accepts that it is not."""
    if launcher.method in CONTAINED:
        out.print(
            f"Students' code is contained ({launcher.method}): no network, no solutions, none of your files."
        )
        return
    why = "; ".join(launcher.refusals) or "as configured"
    advice = (
        remedy() if launcher.refusals else "To contain it, take c.RunTests.methods out of nbgrader_config.py."
    )
    if is_required:
        raise CourseError(f"Nobody was graded. {NOT_CONTAINED} ({why}).\n{advice}")
    err.print(f"warning: {NOT_CONTAINED} ({why}).\n{advice}", style="yellow")
    if sys.stdin and sys.stdin.isatty() and not typer.confirm("Run their code all the same?", err=True):
        raise CourseError("Nobody was graded.")
