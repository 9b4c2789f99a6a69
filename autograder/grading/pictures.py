"""Take the pictures out of a student's text, so that they are shown and do not count as words."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from course_utils.execution.cells import BASE64, IMAGES, Cell

Pictures = dict[str, dict[str, str]]  # As a cell's attachments: by name, the base64 data by its MIME type.

# Every pattern has bounded or disjoint parts, so that no text can make the search slow.
DATA_URI = re.compile(
    r"data:([\w.+/-]{1,100})(?:;[\w=-]{1,50}){0,3};base64,((?:[\w+/=%-]++(?:\n(?=[\w+/=]++[\n)\"']))?)++)"
)
HTML_IMAGE = re.compile(
    r"""<img\s[^<>]{0,500}?(?<![\w-])src\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s<>]+))[^<>]{0,500}>""", re.I
)
DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,200})\]: *<?(attachment:[^\s>]+)>?.*$", re.MULTILINE)
REFERENCE = re.compile(r"!\[([^\[\]\n]{0,500})\](?:\[([^\[\]\n]{0,200})\]|(?!\())")
IMAGE = re.compile(
    r"""!\[([^\[\]\n]{0,500})\]\(<?((?:[^()<>"\n]|\([^()\n]{0,50}\)){1,500})>?(?: ?"[^"\n]{0,500}")?\)"""
)
NAMED = re.compile(r"attachment:(\w+\.\w+)")


@dataclass
class Gallery:
    """The pictures of one answer. Each is named by its content, since every pasted one is image.png."""

    pictures: Pictures = field(default_factory=dict)
    missing: int = 0  # How many the text refers to, but the notebook does not hold in a form that we show.

    def take(self, text: str, cell: Cell) -> str:
        """Return `text` with each picture written as ![description](attachment:name)."""
        text = DATA_URI.sub(lambda uri: f"attachment:{self._add({uri[1].lower(): unquote(uri[2])})}", text)
        text = HTML_IMAGE.sub(lambda tag: f"![picture]({tag[1] or tag[2] or tag[3]})", text)
        defined = {label.casefold(): address for label, address in DEFINITION.findall(text)}

        def inline(found: re.Match[str]) -> str:
            address = defined.get((found[2] or found[1]).casefold())
            return f"![{found[1]}]({address})" if address else found[0]

        attached = {name: self._add(picture) for name, picture in cell.images.items() if _names(text, name)}

        def shown(found: re.Match[str]) -> str:
            if (address := found[2].strip()).startswith(("http://", "https://")):
                return found[0]
            name = address.removeprefix("attachment:")
            name = attached.get(name) or attached.get(unquote(name), name)
            if name in self.pictures:
                return f"![{found[1]}](attachment:{name})"
            self.missing += 1  # Formgrader fails on an attachment that is not there.
            return f"[picture that cannot be shown: {found[1]}]"

        text = IMAGE.sub(shown, REFERENCE.sub(inline, DEFINITION.sub("", text)))
        # One that was given as a link, or as bare data, is shown under the text.
        drawn = {found[2] for found in IMAGE.finditer(text)}
        others = [name for name in dict.fromkeys(NAMED.findall(text)) if name in self.pictures]
        below = [f"![picture](attachment:{name})" for name in others if f"attachment:{name}" not in drawn]
        text = re.sub(r"attachment:(?!\s)([\w.]*)", lambda a: a[0] if a[1] in self.pictures else a[1], text)
        return "\n\n".join([text, *below])

    def take_figures(self, cell: Cell) -> list[str]:
        """Return a line of Markdown for each picture in a code cell's saved output."""
        return [f"![output](attachment:{name})" for figure in cell.figures if (name := self._add(figure))]

    def _add(self, picture: dict[str, str]) -> str:
        [(kind, data)] = picture.items()
        kind, data = kind.replace("/jpg", "/jpeg"), "".join(data.split())
        if kind not in IMAGES or not BASE64.fullmatch(data):
            return ""
        name = f"{hashlib.sha256(data.encode()).hexdigest()[:12]}.{re.findall('[a-z]+', kind)[1]}"
        self.pictures[name] = {kind: data}
        return name


def _names(text: str, attachment: str) -> bool:
    return f"attachment:{attachment}" in text or f"attachment:{attachment}" in unquote(text)
