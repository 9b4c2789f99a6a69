"""`course grade`."""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from course_utils.console import plain_errors

MAX_DEFAULT_JOBS = 8


@plain_errors
def grade(
    assignment: Annotated[str, typer.Argument(help="Such as 04_softmax.")],
    path: Annotated[
        Path | None, typer.Argument(help="A folder or zip of submissions. Without it, nbgrader's submitted/.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The CSV. The class report goes beside it.")] = Path("marks.csv"),
    roster: Annotated[
        Path | None, typer.Option(help="A CSV of ids and names, to match and to find who is missing.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Students graded at once. By default, two a core.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Run unchanged submissions again too.")] = False,
) -> None:
    """Grade a class: write the marks, a feedback page for each student, and a class report."""
    from course_utils.sandbox.launch import head_start

    # A worker waits for much of its short life, while the kernel makes and removes its namespaces.
    jobs = jobs or min(2 * (os.cpu_count() or 1), MAX_DEFAULT_JOBS)
    with head_start():
        gc.disable()  # nbgrader's imports make many objects and no garbage, and searching them takes seconds
        from autograder.commands.grade_class import grade_class

        gc.freeze()
        gc.enable()
        grade_class(Path(assignment).name, path, out, roster, jobs, force)
