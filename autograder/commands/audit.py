"""`course audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import track
from rich.table import Table

from course_utils.commands.console import err, out, plain_errors

if TYPE_CHECKING:
    from autograder.authoring.audit import Bench

Findings = tuple[list[str], list[str]]  # an exercise's row in the table, and its problems


@plain_errors
def audit(
    assignment: Annotated[str | None, typer.Argument(help="Default: all of them.")] = None,
    mutate: Annotated[bool, typer.Option("--mutate", help="Try small changes to each reference.")] = False,
    record: Annotated[
        bool,
        typer.Option(
            "--record", help="First record the known mistakes' results, after a change to them or to a check."
        ),
    ] = False,
) -> None:
    """Run every known wrong solution and valid variant against the public check and the hidden tests."""
    from autograder.authoring.audit import benches
    from autograder.authoring.signatures import record_signatures
    from autograder.cells import masters

    if mutate:
        table = Table("exercise", "mutants", "killed", "equivalent", "survived")
        success = "Every mutant is killed, or on record as equivalent."
    else:
        table = Table(
            "exercise", "check catches", "tests catch", "valid pass", "named", "no cause", "false cause"
        )
        success = "Every wrong answer is caught, none gets a false cause, and every valid one passes."
    root, problems = Path.cwd(), []
    for master in track(masters(root, assignment), "Auditing", console=err, transient=True):
        if failures := _in_grading(root, master.stem):
            problems += failures
            continue
        with benches(master) as todo:
            for bench in todo:
                if record:
                    record_signatures(bench.exercise.name)
                row, found = _mutants(bench, root) if mutate else _answers(bench)
                table.add_row(bench.exercise.name, *row)
                problems += [f"{bench.exercise.name}: {problem}" for problem in found]
    out.print(table)
    out.print("\n".join(problems) or success)
    if problems:
        raise typer.Exit(1)


def _in_grading(root: Path, name: str) -> list[str]:
    """The master, graded as a student is: with the sandbox's limits, files and modules."""
    from autograder.authoring.load import load_assignment
    from autograder.grading.submission import master_failures
    from autograder.settings import RunTests, open_course

    course = open_course(root)
    assignment, settings = load_assignment(course, name, course.config), RunTests(config=course.config)
    failures = master_failures(assignment, settings.limits, settings.launcher_for_masters(course))
    return [f"{test}: in grading, the master's own answer fails it: {why}" for test, why in failures.items()]


def _answers(bench: "Bench") -> Findings:
    from autograder.answers import Kind
    from autograder.authoring.audit import Naming, verdicts
    from autograder.authoring.signatures import is_stale

    judged = verdicts(bench)
    wrong = [v for v in judged if v.answer.kind is not Kind.VALID]
    columns = [
        [not v.public for v in wrong if v.answer.kind is not Kind.LOOKUP],
        [not v.hidden for v in wrong],
        [not (v.public or v.hidden) for v in judged if v.answer.kind is Kind.VALID],
    ]
    problems = [f"{v.answer.name} {what}" for v in judged for what in v.public + v.hidden]
    named = [v for v in wrong if v.answer.kind is Kind.WRONG]
    problems += [
        f"{v.answer.name} gets a false cause: {v.told}, and not {' or '.join(v.answer.causes)}"
        for v in named
        if v.naming is Naming.FALSE
    ]
    if is_stale(bench.exercise.name):
        problems.append("its known mistakes or its checks have changed. Run `course audit --record`.")
    counts = [str(sum(v.naming is naming for v in named)) for naming in Naming]
    return [*(f"{sum(column)} of {len(column)}" for column in columns), *counts], problems


def _mutants(bench: "Bench", root: Path) -> Findings:
    from autograder.authoring.mutate import equivalents, mutants, survivors

    source = bench.exercise.answer.source
    reference = bench.define(source)
    if bench.public_failure(reference) or any(bench.hidden_failures(reference)):
        return ["-"] * 4, ["the reference itself fails, so its mutants prove nothing. Run `course audit`."]
    candidates, recorded = mutants(source), equivalents(bench.exercise.name, root)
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
