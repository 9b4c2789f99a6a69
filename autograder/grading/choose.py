"""Which of a student's files is the one to grade."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.assignment import Assignment
from autograder.grading.file_names import recency
from autograder.grading.files import File, unpacked
from course_utils.errors import Ungradable
from course_utils.execution.cells import Cell, read_cells
from course_utils.execution.code import defined_names, with_answers_as_code

MAX_NOTEBOOKS = 50
UNORDERED = "they have as many answers, and nothing says which is the newer"
NOTEBOOK = re.compile(r"\.ipynb|\.json$|^[^.]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    name: str
    cells: list[Cell]
    answered: int


def choose(files: Iterable[File], assignment: Assignment) -> tuple[list[Cell], list[str]]:
    """The cells of the notebook that answers most exercises, the later of equals, and notes on the choice."""
    candidates, faults, damaged = [], [], False
    for file in _notebooks(files):
        try:
            cells = with_answers_as_code(read_cells(file.read()), assignment.outline)
        except Ungradable as cause:
            faults.append(f"{file.name} {cause}")
            damaged |= ".ipynb" in file.name.lower() or file.name.lower().endswith(".zip")
            continue
        if cause_ := _foreign(cells, assignment):
            faults.append(f"{file.name} {cause_}")
        else:
            candidates.append(
                Candidate(file.name, cells, len(defined_names(cells) & set(assignment.exercises)))
            )
    if not candidates:
        raise Ungradable("; ".join(faults[:5]) or "there is no notebook among the files")
    most = max(candidate.answered for candidate in candidates)
    fullest = [candidate for candidate in candidates if candidate.answered == most]
    order = recency([candidate.name for candidate in fullest])
    best = max(fullest, key=lambda c: (order[c.name], c.name == f"{assignment.name}.ipynb", c.name))
    if damaged and not best.answered:
        raise Ungradable("; ".join([f"{best.name} is blank", *faults[:5]]))
    notes = faults[:5] if damaged else []
    if rest := [c.name for c in candidates if c is not best]:
        ties = [c for c in fullest if c is not best and order[c.name] == order[best.name]]
        why = "by its name it is the later" if len(fullest) > 1 else "it has the most answers"
        if ties:
            is_copy = all(
                [cell.source for cell in c.cells] == [cell.source for cell in best.cells] for c in ties
            )
            why = "they are the same" if is_copy else UNORDERED
        notes.append(f"graded {best.name}, not {', '.join(rest[:5])}: {why}")
    return best.cells, notes


def is_other_work(files: Iterable[File], assignment: Assignment) -> bool:
    """Whether these are notebooks, and all of another assignment."""
    try:
        causes = [_foreign(read_cells(file.read()), assignment) for file in _notebooks(files)]
    except Ungradable:
        return False
    return bool(causes) and all(causes)


def _notebooks(files: Iterable[File]) -> Iterator[File]:
    """Other files are tried only for want of a notebook, so that the cause can say what they are."""
    others, count = [], 0
    for file in unpacked(files):
        if NOTEBOOK.search(file.parts[-1]) or file.name.lower().endswith(".zip"):
            if (count := count + 1) > MAX_NOTEBOOKS:
                raise Ungradable(f"there are more than {MAX_NOTEBOOKS} notebooks")
            yield file
        else:
            others.append(file)
    if not count:
        yield from others[:5]


def _foreign(cells: list[Cell], assignment: Assignment) -> str:
    ours, ids = set(assignment.exercises), {cell.grade_id for cell in cells}
    names = ids | defined_names(cells, stubs=True)
    if not ours & ids:
        for other, theirs in assignment.others.items():
            if len(theirs & names) > len(ours & names):
                return f"is assignment {other}, not {assignment.name}"
        answer_cells = [cell for cell in cells if cell.kind == "code" and cell.nbgrader.get("solution")]
        if not ours & names or len(answer_cells) > len(ours & names):
            return f"is another notebook: it does not have the exercises of {assignment.name}"
    return ""
