"""`course build`."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.console import out, plain_errors


@plain_errors
def build(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if release/ is out of date.")
    ] = False,
) -> None:
    """Lint source/, write release/ from it, and give the lessons their set-up cell.

    Whatever else is in release/ is removed.
    """
    from autograder.authoring.build import built_files, drift, left_out, write_files
    from autograder.cells import masters

    root = Path.cwd()
    files = built_files(root)
    differences = drift(root, files)
    if not check:
        write_files(root, files)
    for path, kind in differences.items():
        done = "removed" if kind == "stray" else "wrote"
        out.print(f"{kind if check else done}: {path.relative_to(root)}")
    for master in masters(root):
        for line in left_out(master):
            out.print(line, style="yellow")
    if check and differences:
        out.print("These differ from what source/ and course.toml give. `course build` writes them again.")
        raise typer.Exit(1)
    out.print("release/ is up to date.")
