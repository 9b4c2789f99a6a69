"""A Sphinx extension that writes maths as MathML, which a browser draws with no script and no server."""

from typing import Any

from docutils import nodes

from autograder.reports.markdown import mathml


def _inline(writer: Any, node: nodes.math) -> None:
    writer.body.append(mathml("inline", node.astext()))
    raise nodes.SkipNode


def _block(writer: Any, node: nodes.math_block) -> None:
    writer.body.append(f'<div class="formula">{mathml("block", node.astext())}</div>')
    raise nodes.SkipNode


def setup(app: Any) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    return {"parallel_read_safe": True}
