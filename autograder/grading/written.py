"""Gather all of a written answer, from wherever the student put it."""

import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

from autograder.cells import STATED_POINTS
from autograder.grading.first_reading import FirstReading, first_reading, is_discarded_code
from autograder.grading.pictures import Gallery, Pictures
from course_utils.execution.cells import Cell, lines
from course_utils.execution.code import holds_answer
from course_utils.work.match import Copies, is_exercise
from course_utils.work.stamps import is_as_released

MAX_WRITTEN_CHARACTERS = 50_000


@dataclass(frozen=True)
class Written:
    text: str
    pictures: Pictures
    notes: list[str]
    cells: list[Cell]  # Those that it was taken from.
    first_reading: FirstReading


def own_texts(cells: Sequence[Cell], release: Sequence[Cell]) -> dict[int, str]:
    """Return, by a cell's number, its lines that the course did not write."""
    given = {_without_points(line) for cell in release for line in lines(cell.source)} - {""}
    return {
        cell.number: ""
        if is_as_released(cell)
        else "\n".join(
            line for line in cell.source.splitlines() if _without_points(line) not in given
        ).strip()
        for cell in cells
    }


def find_written(
    index: int, cells: list[Cell], copies: Copies, release: list[Cell], texts: dict[int, str]
) -> Written | None:
    """Return the answer cell's text with the student's own cells around it, or None if there is no answer.

    If the answer cell is untouched, what was typed into the question counts too, and failing that, any text.
    """
    name, notes = release[index].grade_id, []
    origin = {cell.number: i for i, found in copies.items() for cell in found}
    answered = _without_drafts([cell for cell in copies[index] if texts[cell.number]])
    graded = {number for number, i in origin.items() if release[i].grade_id}
    own = [cell for cell in cells if texts[cell.number] and cell.number not in graded]
    near = _around(index, cells, copies, release, origin)
    exercises = [cell.grade_id for cell in release if is_exercise(cell)]
    more = [
        cell
        for cell in own
        if cell.number in near
        and not (answered and cell.number in origin)
        and not any(holds_answer(cell, exercise) for exercise in exercises)
    ]
    if not answered:
        more = more or [cell for cell in own if cell.kind != "code" and not is_discarded_code(cell)]
        if not more:
            return None
        notes.append(f"the {name} answer was taken from cell {', '.join(str(c.number) for c in more[:5])}")

    parts, gallery = sorted(answered + more, key=lambda cell: cell.number), Gallery()
    pieces = []
    for cell in parts:
        text = texts[cell.number] if cell in more and cell.number in origin else cell.source
        if release[index].kind == "code" and cell in answered:
            pieces.append(text)
        elif cell.kind == "code":
            pieces += [
                _code_as_markdown(gallery.take(text, cell), cell in answered),
                *([_fenced(cell.output, "text")] if cell.output else []),
                *gallery.take_figures(cell),
            ]
        else:
            pieces.append(gallery.take(text, cell))
    text = "\n\n".join(pieces).strip()
    if len(text) > MAX_WRITTEN_CHARACTERS:
        notes.append(f"{name}: cut to {MAX_WRITTEN_CHARACTERS:,} characters")
    if gallery.missing:
        notes.append(f"{name}: a picture is not in the notebook, or is of a kind that browsers do not show")
    first = first_reading(parts, answered, texts, gallery.pictures)
    return Written(text[:MAX_WRITTEN_CHARACTERS], gallery.pictures, notes, parts, first)


def _without_drafts(copies: list[Cell]) -> list[Cell]:
    """Drop each copy of the answer cell whose words all stand, in a row, in a later copy."""
    words = [" ".join(cell.source.split()) for cell in copies]
    return [cell for i, cell in enumerate(copies) if not any(words[i] in later for later in words[i + 1 :])]


def _around(
    index: int, cells: list[Cell], copies: Copies, release: list[Cell], origin: Collection[int]
) -> set[int]:
    """Return the numbers of the cells from the question to the next released cell, and under the answer."""
    start = next((cell.number for i in reversed(range(index)) for cell in copies[i][:1]), 0)
    below = (cell.number for i in range(index + 1, len(release)) for cell in copies[i][:1])
    end = min(below, default=len(cells) + 1)
    if index and release[index - 1].nbgrader.get("solution") and copies[index]:
        start = copies[index][0].number  # What lies above belongs to the answer before this one.
    numbers = set(range(start, end))
    for copy in copies[index]:  # It may have been moved.
        numbers |= set(takewhile(lambda n: n not in origin, range(copy.number + 1, len(cells) + 1)))
    return numbers


def _code_as_markdown(source: str, is_answer_cell: bool) -> str:
    """Write a code cell for a text cell: comments alone as prose, and code as code."""
    if all(line.startswith("#") for line in lines(source)):
        return "\n".join(line.strip().lstrip("#").strip() for line in source.splitlines())
    if is_answer_cell or "](attachment:" in source:  # Text in a cell of the wrong type.
        return source
    return _fenced(textwrap.dedent(source).strip(), "python")


def _fenced(text: str, language: str) -> str:
    fence = "```"
    while fence in text:
        fence *= 2
    return f"{fence}{language}\n{text}\n{fence}"


def _without_points(line: str) -> str:
    """A student's copy may be from before the points were changed."""
    return STATED_POINTS.sub("", line.strip())
