"""`course audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import track
from rich.table import Table

from course_utils.console import err, out, plain_errors

if TYPE_CHECKING:
    from autograder.audit import Bench

Findings = tuple[list[str], list[str]]  # an exercise's row in the table, and its problems


@plain_errors
def audit(
    assignment: Annotated[str | None, typer.Argument(help="Default: all of them.")] = None,
    mutate: Annotated[bool, typer.Option("--mutate", help="Try small changes to each reference.")] = False,
) -> None:
    """Run every known wrong solution and valid variant against the public check and the hidden tests."""
    from autograder.audit import benches
    from autograder.cells import masters

    if mutate:
        table = Table("exercise", "mutants", "killed", "equivalent", "survived")
        success = "Every mutant is killed, or on record as equivalent."
    else:
        table = Table("exercise", "check catches", "tests catch", "valid pass")
        success = "Every wrong answer is caught, and every valid one passes."
    problems = []
    todo = [bench for master in masters(Path.cwd(), assignment) for bench in benches(master)]
    for bench in track(todo, "Auditing", console=err, transient=True):
        row, found = _mutants(bench) if mutate else _answers(bench)
        table.add_row(bench.exercise.name, *row)
        problems += [f"{bench.exercise.name}: {problem}" for problem in found]
    out.print(table)
    out.print("\n".join(problems) or success)
    if problems:
        raise typer.Exit(1)


def _answers(bench: "Bench") -> Findings:
    from autograder.answers import Kind
    from autograder.audit import verdicts

    judged = verdicts(bench)
    wrong = [v for v in judged if v.answer.kind is not Kind.VALID]
    columns = [
        [not v.public for v in wrong if v.answer.kind is not Kind.LOOKUP],
        [not v.hidden for v in wrong],
        [not (v.public or v.hidden) for v in judged if v.answer.kind is Kind.VALID],
    ]
    problems = [f"{v.answer.name} {what}" for v in judged for what in v.public + v.hidden]
    return [f"{sum(column)} of {len(column)}" for column in columns], problems


def _mutants(bench: "Bench") -> Findings:
    from autograder.mutate import equivalents, mutants, survivors

    source = bench.exercise.answer.source
    reference = bench.define(source)
    if bench.public_failure(reference) or any(bench.hidden_failures(reference)):
        return ["-"] * 4, ["the reference itself fails, so its mutants prove nothing. Run `course audit`."]
    candidates, recorded = mutants(source), equivalents(bench.exercise.name)
    alive = survivors(bench, candidates)
    # An equivalent mutant is a valid answer, so both sides must let it through.
    excused = {change for change, blind in alive.items() if recorded.get(change) and len(blind) == 2}
    problems = [
        f"gets past {' and '.join(alive[change])}: {change}" for change in alive if change not in excused
    ]
    problems += [
        f"is on record as equivalent, but is killed or gone: {c}" for c in recorded if c not in alive
    ]
    counts = [len(candidates), len(candidates) - len(alive), len(excused), len(alive) - len(excused)]
    return list(map(str, counts)), problems
