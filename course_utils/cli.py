"""The students' commands. Each imports what it needs when it runs, so that `course --help` is quick."""

import io
import sys
from typing import Annotated

import typer

from course_utils.commands.adapt import adapt
from course_utils.commands.check import check
from course_utils.commands.console import plain_errors
from course_utils.commands.fetch import fetch
from course_utils.commands.lab import lab
from course_utils.commands.reproduce import reproduce
from course_utils.commands.update import update

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        from course_utils.colab import DISTRIBUTION

        print(version(DISTRIBUTION))
        raise typer.Exit


@app.callback(help="Tokens to Text. Commands work on the course in the current folder.")
def course(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Prepare for any command."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a pipe's code page lacks most letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Stop jsonschema from importing this, which takes a second. It only checks IRIs, and no notebook has one.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(plain_errors(lab))
for command in (fetch, check, update, adapt, reproduce):
    app.command()(plain_errors(command))
