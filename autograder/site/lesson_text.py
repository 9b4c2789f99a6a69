"""Read the parts of a lesson's Markdown that both the book and the slides need."""

import re
from pathlib import PurePosixPath

from nbformat import NotebookNode

BLOCK = re.compile(r"(?s)<details>.*?</details>|```.*?```|\S.*?(?=\n\s*\n|\Z)")


def split_blocks(text: str) -> list[str]:
    r"""Split Markdown into paragraphs, lists, tables and headings. Folded answers and code blocks stay whole.

    >>> split_blocks("## A\n\nOne\ntwo\n\n<details>\n\nx\n\n</details>")
    ['## A', 'One\ntwo', '<details>\n\nx\n\n</details>']
    """
    return BLOCK.findall(text)


def _all_blocks(notebook: NotebookNode) -> list[str]:
    return [b for cell in notebook.cells if cell.cell_type == "markdown" for b in split_blocks(cell.source)]


def title(notebook: NotebookNode, path: str = "") -> str:
    """Return the first top-level heading, or else the file's name."""
    headings = (b[2:].partition("\n")[0].strip() for b in _all_blocks(notebook) if b.startswith("# "))
    return next(headings, PurePosixPath(path).stem)


def opening_question(notebook: NotebookNode) -> str:
    """Return the question in bold with which a lesson opens, or "" if there is none."""
    found = re.match(r"\*\*(.*?\?)\*\*", next((b for b in _all_blocks(notebook) if b.startswith("**")), ""))
    return found[1] if found else ""
