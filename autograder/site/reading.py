"""The parts of a lesson's prose that the book and the slides both need."""

import re
from pathlib import PurePosixPath

from nbformat import NotebookNode

BLOCK = re.compile(r"(?s)<details>.*?</details>|```.*?```|\S.*?(?=\n\s*\n|\Z)")


def blocks(text: str) -> list[str]:
    r"""Paragraphs, lists, tables and headings. A folded answer and fenced code each stay whole.

    >>> blocks("## A\n\nOne\ntwo\n\n<details>\n\nx\n\n</details>")
    ['## A', 'One\ntwo', '<details>\n\nx\n\n</details>']
    """
    return BLOCK.findall(text)


def _prose(notebook: NotebookNode) -> list[str]:
    return [block for cell in notebook.cells if cell.cell_type == "markdown" for block in blocks(cell.source)]


def title(notebook: NotebookNode, path: str = "") -> str:
    headings = (block[2:].partition("\n")[0].strip() for block in _prose(notebook) if block.startswith("# "))
    return next(headings, PurePosixPath(path).stem)


def question(notebook: NotebookNode) -> str:
    """The one in bold with which a lesson opens."""
    found = re.match(r"\*\*(.*?\?)\*\*", next((b for b in _prose(notebook) if b.startswith("**")), ""))
    return found[1] if found else ""
