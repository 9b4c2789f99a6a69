"""Make a student's copy of an original, and bring it up to date."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from course_utils.atomic_write import write_atomically
from course_utils.errors import CourseError, Ungradable
from course_utils.work.backups import HISTORY, WORK, back_up, shown, work_folder
from course_utils.work.originals import Original
from course_utils.work.stamps import Digests, Saved, file_digest, is_as_released, text_digest, unstamped


@dataclass
class History:
    """What a student has been given of one assignment. It stands in for stamps that an editor removed."""

    version: str = ""  # The latest, and its cells' ids from top to bottom.
    order: list[str] = field(default_factory=list)
    cells: Digests = field(default_factory=dict)
    files: Digests = field(default_factory=dict)

    @classmethod
    def read(cls, root: Path, name: str) -> Self:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return cls(**json.loads((root / WORK / HISTORY / f"{name}.json").read_bytes()))
        return cls()

    def add(self, root: Path, original: Original) -> None:
        """Record that the student now has this original."""
        self.version, self.order = original.version, [cell.id for cell in original.notebook.cells]
        for cell in filter(is_as_released, original.notebook.cells):
            _append(self.cells, cell.id, text_digest(cell.source))
        for name, content in original.files.items():
            _append(self.files, name, file_digest(content))
        write_atomically(work_folder(root) / HISTORY / f"{original.name}.json", json.dumps(asdict(self)))

    def all_cells(self, name: str) -> Digests:
        """Return these cells, and those of the releases that had no stamps."""
        first = unstamped().get(name, {})
        return {cell: [*first.get(cell, []), *self.cells.get(cell, [])] for cell in {*first, *self.cells}}


def _append(digests: Digests, key: str, digest: str) -> None:
    digests[key] = [*(other for other in digests.get(key, []) if other != digest), digest]


def own_copy(root: Path, name: str) -> Path:
    return root / WORK / name / f"{name}.ipynb"


def is_outdated(root: Path, mine: Saved, original: Original) -> bool:
    """Say whether a student's notebook was made from another release than `original`."""
    if mine.version:
        return mine.version != original.version
    history = History.read(root, original.name)
    given = {digest for digests in history.all_cells(original.name).values() for digest in digests}
    has_old_text = not (given - set(original.notebook.digests)).isdisjoint(mine.digests)
    return has_old_text or (history.version != original.version and mine.content != original.notebook.content)


def make_copy(root: Path, original: Original) -> list[str]:
    """Write a blank copy to work/, over none or over a blank one. Return lines about its data files."""
    work_folder(root)
    history, path = History.read(root, original.name), own_copy(root, original.name)
    lines = _update_data(root, path.parent, original, history)
    write_atomically(path, original.notebook.content)
    history.add(root, original)
    return lines


def update_copy(root: Path, path: Path, original: Original) -> list[str]:
    """Merge `original` into the notebook at `path`, after a backup. Return lines that say what was done."""
    from course_utils.work.merge import merge  # It imports IPython, which `course lab` need not wait for.

    mine, history = read_copy(root, path), History.read(root, original.name)
    is_old, earlier = is_outdated(root, mine, original), history.all_cells(original.name)
    if not is_old:  # Then an edited cell was edited from today's text.
        earlier = {}
    merged, notes = merge(mine, original.notebook, earlier, history.order)
    lines = _update_data(root, path.parent, original, history)
    if is_old or Saved.parse(merged).digests != mine.digests:
        backup = back_up(root, path)
        write_atomically(path, merged)
        lines += [f"updated: {shown(root, path)}. The old file is {backup}", *(f"  {n}" for n in notes)]
    if path == own_copy(root, original.name):
        history.add(root, original)
    return lines


def read_copy(root: Path, path: Path) -> Saved:
    try:
        return Saved.parse(path.read_bytes())
    except Ungradable as cause:
        raise CourseError(
            f"{shown(root, path)} {cause}, so it was left as it is. Jupyter may have an earlier state of it "
            "in .ipynb_checkpoints beside it. To start again, rename it and run `course update`."
        ) from cause


def _update_data(root: Path, folder: Path, original: Original, history: History) -> list[str]:
    """Write the data files that are missing or were corrected. One that the student changed is backed up."""
    lines = []
    for name, content in original.files.items():
        path, given, digest = folder / name, history.files.get(name, []), file_digest(content)
        if path.exists():
            present = file_digest(path.read_bytes())
            if present == digest or (given[-1:] == [digest] and present not in given):
                continue
            kept = "" if present in given else f". Your version is {back_up(root, path)}"
            lines.append(f"updated: {shown(root, path)}{kept}")
        write_atomically(path, content)
    return lines
