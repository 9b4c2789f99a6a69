"""The students' commands. Each imports what it needs when it runs, so that `course --help` is quick."""

import sys

import typer

from course_utils.commands.adapt import adapt
from course_utils.commands.check import check
from course_utils.commands.fetch import fetch
from course_utils.commands.lab import lab
from course_utils.commands.reproduce import reproduce
from course_utils.commands.update import update

__all__ = ["app"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def course() -> None:
    """Tokens to Text. Commands work on the course in the current folder."""
    # Where it can, jsonschema imports this to check IRIs, which no notebook has. The import takes a second.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(lab)
app.command()(fetch)
app.command()(check)
app.command()(update)
app.command()(adapt)
app.command()(reproduce)
