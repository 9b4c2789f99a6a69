"""Stage the pages, have Sphinx make the book of them, and add the slides and the downloads."""

import io
import tempfile
from importlib.util import find_spec
from pathlib import Path

import nbformat

from autograder.authoring.build import built_files
from autograder.authoring.course_folder import read_files, template
from autograder.authoring.kit import STUDENT_DOCS, write_kit
from autograder.authoring.links import to_originals
from autograder.authoring.opening_cells import read_address
from autograder.site import pages, slides
from autograder.site.folder import is_a_site, put_in_place
from course_utils.atomic_write import report_write_errors, write_atomically
from course_utils.errors import CourseError

HERE = Path(__file__).parent
DOCS = (*STUDENT_DOCS, "teaching.md")
TOOLS = ("sphinx", "myst_nb", "sphinx_book_theme", "sphinx_revealjs")
REVEAL = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
SETTINGS = {
    "project": pages.TITLE,
    "html_title": pages.TITLE,
    "extensions": ["myst_nb", "autograder.site.maths"],
    "nb_execution_mode": "off",
    "nb_merge_streams": True,
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 3,
    "suppress_warnings": ["myst.header"],
    "html_math_renderer": "mathml",
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {"use_download_button": False, "navbar_persistent": [], "footer_content_items": []},
    "html_static_path": [str(HERE / "static")],
    "html_css_files": ["book.css"],
    "html_copy_source": False,
}


def write_site(root: Path, out: Path) -> list[str]:
    """Build the site, and only then put it in `out`. Return Sphinx's warnings, and what was backed up."""
    if not all(map(find_spec, TOOLS)):
        raise CourseError(
            "the site's tools are not installed. In the clone, run `make site` or `pip install '.[site]'`."
        )
    out = out.resolve()
    if root.resolve().is_relative_to(out) or (out.exists() and not is_a_site(out)):
        raise CourseError(f"{out} exists and is not a site that this command wrote. Name a new folder.")
    files = {path.relative_to(root).as_posix(): data for path, data in built_files(root).items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        report_write_errors(out),
        tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as name,
    ):
        source, site = Path(name, "source"), Path(name, "site")
        _stage(root, files, source, site)
        for path, data in files.items():
            write_atomically(site / pages.DOWNLOADS / path, data)
        write_kit(root, site / pages.DOWNLOADS / "kit.zip")
        (site / ".nojekyll").touch()  # Without it, GitHub Pages drops Sphinx's `_static`.
        return [*_sphinx(source, site), *put_in_place(root, site, out)]


def _stage(root: Path, files: dict[str, bytes], source: Path, site: Path) -> None:
    notebooks = {
        path: nbformat.reads(data.decode(), 4) for path, data in files.items() if path.endswith(".ipynb")
    }
    for cell in (cell for nb in notebooks.values() for cell in nb.cells if cell.cell_type == "markdown"):
        cell.source = to_originals(cell.source)
    docs: dict[str, bytes] = {}
    for name in DOCS:
        docs |= read_files(template(), f"docs/{name}") | read_files(root, f"docs/{name}")
    known, colab = {*notebooks, *docs}, read_address(root).colab
    decks = {path: deck for path, nb in notebooks.items() if (deck := slides.deck(nb))}
    for path, deck in decks.items():
        write_atomically(site / slides.address(path), deck)
    for name in REVEAL:
        assets = Path(find_spec("sphinx_revealjs").origin).with_name("_static")  # type: ignore[union-attr, arg-type]
        write_atomically(
            site / slides.FOLDER / "reveal" / Path(name).name, (assets / "revealjs" / name).read_bytes()
        )
    for path, notebook in notebooks.items():
        page = pages.notebook_page(path, notebook, known, colab, has_slides=path in decks)
        write_atomically(source / path, nbformat.writes(page))
    for path, data in docs.items():
        write_atomically(source / path, pages.with_known_links(data.decode("utf-8-sig"), path, known))
    write_atomically(source / "glossary.md", pages.glossary(notebooks))
    write_atomically(
        source / slides.FOLDER / "index.md", pages.slides_index({path: notebooks[path] for path in decks})
    )
    write_atomically(source / "index.md", pages.front_page(notebooks, list(docs)))


def _sphinx(source: Path, site: Path) -> list[str]:
    from sphinx.application import Sphinx
    from sphinx.util.console import nocolor
    from sphinx.util.docutils import docutils_namespace

    nocolor()
    said = io.StringIO()
    with docutils_namespace():
        Sphinx(source, None, site, source.with_name("trees"), "html", dict(SETTINGS), None, said).build()
    return said.getvalue().replace(f"{source}/", "").splitlines()
