"""Turn the pictures in a student's Markdown into attachments, so that their data does not count as text."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from course_utils.execution.cells import BASE64, IMAGES, Cell

Pictures = dict[str, dict[str, str]]  # {name: {MIME type: base64 data}}, like a cell's attachments.

# Every pattern has bounded or disjoint parts, so that no text can make the search slow.
DATA_URI = re.compile(
    r"data:([\w.+/-]{1,100})(?:;[\w=-]{1,50}){0,3};base64,((?:[\w+/=%-]++(?:\n(?=[\w+/=]++[\n)\"']))?)++)"
)
HTML_IMAGE = re.compile(
    r"""<img\s[^<>]{0,500}?(?<![\w-])src\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s<>]+))[^<>]{0,500}>""", re.I
)
LINK_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,200})\]: *<?(attachment:[^\s>]+)>?.*$", re.MULTILINE)
REFERENCE_IMAGE = re.compile(r"!\[([^\[\]\n]{0,500})\](?:\[([^\[\]\n]{0,200})\]|(?!\())")
INLINE_IMAGE = re.compile(
    r"""!\[([^\[\]\n]{0,500})\]\(<?((?:[^()<>"\n]|\([^()\n]{0,50}\)){1,500})>?(?: ?"[^"\n]{0,500}")?\)"""
)
ATTACHMENT_NAME = re.compile(r"attachment:(\w+\.\w+)")


@dataclass
class PictureExtractor:
    """Collects one answer's pictures. Each is named by a hash, since Jupyter calls them all image.png."""

    pictures: Pictures = field(default_factory=dict)
    missing: int = 0  # The number of pictures that the text refers to, but that cannot be shown.

    def extract(self, text: str, cell: Cell) -> str:
        """Collect the pictures, and return `text` with each written as ![description](attachment:name)."""
        text = DATA_URI.sub(lambda uri: f"attachment:{self._add({uri[1].lower(): unquote(uri[2])})}", text)
        text = HTML_IMAGE.sub(lambda tag: f"![picture]({tag[1] or tag[2] or tag[3]})", text)
        defined = {label.casefold(): address for label, address in LINK_DEFINITION.findall(text)}

        def inline_reference(found: re.Match[str]) -> str:
            address = defined.get((found[2] or found[1]).casefold())
            return f"![{found[1]}]({address})" if address else found[0]

        texts = f"{text}\0{unquote(text)}"  # A name in a link may be percent-encoded.
        renamed = {old: self._add(p) for old, p in cell.attachments.items() if f"attachment:{old}" in texts}

        def as_attachment(found: re.Match[str]) -> str:
            if (address := found[2].strip()).startswith(("http://", "https://")):
                return found[0]
            name = address.removeprefix("attachment:")
            name = renamed.get(name) or renamed.get(unquote(name), name)
            if name in self.pictures:
                return f"![{found[1]}](attachment:{name})"
            self.missing += 1  # Formgrader fails on an attachment that is not there.
            return f"[picture that cannot be shown: {found[1]}]"

        text = LINK_DEFINITION.sub("", text)
        text = REFERENCE_IMAGE.sub(inline_reference, text)
        text = INLINE_IMAGE.sub(as_attachment, text)
        # A picture that was given as a link, or as plain data, is shown below the text.
        drawn = {found[2] for found in INLINE_IMAGE.finditer(text)}
        others = [name for name in dict.fromkeys(ATTACHMENT_NAME.findall(text)) if name in self.pictures]
        below = [f"![picture](attachment:{name})" for name in others if f"attachment:{name}" not in drawn]
        text = re.sub(r"attachment:(?!\s)([\w.]*)", lambda a: a[0] if a[1] in self.pictures else a[1], text)
        return "\n\n".join([text, *below])

    def extract_outputs(self, cell: Cell) -> list[str]:
        """Collect the pictures in a code cell's saved output, and return a line of Markdown for each."""
        return [f"![output](attachment:{name})" for figure in cell.figures if (name := self._add(figure))]

    def _add(self, picture: dict[str, str]) -> str:
        """Store a picture and return its name, or "" if a browser could not show it."""
        [(kind, data)] = picture.items()
        kind, data = kind.replace("/jpg", "/jpeg"), "".join(data.split())
        if kind not in IMAGES or not BASE64.fullmatch(data):
            return ""
        name = f"{hashlib.sha256(data.encode()).hexdigest()[:12]}.{re.findall('[a-z]+', kind)[1]}"
        self.pictures[name] = {kind: data}
        return name
