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
    from autograder.build import built_files, drift, write_files

    root = Path.cwd()
    files = built_files(root)
    differences = drift(root, files)
    if not check:
        write_files(root, files)
    for path, kind in differences.items():
        out.print(f"{kind if check else 'removed' if kind == 'stray' else 'wrote'}: {path.relative_to(root)}")
    if check and differences:
        out.print("These differ from what source/ and course.toml give. `course build` writes them again.")
        raise typer.Exit(1)
    out.print("release/ is up to date.")
