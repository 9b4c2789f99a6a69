"""What a platform's import needs, as each platform's file reads it from that platform's own export."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.intake.moodle_worksheet import NUMBER


@dataclass(frozen=True)
class Column:
    """One that can take marks."""

    index: int
    title: str
    maximum: str  # As it is written; "" if the file does not say.

    @property
    def points(self) -> float | None:
        return float(self.maximum.replace(",", ".")) if NUMBER.fullmatch(self.maximum) else None


@dataclass(frozen=True)
class Form:
    columns: Sequence[Column]
    kept: Sequence[int]  # The columns that go back beside the one with the marks.
    exact: Sequence[int] = ()  # Those of them that the platform reads, and which must not change.
    delimiter: str = ","
    quoting: int = csv.QUOTE_MINIMAL
    is_for_one_assignment: bool = False
    is_capped: bool = False  # The platform would drop or cut a mark above its maximum.
    closed: Callable[[list[str], Column], str] = lambda row, column: ""  # Why a row takes no mark.
