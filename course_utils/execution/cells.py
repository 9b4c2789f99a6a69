"""A file's cells. Whatever else it holds, such as figures, kernel names and odd metadata, is left behind."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from course_utils.errors import Ungradable

MAX_FILE_BYTES = 128 * 2**20
MAX_CELLS, MAX_CODE_CHARACTERS = 2_000, 1_000_000
MAX_OUTPUT = 2_000
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
STAMP = "released"  # In a cell's metadata: the digest of the text that it was released with.
# A check that fails raises. One that passes prints the exercise's name and a count, in whatever language.
CHECK_PASSED = re.compile(r"^(\w+): [^\d\n]+\d+[^\d\n]*$", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    number: int
    kind: str
    source: str
    id: str = ""
    nbgrader: dict[str, Any] = field(default_factory=dict)
    tags: str = ""
    images: dict[str, dict[str, str]] = field(default_factory=dict)
    passed: tuple[str, ...] = ()  # The exercises whose check passed, by the cell's saved output.
    retyped: bool = False  # It is an answer cell, and was sent as text.
    stamp: str = ""
    figures: tuple[dict[str, str], ...] = ()  # The pictures in its saved output.
    output: str = ""  # The text in its saved outputs, each as far as `MAX_OUTPUT`.

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))


def read_cells(data: bytes) -> list[Cell]:
    try:
        notebook = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise Ungradable(_what_it_is(data)) from error
    cells = _mapping(notebook).get("cells")
    if not isinstance(cells, list):
        raise Ungradable("is JSON, but not a notebook of format 4")
    if len(cells) > MAX_CELLS:
        raise Ungradable(f"has more than {MAX_CELLS} cells")
    found = [_cell(number, cell) for number, cell in enumerate(cells, 1) if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in found if cell.kind == "code") > MAX_CODE_CHARACTERS:
        raise Ungradable(f"has more than {MAX_CODE_CHARACTERS:,} characters of code")
    return found


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    metadata = _mapping(cell.get("metadata"))
    source = _text(cell.get("source")).replace("\r\n", "\n").replace("\r", "\n")
    images = {
        name: {kind: _text(data)}
        for name, bundle in _mapping(cell.get("attachments")).items()
        for kind, data in _mapping(bundle).items()
        if kind in IMAGES and name.isprintable() and BASE64.fullmatch(_text(data))
    }
    outputs = cell["outputs"] if isinstance(cell.get("outputs"), list) else []
    printed = "\n".join(_text(_mapping(output).get("text"))[-10_000:] for output in outputs[-20:])
    return Cell(
        number,
        str(cell.get("cell_type")),
        source.replace("\0", "").replace("\ufeff", ""),
        str(cell.get("id") or metadata.get("id", "")),
        _mapping(metadata.get("nbgrader")),
        str(metadata.get("tags", "")),
        images,
        tuple(name for name in CHECK_PASSED.findall(printed) if f"check({name})" in source),
        stamp=str(metadata.get(STAMP, "")),
        figures=tuple(
            {kind: _text(data)}
            for output in outputs
            for kind, data in _mapping(_mapping(output).get("data")).items()
            if kind in IMAGES
        ),
        output="\n".join(filter(None, (_shown_text(_mapping(output)) for output in outputs[:20]))),
    )


def _shown_text(output: dict[str, Any]) -> str:
    """Return what an output printed, or the value that it shows unless that is a picture."""
    data = _mapping(output.get("data"))
    text = _text(output.get("text") or (data.keys().isdisjoint(IMAGES) and data.get("text/plain"))).rstrip()
    return text if len(text) <= MAX_OUTPUT else f"{text[:MAX_OUTPUT]} [cut here]"


def lines(source: str) -> tuple[str, ...]:
    """A cell's text without its spacing, to compare with another's."""
    return tuple(line.strip() for line in source.splitlines() if line.strip())


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    """JSON can hold half of a surrogate pair, which no file can."""
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.encode(errors="replace").decode()


def _what_it_is(data: bytes) -> str:
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").strip(b"\0 \t\r\n")
    if not start:
        return "is empty"
    if start.startswith(b"%PDF"):
        return "is a PDF, not a notebook"
    if start.startswith(b"<"):
        return "is an HTML page, not a notebook"
    if start.startswith(b"{"):
        return "is truncated or damaged: it is not valid JSON"
    return "is not a notebook"
