"""A lesson's slides, for reveal.js, from the cells whose Slide Type is set. See docs/site.md."""

import html
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import mistune
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from nbformat import NotebookNode

from autograder.reports.markdown import mathml
from autograder.site.reading import blocks, question, title

FOLDER = "slides"
PREDICT = "**Predict:**"
LISTS = ("- ", "1. ", "|")  # how a list or a table begins
_templates = Environment(loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True)


@dataclass
class Slide:
    heading: Markup
    parts: list[Markup] = field(default_factory=list)
    notes: list[Markup] = field(default_factory=list)


class _Renderer(mistune.HTMLRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A lesson's links lead to notebooks, which are not beside the slides."""
        return text


_renderer = _Renderer(escape=False)
_markdown = mistune.create_markdown(renderer=_renderer, plugins=["math", "table"])
_renderer.register("inline_math", lambda _, latex: mathml("inline", latex))
_renderer.register("block_math", lambda _, latex: mathml("block", latex))


def _html(text: str) -> Markup:
    return Markup(_markdown(re.sub(r"(?m)^\$\$(.+)\$\$$", "$$\n\\1\n$$", text)))


def address(path: str) -> str:
    return f"{FOLDER}/{PurePosixPath(path).stem}.html"


def deck(notebook: NotebookNode) -> str:
    """The page, or "" if no cell is marked."""
    slides = [Slide(Markup(), [_html(f"# {title(notebook)}\n\n{question(notebook)}")])]
    heading, notes = Markup(), slides[0].notes
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        prose = blocks(cell.source) if cell.cell_type == "markdown" else []
        shown = _shown(prose) if kind in ("slide", "subslide", "fragment") else range(0)
        # What follows a slide explains it. But from a heading on, the prose leads up to the next slide.
        for place, block in enumerate(prose or [""]):
            if block.startswith("##"):
                heading, notes = _html(re.sub(r"^#+ (\d+\. )?", "## ", block)), []
            if kind in ("slide", "subslide") and place == shown.start:
                slides.append(Slide(heading, notes=[] if notes is slides[-1].notes else notes))
                notes = slides[-1].notes
            if place in shown:
                slides[-1].parts.append(_prose_part(block, prose) if prose else _code_part(cell))
            elif block and not block.startswith("#") and kind != "skip":
                notes.append(_html(block))
    return (
        _templates.get_template("slides.html").render(title=title(notebook), slides=slides)
        if slides[1:]
        else ""
    )


def _shown(prose: list[str]) -> range:
    """The blocks of a marked cell that go on its slide. The others are notes."""
    for place, block in enumerate(prose):
        if PREDICT in block:  # with what leads up to it, and with its answer
            has_lead = place > 0 and not prose[place - 1].startswith(("#", "<"))
            lead_has_lead = place > 1 and prose[place - 1].startswith(("$$", *LISTS))
            return range(place - has_lead - lead_has_lead, place + 2)
    if any(block.startswith("<details>") for block in prose):  # a quiz question
        return range(prose[0].startswith("#"), len(prose))
    if formula := next((place for place, block in enumerate(prose) if block.startswith("$$")), 0):
        return range(formula - 1, formula + 1)
    lists = [place for place, block in enumerate(prose) if block.startswith(LISTS)]
    body = [place for place, block in enumerate(prose) if not block.startswith("#")]
    first = (lists or body or [0])[0]  # A code cell has no blocks, and is shown as one.
    return range(first, first + 1)


def _prose_part(block: str, prose: list[str]) -> Markup:
    if answer := re.fullmatch(r"(?s)<details><summary>Answer</summary>(.*)</details>", block):
        return Markup('<div class="fragment answer">{}</div>').format(_html(answer[1]))
    # Of a question's options, one is open at a time.
    return _html(block.replace("<details>", f'<details name="{html.escape(prose[0][:40])}">'))


def _code_part(cell: NotebookNode) -> Markup:
    """The figure alone if there is one, and otherwise the code above what it printed."""
    outputs = cell.get("outputs", [])
    figures = [
        Markup('<img src="data:image/png;base64,{}" alt="{}">').format(
            out.data["image/png"].strip(), out.metadata.get("image/png", {}).get("alt", "")
        )
        for out in outputs
        if "image/png" in out.get("data", {})
    ]
    tables = [Markup(out.data["text/html"]) for out in outputs if "text/html" in out.get("data", {})]
    printed = "".join(out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs)
    code = Markup('<pre class="code">{}</pre><pre>{}</pre>').format(cell.source, printed)
    return Markup().join(figures or tables) or code
