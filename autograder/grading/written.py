"""Collect all of a written answer, from whichever cells the student put it in."""

import textwrap
from dataclasses import dataclass
from itertools import takewhile

from autograder.cells import STATED_POINTS
from autograder.grading.mark_migration import LegacyReading, is_discarded_code, legacy_reading
from autograder.grading.pictures import PictureExtractor, Pictures
from course_utils.execution.cells import Cell, stripped_lines
from course_utils.execution.code import holds_answer
from course_utils.work.digests import is_as_released
from course_utils.work.match import is_exercise, match_cells

MAX_WRITTEN_CHARACTERS = 50_000


class MatchedCells:
    """A student's cells, matched with the released cells that they came from."""

    def __init__(self, cells: list[Cell], release: list[Cell]) -> None:
        self.cells, self.release = cells, release
        self.copies = match_cells(cells, release)  # By index in the release: the student's copies of it.
        # The keys of `release_index` and `student_texts` are the numbers of the student's cells.
        self.release_index = {cell.number: i for i, copies in self.copies.items() for cell in copies}
        released_lines = (line for cell in release for line in stripped_lines(cell.source))
        course_lines = set(map(_without_points, released_lines)) - {""}
        self.student_texts = {cell.number: _student_text(cell, course_lines) for cell in cells}


@dataclass(frozen=True)
class WrittenAnswer:
    """The answer to a question that is marked by hand, as Markdown."""

    text: str
    pictures: Pictures
    notes: list[str]
    cells: list[Cell]  # The student's cells that it was collected from.
    legacy_reading: LegacyReading


def find_written_answer(index: int, matched: MatchedCells) -> WrittenAnswer | None:
    """Join the release's answer cell `index` with the student's cells near it. Return None if all are blank.

    If the answer cell is untouched, what was typed into the question counts too, and failing that, any text.
    """
    release, texts, release_index = matched.release, matched.student_texts, matched.release_index
    name, notes = release[index].grade_id, []
    answer_cells = _without_drafts([cell for cell in matched.copies[index] if texts[cell.number]])
    graded = {number for number, i in release_index.items() if release[i].grade_id}
    own_cells = [cell for cell in matched.cells if texts[cell.number] and cell.number not in graded]
    nearby, exercises = _nearby_numbers(index, matched), [c.grade_id for c in release if is_exercise(c)]
    extra = [
        cell
        for cell in own_cells
        if cell.number in nearby
        and not (answer_cells and cell.number in release_index)
        and not any(holds_answer(cell, exercise) for exercise in exercises)
    ]
    if not answer_cells:
        extra = extra or [cell for cell in own_cells if cell.kind != "code" and not is_discarded_code(cell)]
        if not extra:
            return None
        notes.append(f"the {name} answer was taken from cell {', '.join(str(c.number) for c in extra[:5])}")

    parts, extractor = sorted(answer_cells + extra, key=lambda cell: cell.number), PictureExtractor()
    pieces = []
    for cell in parts:
        text = texts[cell.number] if cell in extra and cell.number in release_index else cell.source
        if release[index].kind == "code" and cell in answer_cells:
            pieces.append(text)
        elif cell.kind == "code":
            pieces.append(_code_as_markdown(extractor.extract(text, cell), cell in answer_cells))
            pieces += [_code_block(cell.output, "text")] if cell.output else []
            pieces += extractor.extract_outputs(cell)
        else:
            pieces.append(extractor.extract(text, cell))
    text = "\n\n".join(pieces).strip()
    if len(text) > MAX_WRITTEN_CHARACTERS:
        notes.append(f"{name}: cut to {MAX_WRITTEN_CHARACTERS:,} characters")
    if extractor.missing:
        notes.append(f"{name}: a picture is not in the notebook, or is of a kind that browsers do not show")
    legacy = legacy_reading(parts, answer_cells, texts, extractor.pictures)
    return WrittenAnswer(text[:MAX_WRITTEN_CHARACTERS], extractor.pictures, notes, parts, legacy)


def _student_text(cell: Cell, course_lines: set[str]) -> str:
    """Return the lines of a cell that the student wrote."""
    own_lines = (line for line in cell.source.splitlines() if _without_points(line) not in course_lines)
    return "" if is_as_released(cell) else "\n".join(own_lines).strip()


def _without_points(line: str) -> str:
    """Remove words such as "2 points", since the points may have changed after the student got the file."""
    return STATED_POINTS.sub("", line.strip())


def _without_drafts(copies: list[Cell]) -> list[Cell]:
    """Drop each copy of the answer cell whose whole text is repeated in a later copy."""
    texts = [" ".join(cell.source.split()) for cell in copies]
    return [cell for i, cell in enumerate(copies) if not any(texts[i] in later for later in texts[i + 1 :])]


def _nearby_numbers(index: int, matched: MatchedCells) -> set[int]:
    """Return the numbers of the cells from the question to the next released cell, and below the answer."""
    copies, release, past_last = matched.copies, matched.release, len(matched.cells) + 1
    start = next((cell.number for i in reversed(range(index)) for cell in copies[i][:1]), 0)
    end = min((c.number for i in range(index + 1, len(release)) for c in copies[i][:1]), default=past_last)
    if index and release[index - 1].nbgrader.get("solution") and copies[index]:
        start = copies[index][0].number  # The cells above belong to the previous answer.
    numbers = set(range(start, end))
    for copy in copies[index]:  # The student may have moved the answer cell.
        numbers |= set(takewhile(lambda n: n not in matched.release_index, range(copy.number + 1, past_last)))
    return numbers


def _code_as_markdown(source: str, is_answer_cell: bool) -> str:
    """Convert a code cell to Markdown. A cell that holds only comments becomes prose."""
    if all(line.startswith("#") for line in stripped_lines(source)):
        return "\n".join(line.strip().lstrip("#").strip() for line in source.splitlines())
    if is_answer_cell or "](attachment:" in source:  # This is text in a cell of the wrong type.
        return source
    return _code_block(textwrap.dedent(source).strip(), "python")


def _code_block(text: str, language: str) -> str:
    fence = "```"
    while fence in text:
        fence *= 2
    return f"{fence}{language}\n{text}\n{fence}"
