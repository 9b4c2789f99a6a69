"""A comment or an essay as HTML: its Markdown and its maths are rendered, and any HTML in it stays text."""

import html
import re
from collections.abc import Mapping
from xml.etree.ElementTree import tostring

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

FUNCTIONS = ("ln", "log", "exp", "cos", "sin")
UNSAFE_ATTRIBUTES = ("href", "style", "class", "id")


class _Renderer(mistune.HTMLRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        """Name a picture for `prose` to put in. The page loads nothing from elsewhere."""
        if name := re.fullmatch(r"attachment:([\w.]+)", url):
            return f'<img alt="{html.escape(Markup(text).striptags())}" src="attachment:{name[1]}">'
        return f"[image: {text}]"


def prose(text: str, pictures: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """Render Markdown, with the `pictures` that it names as attachments.

    >>> print(prose("**Why** <b>so</b>?"), end="")
    <p><strong>Why</strong> &lt;b&gt;so&lt;/b&gt;?</p>
    """

    def embedded(tag: re.Match[str]) -> str:
        for kind, data in (pictures or {}).get(tag[2], {}).items():
            return f'<img alt="{tag[1]}" src="{html.escape(f"data:{kind};base64,{data}")}">'
        return f"[image: {tag[1]}]"

    return Markup(re.sub(r'<img alt="([^"]*)" src="attachment:([\w.]+)">', embedded, str(_markdown(text))))


def mathml(display: str, latex: str) -> str:
    """MathML, which a browser draws with no script. The converter's own string would let tags through."""
    try:
        tree = convert_to_element(latex, display=display)
    except Exception:  # It has an error of its own for each fault in the LaTeX.
        return f"<code>{html.escape(latex)}</code>"
    for node in tree.iter():
        node.text = node.text and html.unescape(node.text)
        node.attrib = {k: html.unescape(v) for k, v in node.attrib.items() if k not in UNSAFE_ATTRIBUTES}
        if node.text in FUNCTIONS:  # which would otherwise touch their neighbours, as in 0ln0
            node.tag, node.attrib = "mo", {"lspace": "0.17em", "rspace": "0.17em"}
    return tostring(tree, encoding="unicode", short_empty_elements=False)


_renderer = _Renderer(escape=True)
_markdown = mistune.create_markdown(
    renderer=_renderer, hard_wrap=True, plugins=["math", "table", "strikethrough"]
)
_renderer.register("inline_math", lambda _, latex: mathml("inline", latex))
_renderer.register("block_math", lambda _, latex: mathml("block", latex))
