"""Carry a student's answers and own cells into a corrected notebook.

Cells are merged whole. No text that the student wrote is changed or left out, so an answer means what it
meant before, and the result never holds a conflict marker.
"""

import json
import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from course_utils.execution.cells import STAMP, Cell
from course_utils.execution.code import holds_answer
from course_utils.work.match import Copies, is_exercise, match
from course_utils.work.stamps import Digests, Saved, as_dict, is_as_released, text_digest

NEW_STUB = (
    "**This exercise's starting code was corrected.** Your answer below is as you left it. "
    "Compare it with the new starting code, and then delete this cell."
)
OWN_VERSION = "**The course corrected the cell above, which you had edited.** Your version follows."
COURSES_METADATA = ("nbgrader", STAMP, "deletable", "editable", "id")
VALID_ID = re.compile(r"[\w-]{1,64}", re.ASCII)

RawCell = dict[str, Any]


@dataclass
class Merged:
    cells: list[RawCell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What the student should look at.


def is_note(cell: Cell) -> bool:
    """Say whether a cell is a remark that an earlier merge left."""
    return cell.source.startswith((NEW_STUB, OWN_VERSION))


def merge(mine: Saved, new: Saved, earlier: Digests, order: Sequence[str] = ()) -> tuple[bytes, list[str]]:
    """Return the merged notebook, and a line for each cell that both the student and the course changed.

    `earlier` has the texts that `mine` may have been given, and `order` their ids from top to bottom.
    """
    known = {*new.digests, *(digest for digests in earlier.values() for digest in digests)}
    copies = match([cell for cell in mine.cells if not is_note(cell)], new.cells)
    _find_written_by_place(copies, mine.cells, new.cells, known)
    homes = {_home(found, new.cells[i], known).number: i for i, found in copies.items() if found}

    # Each of the student's own cells stays under the released cell that it followed. -1 is the top.
    blocks, place, current = {-1: Merged()}, -1, set(new.digests)
    for cell in mine.cells:
        if cell.number in homes:
            place = homes[cell.number]
            blocks[place] = _merge_cell(mine, cell, new, new.cells[place], earlier, known)
        elif is_note(cell):
            blocks[place].cells.append(mine.raw(cell))
        elif text_digest(cell.source) in current or not is_as_released(cell, known):
            blocks[place].cells.append(_as_own(mine.raw(cell)))

    ids = [cell.id for cell in new.cells]
    course_moved_cells = [i for i in order if i in ids] != [i for i in ids if i in order]
    places = sorted(blocks) if course_moved_cells else list(blocks)
    for index, original in enumerate(new.cells):
        if index not in blocks:
            blocks[index] = Merged([new.raw(original)])
            places.insert(places.index(index - 1) + 1, index)

    kernel = as_dict(new.metadata.get("kernelspec")) | as_dict(mine.metadata.get("kernelspec"))
    notebook = {
        "cells": _with_ids([cell for place in places for cell in blocks[place].cells], ids),
        "metadata": new.metadata | mine.metadata | {STAMP: new.metadata.get(STAMP, {}), "kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace"), [note for place in places for note in blocks[place].notes]


def _find_written_by_place(copies: Copies, cells: list[Cell], release: list[Cell], known: set[str]) -> None:
    """Match a written answer that has lost its metadata: it is the first text cell under its question."""
    taken = {cell.number for found in copies.values() for cell in found}
    for index, original in enumerate(release):
        if original.kind == "markdown" and original.nbgrader.get("solution") and not copies[index]:
            for question in copies[index - 1][:1]:
                below = [cell for cell in cells if cell.number == question.number + 1]
                copies[index] = [
                    cell
                    for cell in below
                    if cell.kind == "markdown"
                    and cell.number not in taken
                    and not is_as_released(cell, known)
                ]


def _home(found: list[Cell], original: Cell, known: Collection[str]) -> Cell:
    """Choose which of a cell's copies stands for it. For an exercise it is the one that is graded."""
    edited = [cell for cell in found if not is_as_released(cell, known)]
    if is_exercise(original):
        return ([cell for cell in edited if holds_answer(cell, original.grade_id)] or edited or found)[-1]
    if original.nbgrader.get("solution"):
        return (edited or found)[0]
    return next((cell for cell in found if cell not in edited), found[0])


def _merge_cell(
    mine: Saved, cell: Cell, new: Saved, original: Cell, earlier: Digests, known: Collection[str]
) -> Merged:
    theirs, ours, digest = mine.raw(cell), new.raw(original), text_digest(original.source)
    metadata = _as_own(theirs)["metadata"] | ours["metadata"]
    kept = theirs | {"id": original.id, "metadata": metadata}
    if text_digest(cell.source) == digest and cell.kind == original.kind:
        return Merged([kept | {key: ours[key] for key in ("attachments",) if key in ours}])
    if is_as_released(cell, known):
        return Merged([ours])
    if all(given == digest for given in ([cell.stamp] if cell.stamp else earlier.get(original.id, []))):
        return Merged([kept])
    name = original.grade_id or original.source.strip().partition("\n")[0][:50]
    if original.nbgrader.get("solution"):
        stub = _note(f"{NEW_STUB}\n\n{textwrap.indent(original.source, '    ')}")
        return Merged([stub, kept], [f"{name}: its starting code changed. See the note above your answer."])
    both = [ours, _note(OWN_VERSION), _as_own(theirs)]
    return Merged(both, [f"{name}: you had edited this cell. Your version is under the corrected one."])


def _note(text: str) -> RawCell:
    source = text.splitlines(keepends=True)
    return {"cell_type": "markdown", "metadata": {STAMP: text_digest(text)}, "source": source}


def _as_own(cell: RawCell) -> RawCell:
    """Return a cell without the metadata that would make it pass for one of the course's."""
    metadata = {k: v for k, v in as_dict(cell.get("metadata")).items() if k not in COURSES_METADATA}
    return cell | {"metadata": metadata}


def _with_ids(cells: list[RawCell], released: Collection[str]) -> list[RawCell]:
    """Give every cell an id of its own, as Jupyter requires. A released id stays with the released cell."""
    holders = {cell["id"]: cell for cell in reversed(cells) if cell.get("id") in released}
    holders |= {c["id"]: c for c in cells if c.get("id") in released and _is_courses(c)}
    used, numbered = {str(cell.get("id")) for cell in cells}, []
    spare = (name for n in range(1, 2 * len(cells) + 1) if (name := f"own-{n}") not in used)
    for cell in cells:
        is_valid = isinstance(cell.get("id"), str) and VALID_ID.fullmatch(cell["id"])
        is_free = is_valid and holders.setdefault(cell["id"], cell) is cell
        numbered.append(cell if is_free else cell | {"id": next(spare)})
    return numbered


def _is_courses(cell: RawCell) -> bool:
    return not {STAMP, "nbgrader"}.isdisjoint(cell["metadata"])
