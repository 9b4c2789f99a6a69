"""`course init`: write a course folder for an instructor."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.commands import console


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")]) -> None:
    """Write a course folder, with lessons, masters and settings. Files that are there already stay."""
    from autograder.authoring.course_folder import write_course
    from course_utils.work.startup import prepare_copies

    written, kept = write_course(folder)
    for path in kept:
        console.out.print(f"kept: {path}")
    for line in prepare_copies(folder.absolute(), may_move=False):
        console.out.print(console.printable(line))
    console.out.print(f"Wrote {len(written)} files. Next, go to {folder} and run `course lab`.")
