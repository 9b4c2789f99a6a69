"""What Sphinx reads: each notebook as a page, and the pages that are gathered from the notebooks."""

import copy
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote, urlsplit

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from autograder.authoring.opening_cells import BADGE, INSTALL
from autograder.cells import grade_id, is_test
from autograder.site import slides
from autograder.site.reading import blocks, question, title

TITLE = "Tokens to Text"
DOWNLOADS = "files"
LINK = re.compile(r"(`[^`\n]*`)|!?\[([^\[\]]*)\]\(([^)\s]+)\)")
PARTS = {"Lessons": "notebooks/", "Assignments": "release/", "Project": "project/"}
INTRODUCTION = f"""\
# {TITLE}

How does a language model turn text into vectors, and vectors back into text? In this course you build each
part, from the tokenizer to the sampler and the attention between them, and each part ends up matching a
real model. You need Python and a little linear algebra, and no GPU.

Read the lessons here. To run them and to do the assignments, <a href="{DOWNLOADS}/kit.zip"
download>download the kit</a> and follow its README, or [use Colab](docs/self-study.md). For lecturers there
are [slides](slides/index.md) and a [teaching guide](docs/teaching.md).
"""

Notebooks = Mapping[str, NotebookNode]  # by their paths in the course


def with_known_links(text: str, path: str, known: Collection[str]) -> str:
    """A link to a file that the site lacks, such as a master, becomes its plain text.

    >>> with_known_links("[a](a.md#top), [b](../source/b.ipynb), `f[0](x)`", "docs/c.md", {"docs/a.md"})
    '[a](a.md#top), b, `f[0](x)`'
    """

    def kept(link: re.Match[str]) -> str:
        address = urlsplit(link[3] or "")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(address.path)))
        return link[0] if address.scheme or not address.path or target in known else link[2]

    parts = re.split(r"(?s)(```.*?```)", text)
    return "".join(part if number % 2 else LINK.sub(kept, part) for number, part in enumerate(parts))


def notebook_page(
    path: str, notebook: NotebookNode, known: Collection[str], colab: str, has_slides: bool
) -> NotebookNode:
    """Without the cells that mean nothing on a page, and with links to the notebook under its title."""
    page = copy.deepcopy(notebook)
    page.cells = [
        cell for cell in page.cells if cell.get("id") not in (INSTALL, BADGE) and not _is_for_marks(cell)
    ]
    for cell in page.cells:
        if cell.cell_type == "markdown":
            cell.source = with_known_links(cell.source, path, known)
            cell.source = re.sub(rf"\A# {re.escape(title(notebook, path))}\s*", "", cell.source)
        for output in cell.get("outputs", []):
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                cell.metadata["mystnb"] = {"image": {"alt": alt}}
    up = "../" * path.count("/")
    links = [
        f'<a href="{up}{DOWNLOADS}/{quote(path)}" download>Download the notebook</a>',
        f'<a href="{f"{colab}/{quote(path)}" if colab else f"{up}docs/self-study.html"}">Open in Colab</a>',
        *([f'<a href="{up}{quote(slides.address(path))}">Slides</a>'] if has_slides else []),
    ]
    heading = f'# {title(notebook, path)}\n\n<p class="notebook-links">{" ".join(links)}</p>'
    page.cells.insert(0, new_markdown_cell(heading))
    page.metadata.setdefault("language_info", {"name": "python"})["pygments_lexer"] = "ipython3"
    page.nbformat_minor = max(page.nbformat_minor, 5)
    return page


def _is_for_marks(cell: NotebookNode) -> bool:
    name = grade_id(cell)
    return (
        is_test(cell)
        or name.endswith("-check")
        or name in ("written", "progress")
        or cell.get("id") == "progress-statement"
    )


def glossary(notebooks: Notebooks) -> str:
    """A cell's metadata lists the `terms` that it defines. Each gets the paragraph in which it is bold."""
    entries: dict[str, str] = {}
    for path, notebook in notebooks.items():
        for cell in notebook.cells:
            for term in cell.metadata.get("terms", []):
                words = re.sub(r"\[([^\[\]]*)\]\([^)\s]+\)", r"\1", _defining(term, cell.source))
                entry = f"## {term}\n\n{words}\n\nFrom [{title(notebook, path)}](<{path}>)."
                entries.setdefault(term.casefold(), entry)
    return "\n\n".join(["# Glossary", *(entries[term] for term in sorted(entries))]) + "\n"


def _defining(term: str, text: str) -> str:
    """The paragraph with the formula that follows it, or one item of a list, or one row of a table."""
    bold, found = f"**{term}**".casefold(), [*blocks(text), ""]
    for block, following in pairwise(found):
        if line := next((line for line in block.splitlines() if bold in line.casefold()), ""):
            if line.startswith("|"):
                return ": ".join(part.strip() for part in line.strip("|").split("|"))
            return line.removeprefix("- ") + (f"\n\n{following}" if following.startswith("$$") else "")
    return ""


def slides_index(notebooks: Notebooks) -> str:
    links = (
        f'- <a href="../{quote(slides.address(path))}">{title(notebook, path)}</a>'
        for path, notebook in notebooks.items()
    )
    keys = "The arrow keys move, **S** opens the speaker's notes, and **F** fills the screen."
    return "\n".join(["# Slides", "", f"{keys} They need no network.", "", *links]) + "\n"


def front_page(notebooks: Notebooks, docs: Sequence[str]) -> str:
    lessons = {path: nb for path, nb in notebooks.items() if path.startswith(PARTS["Lessons"])}
    table = ["| lesson | its question |", "|---|---|"]
    table += [f"| [{title(nb, path)}](<{path}>) | {question(nb)} |" for path, nb in lessons.items()]
    parts = {name: [path for path in notebooks if path.startswith(folder)] for name, folder in PARTS.items()}
    parts["Look-up"] = ["glossary.md", f"{slides.FOLDER}/index.md", *docs]
    trees = (
        "\n".join(["```{toctree}", ":hidden:", f":caption: {name}", "", *paths, "```"])
        for name, paths in parts.items()
        if paths
    )
    return "\n\n".join([INTRODUCTION, "\n".join(table), *trees]) + "\n"
