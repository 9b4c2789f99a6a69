"""The statements that one answer needs. The rest of the notebook is never run, so it can cost nothing."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.execute.statements import Statement

MAX_PROGRAMS = 8
SETUP_CELL = 0  # The student's cells count from 1. Every worker has run this one already.
BUILTINS = {*vars(builtins), "*"}  # A star import may replace any of them.


@dataclass(frozen=True)
class Program:
    answer: Statement
    statements: tuple[Statement, ...]

    @property
    def called(self) -> list[str]:
        return sorted({name for statement in self.statements for name in statement.called})


def programs(
    name: str, notebook: Sequence[Statement], home: int, superseded: Iterable[int] = ()
) -> list[Program]:
    """Each way to read the notebook's answer to an exercise, the likeliest first.

    A notebook may define the answer more than once: in its own cell, `home`, and in others, of which later
    ones come first. A helper may also be defined again further down, and either version may be the meant one.
    So may a builtin or a name from the setup cell, where the notebook has given that name to something else.
    """
    found = [s for s in notebook if name in s.binds and s.cell not in superseded]
    answers = [s for s in found if not s.is_stub] or found[-1:]
    answers.sort(
        key=lambda s: (s.is_definition or bool(s.error), s.cell == home, s.cell, s.line), reverse=True
    )
    index = _Index([s for s in notebook if s.cell != SETUP_CELL])
    given = BUILTINS.union(*(s.binds for s in notebook if s.cell == SETUP_CELL))
    unshadowed = _Index([s for s in notebook if s in answers or not s.binds & given])
    readings = (
        Program(answer, reader.needed(name, answer, until))
        for answer in answers[:MAX_PROGRAMS]
        for reader in (index, unshadowed)
        for until in (answer.cell, notebook[-1].cell)
    )
    return list(dict.fromkeys(readings))[:MAX_PROGRAMS]


class _Index:
    """For each name, the statements that may give it its value, in the notebook's order."""

    def __init__(self, notebook: Sequence[Statement]) -> None:
        self.order = {statement: number for number, statement in enumerate(notebook)}
        valid = [s for s in notebook if not s.error]
        imported = {name for s in valid if s.is_import for name in s.binds}
        own = {name for s in valid for name in s.binds} - imported
        functions = {name: s for s in valid if s.is_definition for name in s.binds}
        self.setters: dict[str, list[Statement]] = defaultdict(list)
        for s in valid:
            by_calls = {name for called in s.called & functions.keys() for name in functions[called].changes}
            changed = set() if s.is_definition else (s.touches & own) | (by_calls - imported - {"torch"})
            # `softmax.calls = 0` belongs to the answer. `timeit(softmax)` does not.
            changed -= {name for name in changed & functions.keys() if not s.source.startswith(f"{name}.")}
            for name in s.binds | changed:
                self.setters[name].append(s)

    def needed(self, exercise: str, answer: Statement, until: int) -> tuple[Statement, ...]:
        """`answer` and what it depends on, with names as they stand after cell `until`."""
        chosen, waiting = {answer}, [answer]
        while waiting:
            user = waiting.pop()
            for name in (*user.reads, "*") if user.reads else ():
                setters = self._setters(name, until)
                if name == exercise:  # An earlier version counts only if the answer wraps it.
                    wraps = not answer.is_definition
                    setters = [
                        s
                        for s in setters
                        if name not in s.binds or (wraps and self.order[s] < self.order[answer])
                    ]
                waiting += set(setters) - chosen
                chosen.update(setters)
        return tuple(self._definitions_first(sorted(chosen, key=self.order.__getitem__)))

    def _setters(self, name: str, until: int) -> list[Statement]:
        setters = self.setters.get(name, [])
        setters = [s for s in setters if not s.is_stub] or setters
        earlier = [s for s in setters if s.cell <= until]
        return earlier if any(name in s.binds for s in earlier) else setters

    def _definitions_first(self, chosen: list[Statement]) -> Iterable[Statement]:
        """Cells may have been run in any order: a base class or a default value can stand below its user."""
        done: dict[Statement, None] = {}
        first = {name: s for s in reversed(chosen) for name in s.binds}

        def place(statement: Statement, path: frozenset[Statement]) -> None:
            if statement not in done and statement not in path and len(path) < 100:
                for name in sorted(statement.reads & first.keys()):
                    if first[name].cell > statement.cell:
                        place(first[name], path | {statement})
                done[statement] = None

        for statement in chosen:
            place(statement, frozenset())
        return done
