"""A Sphinx extension that writes formulas as MathML, which a browser draws with no script and no server."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from autograder.reports.markdown import to_mathml


def _write_formula(writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    is_block = isinstance(node, nodes.math_block)
    formula = to_mathml("block" if is_block else "inline", node.astext())
    writer.body.append(f'<div class="formula">{formula}</div>' if is_block else formula)
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the renderer. Sphinx calls this when it loads the extension."""
    app.add_html_math_renderer("mathml", (_write_formula, None), (_write_formula, None))
    return {"parallel_read_safe": True}
