"""Find the statements that an answer may depend on, from the names in them alone.

The search prefers to include too many. If it still misses one, the answer fails and the whole notebook is
run, so a miss costs time but no mark.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from course_utils.execution.code import BUILTINS, Code
from course_utils.execution.statements import EVERY_NAME, Kind, Statement

BINDS_DYNAMICALLY = re.compile(r"\b(exec|globals|setattr)\(|run_line_magic\('run'")
MAX_DEPTH = 100


def find_dependencies(code: Code, name: str, statements: Sequence[Statement]) -> list[Statement]:
    """Select, in order, the statements that bind a name which the answer uses, or that mention its data."""
    answer_cell = code.answer_cell(name)
    statements = [s for s in statements if name in s.binds or not _only_shadows(code, s, answer_cell)]
    bound_by, mentioned_by = defaultdict(list), defaultdict(list)
    for statement in statements:
        for bound in statement.binds | statement.declared_global:
            bound_by[bound].append(statement)
        for mentioned in statement.mentions:
            mentioned_by[mentioned].append(statement)

    chosen: set[Statement] = set()
    needed: set[str] = set()
    # The uses of these names are not searched again. A line that only tries out an answer is no dependency.
    followed = set(code.outline.exercises)

    def include(statement: Statement, reaches_data: bool) -> None:
        chosen.add(statement)
        for mentioned in statement.mentions - needed:
            needed.add(mentioned)
            waiting.extend((binder, False) for binder in bound_by[mentioned])
        # Data may be changed by anything that mentions it, and so by any call of a function that does.
        if statement.kind is Kind.OTHER or statement.declared_global or reaches_data:
            for bound in statement.binds - followed:
                followed.add(bound)
                waiting.extend((other, True) for other in mentioned_by[bound])

    waiting = [(statement, False) for statement in bound_by[name]]
    while waiting:
        include(*waiting.pop())

    # A statement that can bind any name may supply a missing one or, below the answer, replace one.
    is_missing = any(not bound_by[n] for n in needed - BUILTINS - code.setup_names)
    is_missing |= all(s.is_stub for s in bound_by[name])
    dynamic = (s for s in statements if EVERY_NAME in s.binds or BINDS_DYNAMICALLY.search(s.source))
    chosen.update(s for s in dynamic if is_missing or s.cell > bound_by[name][0].cell)
    return [s for s in statements if s in chosen]


def _only_shadows(code: Code, statement: Statement, answer_cell: int | None) -> bool:
    """Tell whether a statement outside the answer cell only hides a builtin or imports over a setup name."""
    given = BUILTINS | code.setup_names if statement.kind is Kind.IMPORT else BUILTINS
    return statement.cell != answer_cell and bool(statement.binds) and statement.binds <= given


def drop_overridden(statements: Sequence[Statement], low_priority: Iterable[Statement]) -> list[Statement]:
    """Drop each `low_priority` statement, such as a stub, if ordinary statements bind all of its names."""
    low_priority = set(low_priority)
    bound = {name for s in statements if s not in low_priority for name in s.binds}
    return [s for s in statements if s not in low_priority or not s.binds or not s.binds <= bound]


def definitions_first(chosen: Sequence[Statement]) -> list[Statement]:
    """Move each definition above its first use, since the student may have run the cells in any order."""
    done: dict[Statement, None] = {}
    first = {name: s for s in reversed(chosen) for name in s.binds}

    def visit(statement: Statement, path: frozenset[Statement]) -> None:
        if statement not in done and statement not in path and len(path) < MAX_DEPTH:
            for name in sorted(statement.mentions & first.keys()):
                if first[name].cell > statement.cell:
                    visit(first[name], path | {statement})
            done[statement] = None

    for statement in chosen:
        visit(statement, frozenset())
    return list(done)
