"""Where a student put a written answer."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from autograder.cells import STATED_POINTS, grade_id
from autograder.grading.match import Copies
from course_utils.execution.cells import Cell, lines

MAX_WRITTEN_CHARACTERS = 50_000
OPENS_AS_CODE = re.compile(r"\s*(def |class |import |from |@|#.*\n)")
DEFINES = re.compile(r"^(def|class) \w+ *[(:]", re.MULTILINE)


@dataclass(frozen=True)
class Written:
    text: str
    images: dict[str, dict[str, str]]
    notes: list[str]


def find_written(
    index: int, cells: list[Cell], copies: Copies, release: list[NotebookNode]
) -> Written | None:
    """The answer cell's text; if it is untouched, what the student wrote near the question, or anywhere."""
    given = {_without_points(line) for cell in release for line in lines(cell.source)}
    name, notes = grade_id(release[index]), []
    texts = {
        cell.number: "\n".join(
            line for line in cell.source.splitlines() if _without_points(line) not in given
        ).strip()
        for cell in cells
    }
    chosen = [cell for cell in copies[index] if texts[cell.number]][-1:]
    start = max((cell.number for i in range(index) for cell in copies[i][:1]), default=0)
    below = (cell.number for i in range(index + 1, len(release)) for cell in copies[i][:1])
    end = min(below, default=len(cells) + 1)
    taken = {cell.number for i, found in copies.items() if grade_id(release[i]) for cell in found}
    own = [cell for cell in cells if texts[cell.number] and cell.number not in taken]
    prose = [cell for cell in own if cell.kind != "code" and not _is_discarded_code(cell)]
    if chosen:
        more = [cell for cell in prose if chosen[0].number < cell.number < end]
    elif more := [cell for cell in own if start <= cell.number < end] or prose:
        numbers = ", ".join(str(cell.number) for cell in more[:5])
        notes.append(f"the {name} answer was taken from cell {numbers}")
    else:
        return None
    text = "\n\n".join([*(cell.source for cell in chosen), *(texts[cell.number] for cell in more)]).strip()
    if len(text) > MAX_WRITTEN_CHARACTERS:
        notes.append(f"{name}: cut to {MAX_WRITTEN_CHARACTERS:,} characters")
    images = {key: image for cell in chosen + more for key, image in cell.images.items()}
    return Written(text[:MAX_WRITTEN_CHARACTERS], images, notes)


def _without_points(line: str) -> str:
    """A student's copy may be from before the points were changed."""
    return STATED_POINTS.sub("", line.strip())


def _is_discarded_code(cell: Cell) -> bool:
    return bool(OPENS_AS_CODE.match(cell.source) and DEFINES.search(cell.source))
