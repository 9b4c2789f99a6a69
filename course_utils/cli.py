"""The students' commands. Each imports what it needs when it runs, so that `course --help` is quick."""

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def course() -> None:
    """Tokens to Text. Commands work on the course in the current folder."""
