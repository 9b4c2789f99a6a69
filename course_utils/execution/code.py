"""The code in a student's notebook: which cells run, and where each exercise's answer and tests stand."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from course_utils.execution.cells import Cell, lines
from course_utils.execution.outline import INSTALL, Outline
from course_utils.execution.statements import EVERY_NAME, Kind, Statement, statements

BUILTINS = frozenset(vars(builtins))
ONLY_A_CHECK = re.compile(r"\s*check\((\w+)\)\s*")
MAX_TEXT_CHARACTERS = 100_000


def code_of(cell: Cell) -> tuple[Statement, ...]:
    return statements(cell.source, cell.number) if cell.kind == "code" else ()


def holds_answer(cell: Cell, name: str) -> bool:
    return any(name in s.binds and not s.is_stub for s in code_of(cell))


def defined_names(cells: Sequence[Cell], stubs: bool = False) -> set[str]:
    """Of functions and classes, and whatever an answer cell gives its exercise's name to."""
    return {
        name
        for cell in cells
        for s in code_of(cell)
        if (stubs or not s.is_stub) and (s.is_definition or cell.grade_id in s.binds)
        for name in s.binds
    }


def with_answers_as_code(cells: Sequence[Cell], outline: Outline) -> list[Cell]:
    """One stray key turns an answer cell into text. No other text is ever taken for code."""
    restored = list(cells)
    for name in outline.exercises:
        own = [i for i, cell in enumerate(cells) if outline.label(cell) == name]
        if not own and not any(name in s.binds for cell in cells for s in code_of(cell)):
            # It has lost its metadata too, and is known by its place: just above its check.
            own = [i - 1 for i, cell in enumerate(cells) if i and _checked_in(cell) == name][:1]
        if own and all(cells[i].kind != "code" for i in own):
            text = cells[own[-1]]
            as_code = replace(text, kind="code", retyped=True)
            if len(text.source) < MAX_TEXT_CHARACTERS and not re.search(r"^(```|~~~)", text.source, re.M):
                restored[own[-1]] = as_code if any(name in s.binds for s in code_of(as_code)) else text
    return restored


def _checked_in(cell: Cell) -> str:
    match = ONLY_A_CHECK.fullmatch(cell.source)
    return match[1] if match else ""


@dataclass(frozen=True)
class Code:
    cells: Sequence[Cell]  # All of them, after `with_answers_as_code`.
    outline: Outline

    @cached_property
    def own_cells(self) -> list[Cell]:
        """Code, but for the checks, the tests and the closing cells that are as they were released."""
        code = (cell for cell in self.cells if cell.kind == "code")
        return [cell for cell in code if lines(cell.source) not in self.outline.locked]

    @cached_property
    def statements(self) -> list[Statement]:
        """Without those of the setup cell, which every worker has run already."""
        given = {s.source for s in statements(self.outline.setup)}
        return [s for cell in self.own_cells for s in code_of(cell) if s.source not in given]

    @cached_property
    def setup_names(self) -> frozenset[str]:
        return frozenset(name for s in statements(self.outline.setup) for name in s.binds)

    @cached_property
    def is_plain(self) -> bool:
        """It gives new names to functions, constants and modules, once each, and does nothing else.

        Such a notebook means the same however it is read.
        """
        opening = {cell.number for cell in self.cells if cell.id == INSTALL}
        own = [s for s in self.statements if s.cell not in opening]
        names = [name for s in own for name in s.binds]
        return (
            all(s.kind in (Kind.FUNCTION, Kind.CONSTANT, Kind.IMPORT) for s in own)
            and len(set(names)) == len(names)
            and set(names).isdisjoint({*BUILTINS, *self.setup_names, EVERY_NAME})
        )

    @property
    def end(self) -> int:
        return self.cells[-1].number

    def home(self, name: str) -> int | None:
        """The number of the exercise's answer cell, if that holds more than the stub."""
        copies = [cell for cell in self.cells if self.outline.label(cell) == name]
        if not copies:
            first_test = min(self._tested_at(name), default=self.end)
            defining = (c for c in self.own_cells if any(name in s.binds for s in code_of(c)))
            copies = [cell for cell in defining if cell.number <= first_test][-1:]
        return max((cell.number for cell in copies if holds_answer(cell, name)), default=None)

    def places(self, name: str) -> list[int]:
        """The cells after which Run All tests an exercise: its check and its tests, and the last."""
        return sorted({*self._tested_at(name), self.end})

    def place(self, name: str) -> int:
        """The first of those that comes after its answer cell."""
        return next(place for place in self.places(name) if place >= (self.home(name) or self.end))

    def _tested_at(self, name: str) -> list[int]:
        tests = [cell.number for cell in self.cells if self.outline.label(cell).startswith(f"{name}-")]
        return tests or [cell.number for cell in self.cells if _checked_in(cell) == name]
