"""Build programs: the lists of steps that run before an exercise is tested.

The judge tries three kinds, in this order: `fast_path`, `run_all` and `fallback`.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from course_utils.execution.code import Code
from course_utils.execution.dependencies import definitions_first, drop_overridden, find_dependencies
from course_utils.execution.sandbox.runner import Step
from course_utils.execution.statements import Kind, Statement


@dataclass(frozen=True)
class Program:
    """The steps that define one exercise's answer."""

    exercise: str
    steps: tuple[Step, ...]
    is_run_all: bool = False


def fast_path(code: Code) -> list[Program]:
    """Build programs that run only what an answer depends on. An ambiguous answer gets none.

    benchmarks/fast_path_speed.py measures the time that this saves.
    """
    if code.has_only_definitions:
        return [_program(name, code.statements) for name in code.outline.exercises]
    programs = []
    for name in code.outline.exercises:
        above = [s for s in code.statements if s.cell <= code.first_test_position(name)]
        needed = find_dependencies(code, name, drop_overridden(above, (s for s in above if s.is_stub)))
        if not _is_ambiguous(needed):
            programs.append(_program(name, needed))
    return programs


def run_all(code: Code, names: Collection[str]) -> list[Program]:
    """Build programs that run every cell, whole and in order, like Jupyter's Restart and Run All."""
    executed = [c for c in code.cells if c.kind == "code" and not c.was_text and c.source.strip()]
    own = {cell.number for cell in code.own_cells}
    steps = [Step(c.source, c.number, count=count) for count, c in enumerate(executed, 1) if c.number in own]
    return _shortest_first(
        Program(name, tuple(step for step in steps if step.cell <= end), is_run_all=True)
        for name in names
        for end in code.test_positions(name)
    )


def fallback(code: Code, names: Collection[str], discarded: Collection[Statement]) -> list[Program]:
    """Build programs that run one statement at a time, so that a failing line does not end its cell.

    The first programs run only an answer's dependencies, and the later ones run everything.
    `discarded` has the statements that Run All did not reach. Outside the answer cells, these never replace
    a definition that it did reach, and they run only if they bind a name or the answer depends on them.
    """
    answer_cells = {code.answer_cell(name) for name in code.outline.exercises}
    low_priority = {s for s in discarded if s.cell not in answer_cells}
    valid = [s for s in code.statements if s.kind is not Kind.BROKEN]
    kept = drop_overridden(drop_overridden(valid, (s for s in valid if s.is_stub)), low_priority)
    needed, everything = [], []
    for name in names:
        ends = {code.answer_cell(name) or code.last_cell, code.first_test_position(name), code.last_cell}
        for end in sorted(ends):
            above = [s for s in kept if s.cell <= end]
            needed.append(_program(name, definitions_first(find_dependencies(code, name, above))))
            everything.append(_program(name, [s for s in above if s.binds or s not in low_priority]))
    return needed + _shortest_first(everything)


def step_of(statement: Statement) -> Step:
    """Make the step that runs one statement."""
    return Step(statement.source, statement.cell, statement.line, is_import=statement.kind is Kind.IMPORT)


def _program(name: str, statements: Sequence[Statement]) -> Program:
    return Program(name, tuple(step_of(s) for s in statements if s.kind is not Kind.BROKEN))


def _is_ambiguous(statements: Sequence[Statement]) -> bool:
    """Tell whether a name has two different definitions. Only running the notebook shows which one holds."""
    definitions = {(name, s.source) for s in statements for name in s.binds}
    return len(definitions) > len({name for name, _ in definitions})


def _shortest_first(programs: Iterable[Program]) -> list[Program]:
    """Sort programs by length, so that each can continue in the worker of the one before it."""
    return sorted(programs, key=lambda program: len(program.steps))
