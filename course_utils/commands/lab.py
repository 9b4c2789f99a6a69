"""The `course lab` command: prepare a student's notebooks, and start JupyterLab."""

import os
import sysconfig
from pathlib import Path

import typer

from course_utils.commands.console import out, printable
from course_utils.errors import CourseError


def lab(context: typer.Context) -> None:
    """Make your own copies of the assignments in work/, and open JupyterLab on the welcome lesson.

    Other options, such as --port, go to JupyterLab.
    """
    from jupyterlab.labapp import LabApp

    from course_utils.work.startup import prepare_and_report

    first = min(Path("notebooks").glob("*.ipynb"), default=None)
    if first is None:
        raise CourseError(f"{Path.cwd()} has no lessons in notebooks/. Run this in the course folder.")
    for line in prepare_and_report(Path.cwd(), may_move=True):
        out.print(printable(line), style="yellow")
    # This lets `course` work in JupyterLab's terminals, even if the environment was never activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    # In a container, root is often the only user.
    options = ["--allow-root", f"--LabApp.default_url=/lab/tree/{first.as_posix()}"]
    LabApp.launch_instance([*options, *context.args])
