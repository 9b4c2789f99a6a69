"""`course init` and `course kit`."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils import console
from course_utils.console import plain_errors


@plain_errors
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")]) -> None:
    """Write a course folder, with lessons, masters and settings. Files that are there already stay."""
    from autograder.handout import write_course

    written, kept = write_course(folder)
    for path in kept:
        console.out.print(f"kept: {path}")
    console.out.print(f"Wrote {len(written)} files. Next, go to {folder} and run `course lab`.")


@plain_errors
def kit(out: Annotated[Path, typer.Option(metavar="ZIP", help="Such as kit.zip.")]) -> None:
    """Write the students' download: lessons, assignments and course_utils, with no master."""
    from autograder.handout import write_kit

    write_kit(Path.cwd(), out)
    console.out.print(f"Wrote {out}.")
