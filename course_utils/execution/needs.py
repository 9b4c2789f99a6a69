"""The statements that may bear on an answer, going by names alone.

This errs towards too many. Where it still misses one, the answer fails and the whole notebook is run, so a
miss costs time and no mark.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from course_utils.execution.code import BUILTINS, Code
from course_utils.execution.statements import EVERY_NAME, Kind, Statement

BINDS_UNSEEN = re.compile(r"\b(exec|globals|setattr)\(|run_line_magic\('run'")
MAX_DEPTH = 100


def related(code: Code, name: str, among: Sequence[Statement]) -> list[Statement]:
    """Whatever binds a name that the answer needs, and whatever mentions data that it needs, in order."""
    home = code.home(name)
    among = [s for s in among if name in s.binds or not _shadows(code, s, home)]
    binders, mentioners = defaultdict(list), defaultdict(list)
    for statement in among:
        for bound in statement.binds | statement.declares:
            binders[bound].append(statement)
        for mentioned in statement.mentions:
            mentioners[mentioned].append(statement)

    chosen: set[Statement] = set()
    needed: set[str] = set()
    changeable = set(code.outline.exercises)  # Trying an answer out is no part of it.

    def take(statement: Statement, reaches_data: bool) -> None:
        chosen.add(statement)
        for mentioned in statement.mentions - needed:
            needed.add(mentioned)
            waiting.extend((binder, False) for binder in binders[mentioned])
        # Data may be changed by anything that mentions it, and so by any call of a function that does.
        if statement.kind is Kind.OTHER or statement.declares or reaches_data:
            for bound in statement.binds - changeable:
                changeable.add(bound)
                waiting.extend((other, True) for other in mentioners[bound])

    waiting = [(statement, False) for statement in binders[name]]
    while waiting:
        take(*waiting.pop())

    # What can bind any name may supply one that is missing or, further down, replace one that is there.
    is_missing = any(not binders[n] for n in needed - BUILTINS - code.setup_names)
    is_missing |= all(s.is_stub for s in binders[name])
    chosen.update(s for s in among if _binds_unseen(s) and (is_missing or s.cell > binders[name][0].cell))
    return [s for s in among if s in chosen]


def _binds_unseen(statement: Statement) -> bool:
    return EVERY_NAME in statement.binds or bool(BINDS_UNSEEN.search(statement.source))


def _shadows(code: Code, statement: Statement, home: int | None) -> bool:
    """Outside the answer cell, it only takes the name of a builtin, or imports over a name from the setup."""
    given = BUILTINS | code.setup_names if statement.kind is Kind.IMPORT else BUILTINS
    return statement.cell != home and bool(statement.binds) and statement.binds <= given


def without_replaced(among: Sequence[Statement], weak: Iterable[Statement]) -> list[Statement]:
    """A `weak` statement, such as a stub, stays only if no other kind binds its names."""
    weak = set(weak)
    bound = {name for s in among if s not in weak for name in s.binds}
    return [s for s in among if s not in weak or not s.binds or not s.binds <= bound]


def definitions_first(chosen: Sequence[Statement]) -> list[Statement]:
    """Cells may have been run in any order: a base class or a default value can stand below its user."""
    done: dict[Statement, None] = {}
    first = {name: s for s in reversed(chosen) for name in s.binds}

    def place(statement: Statement, path: frozenset[Statement]) -> None:
        if statement not in done and statement not in path and len(path) < MAX_DEPTH:
            for name in sorted(statement.mentions & first.keys()):
                if first[name].cell > statement.cell:
                    place(first[name], path | {statement})
            done[statement] = None

    for statement in chosen:
        place(statement, frozenset())
    return list(done)
