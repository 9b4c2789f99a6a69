"""The students' commands. Each imports what it needs when it runs, so that `course --help` is quick."""

import os
import sysconfig
from pathlib import Path
from typing import Annotated

import typer

from course_utils.adapt_command import adapt
from course_utils.console import out, plain_errors
from course_utils.errors import CourseError
from course_utils.reproduce_command import reproduce

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def course() -> None:
    """Tokens to Text. Commands work on the course in the current folder."""


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@plain_errors
def lab(context: typer.Context) -> None:
    """Open JupyterLab on the welcome lesson. Other options, such as --port, go to JupyterLab."""
    from jupyterlab.labapp import LabApp

    first = min(Path("notebooks").glob("*.ipynb"), default=None)
    if first is None:
        raise CourseError(f"{Path.cwd()} has no lessons in notebooks/. Run this in the course folder.")
    # So that `course` works in JupyterLab's terminals, even if the environment was never activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    # In a container, root is often the only user.
    options = ["--allow-root", f"--LabApp.default_url=/lab/tree/{first.as_posix()}"]
    LabApp.launch_instance([*options, *context.args])


@app.command()
@plain_errors
def fetch(
    data: Annotated[
        bool, typer.Option(help="The public data sets and the experiments' models too; no lesson needs them.")
    ] = True,
) -> None:
    """Download every model and data set, so that the course runs offline."""
    from course_utils.data.download import fetch as fetch_set
    from course_utils.data.download import registry
    from course_utils.models import MODELS, XLMR, download

    for model in MODELS:
        out.print(f"model {model}")
        download(model)
    out.print("The lessons and assignments now run offline.")
    for model in (XLMR,) if data else ():
        out.print(f"model {model}")
        download(model)
    for name in registry() if data else ():
        out.print(f"data set {name}")
        fetch_set(name)


@app.command()
@plain_errors
def check(
    notebook: Annotated[Path, typer.Argument(help="Your copy of an assignment, saved.")],
    timeout: Annotated[int, typer.Option(min=1, help="Seconds that one cell may take.")] = 60,
) -> None:
    """Run a notebook against the public checks. Exits with 1 if one fails."""
    from course_utils.self_check import check_notebook

    report = check_notebook(notebook, timeout)
    for error in report.cell_errors:
        out.print(error, style="yellow")
    for name, diagnosis in report.diagnoses.items():
        out.print(diagnosis or f"{name}: passes", style=None if diagnosis else "green")
    passed = sum(diagnosis is None for diagnosis in report.diagnoses.values())
    out.print(f"{passed} of {len(report.diagnoses)} exercises pass.")
    if passed < len(report.diagnoses):
        raise typer.Exit(1)


app.command()(adapt)
app.command()(reproduce)
