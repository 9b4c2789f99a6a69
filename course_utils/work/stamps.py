"""Tell the text that the course released from text that somebody else wrote.

A released notebook carries a stamp in its metadata: a digest of each cell, of the whole, and of each data
file. The first releases had no stamps, so the digests of their cells are in unstamped.json.
"""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from course_utils.errors import Ungradable
from course_utils.execution.cells import STAMP, Cell, read_cells

PROJECT = "project"
# The parts of the opening cells that depend on the address in course.toml.
ADDRESS = re.compile(r'(?<=kit = )"git\+\S+"|(?<=colab-badge\.svg\)\])\(\S+\)')

Digests = dict[str, list[str]]  # By a cell's id or a file's name: the digest of each of its versions.


def file_digest(content: bytes) -> str:
    """Digest a file. Line ends do not count, since git changes them on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:12]


def text_digest(source: str) -> str:
    """Digest a cell's text. Blank lines and spaces at the end of a line do not count."""
    return file_digest("\n".join(line.rstrip() for line in source.splitlines() if line.strip()).encode())


def stamp(notebook: Any, files: Mapping[str, bytes]) -> None:
    """Record in a notebook's metadata what it and its data files hold now."""
    for cell in notebook.cells:
        cell.metadata[STAMP] = text_digest(cell.source)
    data = {name: file_digest(content) for name, content in files.items()}
    version = _version([cell.metadata[STAMP] for cell in notebook.cells], data)
    notebook.metadata[STAMP] = {"version": version, "files": data}


def _version(cells: list[str], files: Mapping[str, str]) -> str:
    return file_digest(json.dumps([cells, files], sort_keys=True).encode())


@cache
def unstamped() -> dict[str, Digests]:
    """Return, by assignment, the cells that were released before there were stamps."""
    return json.loads(Path(__file__).with_name("unstamped.json").read_bytes())


@cache
def _unstamped_digests() -> set[str]:
    return {digest for cells in unstamped().values() for digests in cells.values() for digest in digests}


def is_released_text(source: str, stamped: str, known: Collection[str] = ()) -> bool:
    """Say whether a cell's text matches its own stamp, a `known` digest, or a release without stamps."""
    digest = text_digest(source)
    return (
        digest == stamped or digest in known or text_digest(ADDRESS.sub("", source)) in _unstamped_digests()
    )


def is_as_released(cell: Cell, known: Collection[str] = ()) -> bool:
    """Say whether a cell holds nothing but the text of some release."""
    return is_released_text(cell.source, cell.stamp, known) or _has_its_checksum(cell)


def _has_its_checksum(cell: Cell) -> bool:
    """Repeat nbgrader's `compute_checksum`. Students do not have nbgrader."""
    grade, solution = (bool(cell.nbgrader.get(flag)) for flag in ("grade", "solution"))
    locked = not solution and (grade or bool(cell.nbgrader.get("locked")))
    parts = [cell.source, cell.kind, grade, solution, locked, cell.grade_id]
    if grade and isinstance(points := cell.nbgrader.get("points"), int | float):
        parts.append(float(points))
    text = "".join(map(str, parts)).encode(errors="replace")
    return hashlib.md5(text, usedforsecurity=False).hexdigest() == cell.nbgrader.get("checksum")


@dataclass(frozen=True)
class Saved:
    """A notebook as somebody saved it."""

    content: bytes
    json: dict[str, Any]
    cells: list[Cell]

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """Read a notebook's bytes, or raise `Ungradable` with the cause."""
        cells = read_cells(content)
        return cls(content, json.loads(content, strict=False), cells)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Read a notebook's file. Return None if it is missing or damaged."""
        try:
            return cls.parse(path.read_bytes()) if path.is_file() else None
        except Ungradable:
            return None

    def raw(self, cell: Cell) -> dict[str, Any]:
        """Return a cell with all that was saved in it."""
        return self.json["cells"][cell.number - 1]

    @property
    def metadata(self) -> dict[str, Any]:
        return as_dict(self.json.get("metadata"))

    @property
    def version(self) -> str:
        """The release that it began as, or "" if it has no stamp."""
        return str(as_dict(self.metadata.get(STAMP)).get("version", ""))

    @property
    def files(self) -> dict[str, str]:
        """The digests of the data files that were released with it."""
        return as_dict(as_dict(self.metadata.get(STAMP)).get("files"))

    @property
    def digests(self) -> list[str]:
        return [text_digest(cell.source) for cell in self.cells]

    @property
    def has_outputs(self) -> bool:
        return any(self.raw(cell).get("outputs") for cell in self.cells)

    def has_only_released_text(self, known: Collection[str] = ()) -> bool:
        if self.version:
            return self.version == _version(self.digests, self.files)
        return all(is_as_released(cell, known) for cell in self.cells)

    def is_untouched(self, known: Collection[str] = ()) -> bool:
        """Say whether nobody has edited it or saved outputs in it."""
        return self.has_only_released_text(known) and not self.has_outputs

    def may_be_untouched(self) -> bool:
        """Say whether it could be an instructor's own release from before there were stamps.

        Only its graded cells have checksums. Whether its other cells were edited cannot be known.
        """
        graded = [cell for cell in self.cells if cell.grade_id]
        is_unstamped = not (self.version or any(cell.stamp for cell in self.cells))
        return is_unstamped and bool(graded) and all(map(_has_its_checksum, graded)) and not self.has_outputs


def as_dict(value: Any) -> dict[str, Any]:
    """Return a JSON value if it is an object, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}
