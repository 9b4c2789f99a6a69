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
    """Lint source/ and write release/ from it. Whatever else is in release/ is removed."""
    from autograder.build import drift, release_files, write_release

    root = Path.cwd()
    files = release_files(root)
    differences = drift(root, files)
    if not check:
        write_release(root, files)
    for path, kind in differences.items():
        out.print(f"{kind if check else 'removed' if kind == 'stray' else 'wrote'}: {path.relative_to(root)}")
    if check and differences:
        out.print("release/ differs from what source/ gives. `course build` writes it again.")
        raise typer.Exit(1)
    out.print("release/ is up to date.")
