"""`course audit`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from course_utils.console import out, plain_errors


@plain_errors
def audit(assignment: Annotated[str | None, typer.Argument(help="Default: all of them.")] = None) -> None:
    """Run every known wrong solution and valid variant against the public check and the hidden tests."""
    from autograder.answers import Kind
    from autograder.audit import audit as audit_exercise
    from autograder.audit import benches
    from autograder.cells import masters

    table = Table("exercise", "caught by the check", "caught by hidden tests", "valid ones passed")
    problems = []
    for master in masters(Path.cwd(), assignment):
        for bench in benches(master):
            verdicts = audit_exercise(bench)
            valid = [v for v in verdicts if v.answer.kind is Kind.VALID]
            wrong = [v for v in verdicts if v.answer.kind is not Kind.VALID]
            table.add_row(
                bench.exercise.name,
                _share([not v.public for v in wrong if v.answer.kind is not Kind.LOOKUP]),
                _share([not v.hidden for v in wrong]),
                _share([not (v.public or v.hidden) for v in valid]),
            )
            problems += [
                f"{bench.exercise.name}: {v.answer.name} {what}"
                for v in verdicts
                for what in v.public + v.hidden
            ]
    out.print(table)
    out.print("\n".join(problems) or "Every wrong answer is caught, and every valid one passes.")
    if problems:
        raise typer.Exit(1)


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"
