"""The ways to run a notebook up to the moment when an exercise is tested."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from course_utils.execution.code import Code
from course_utils.execution.needs import definitions_first, related, without_replaced
from course_utils.execution.sandbox.runner import Step
from course_utils.execution.statements import Kind, Statement


@dataclass(frozen=True)
class Program:
    exercise: str
    steps: tuple[Step, ...]
    is_run_all: bool = False


def quick(code: Code) -> list[Program]:
    """The fast path: only what each answer needs, where the notebook leaves no choice of what that is."""
    if code.is_plain:
        return [_program(name, code.statements) for name in code.outline.exercises]
    programs = []
    for name in code.outline.exercises:
        above = [s for s in code.statements if s.cell <= code.place(name)]
        needed = related(code, name, without_replaced(above, (s for s in above if s.is_stub)))
        if not _has_rivals(needed):
            programs.append(_program(name, needed))
    return programs


def run_all(code: Code, names: Collection[str]) -> list[Program]:
    """What the notebook means: every cell, whole and in order, as Restart and Run All runs it."""
    as_sent = [
        cell for cell in code.cells if cell.kind == "code" and not cell.retyped and cell.source.strip()
    ]
    own = {cell.number for cell in code.own_cells}
    steps = [
        Step(cell.source, cell.number, count=count)
        for count, cell in enumerate(as_sent, 1)
        if cell.number in own
    ]
    return _shortest_first(
        Program(name, tuple(step for step in steps if step.cell <= place), is_run_all=True)
        for name in names
        for place in code.places(name)
    )


def rescues(code: Code, names: Collection[str], discarded: Collection[Statement]) -> list[Program]:
    """Statement by statement, so that a stray line takes nothing with it: those needed, and then all.

    Outside the answer cells, what is `discarded` replaces no definition that Run All reached, and is run only
    for a name that it binds or an answer that needs it.
    """
    homes = {code.home(name) for name in code.outline.exercises}
    weak = {s for s in discarded if s.cell not in homes}
    valid = [s for s in code.statements if s.kind is not Kind.BROKEN]
    live = without_replaced(without_replaced(valid, (s for s in valid if s.is_stub)), weak)
    needed, everything = [], []
    for name in names:
        for place in sorted({code.home(name) or code.end, code.place(name), code.end}):
            above = [s for s in live if s.cell <= place]
            needed.append(_program(name, definitions_first(related(code, name, above))))
            everything.append(_program(name, [s for s in above if s.binds or s not in weak]))
    return needed + _shortest_first(everything)


def step_of(statement: Statement) -> Step:
    return Step(statement.source, statement.cell, statement.line, is_import=statement.kind is Kind.IMPORT)


def _program(name: str, statements: Sequence[Statement]) -> Program:
    return Program(name, tuple(step_of(s) for s in statements if s.kind is not Kind.BROKEN))


def _has_rivals(statements: Sequence[Statement]) -> bool:
    """One name is bound in two ways, and only running the notebook can tell which of them holds."""
    versions = defaultdict(set)
    for statement in statements:
        for name in statement.binds:
            versions[name].add(statement.source)
    return any(len(sources) > 1 for sources in versions.values())


def _shortest_first(programs: Iterable[Program]) -> list[Program]:
    """Each then goes on from the one before it, in the same worker."""
    return sorted(programs, key=lambda program: len(program.steps))
