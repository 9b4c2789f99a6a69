"""Tokens as rows of coloured chips: as a picture, and as HTML for widgets."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Rectangle

from course_utils.figures.style import (
    FONT,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Picture,
    canvas,
    drawable,
    picture,
)
from course_utils.pieces import Piece

# Layout is in points. A character of a monospaced font is 0.602 of the font's size wide.
_SIZE, _ID_SIZE, _ADVANCE = 11, 8, 0.602
_LINE, _MARGIN, _GAP = 580, 12, 2


@dataclass(frozen=True)
class Row:
    """A line of chips. By default neighbours differ in colour, and each chip has its id below it."""

    label: str
    pieces: Sequence[Piece]
    note: str = ""
    colours: Sequence[str] | None = None
    below: Sequence[str] | None = None

    def chips(self) -> list[tuple[Piece, str, str]]:
        """Each piece with its colour and what stands below it."""
        colours = self.colours or [_fill(part, place) for place, part in enumerate(self.pieces)]
        below = self.below or ["" if part.id is None else str(part.id) for part in self.pieces]
        return list(zip(self.pieces, colours, below, strict=True))


def tint(colour: str, strength: float = 0.4) -> str:
    """`colour` mixed with white, so that black text on it is easy to read."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))


def _fill(part: Piece, place: int) -> str:
    if part.kind == "unknown":
        return tint(VERMILION, 0.7)
    if part.kind == "special":
        return tint(GREY, 0.6)
    return tint((SKY, ORANGE, GREEN, PURPLE)[place % 4])


def write(axis: Any, x: float, y: float, text: str, **options: Any) -> Any:
    """Centre a token's text on a point, letter for letter."""
    options = {"ha": "center", "va": "center_baseline", "size": _SIZE, **options}
    return axis.text(x, y, drawable(text), family=FONT, parse_math=False, **options)


def _width(text: str, size: float = _SIZE) -> float:
    return _ADVANCE * size * len(drawable(text))


def _chip_width(part: Piece, below: str) -> float:
    return max(_width(part.text), _width(below, _ID_SIZE)) + 6


def _draw_chips(axis: Any, row: Row, left: float, right: float, top: float) -> float:
    """Draw chips between `left` and `right`, on as many lines as they need, and return where they end."""
    line = 36 if any(below for _, _, below in row.chips()) else 22
    x = left
    for part, fill, below in row.chips():
        width = _chip_width(part, below)
        if x + width > right and x > left:
            x, top = left, top + line
        edge = "black" if part.kind == "bytes" else "none"
        axis.add_patch(Rectangle((x, top), width, 20, facecolor=fill, edgecolor=edge, linestyle="--"))
        write(axis, x + width / 2, top + 10, part.text)
        write(axis, x + width / 2, top + 27, below, size=_ID_SIZE, color="#444444")
        x += width + _GAP
    return top + line + 4


def chips_picture(rows: Sequence[Row], title: str, caption: str) -> Picture:
    """Rows of chips, each above its id. `caption` says how to read them."""
    figure, axis = canvas()
    figure.set_layout_engine("none")
    left = max(_width(row.label) for row in rows) + _MARGIN
    longest = max(sum(_chip_width(part, below) + _GAP for part, _, below in row.chips()) for row in rows)
    right = left + min(longest, _LINE)
    end = right + _MARGIN + max(_width(row.note) for row in rows)
    heading = axis.text(end / 2, 16, title, ha="center", va="center", size=12, parse_math=False)
    top = 36.0
    for row in rows:
        write(axis, left - _MARGIN, top + 10, row.label, ha="right")
        write(axis, end, top + 10, row.note, ha="right")
        top = _draw_chips(axis, row, left, right, top)
    footing = axis.text(end / 2, top + 8, caption, ha="center", va="center", size=9, color="#444444")
    prose = max(text.get_window_extent().width for text in (heading, footing)) * 72 / figure.dpi
    width, height = max(end, prose) + 2 * _MARGIN, top + 22
    figure.set_size_inches(width / 72, height / 72)
    axis.set(position=(0, 0, 1, 1), xlim=((end - width) / 2, (end + width) / 2), ylim=(height, 0))
    axis.set_axis_off()
    spelled = (f"{row.label}: {'|'.join(part.text for part in row.pieces)}" for row in rows)
    return picture(figure, f"{title}. {'; '.join(spelled)}.")


def _chip_html(part: Piece, fill: str, below: str) -> str:
    # A chip sets both its ink and its ground, so it reads the same in a light and in a dark theme.
    border = "dashed #000" if part.kind == "bytes" else f"solid {fill}"
    return (
        f'<span style="display:inline-block;margin:1px;padding:1px 3px;border:1px {border};border-radius:3px;'
        f'background:{fill};color:#000;font:14px/1.25 monospace;text-align:center;vertical-align:top">'
        f"<bdi>{html.escape(part.text)}</bdi><br>"
        f'<span style="font-size:11px">{html.escape(below)}</span></span>'
    )


def chips_html(rows: Iterable[Row]) -> str:
    """The rows side by side, each under its label and note. All text is escaped."""
    columns = (
        f'<div style="flex:1 1 200px;min-width:0;overflow-wrap:anywhere">'
        f'<div style="margin:0 1px 4px;border-bottom:1px solid #888">'
        f"<b>{html.escape(row.label)}</b> {html.escape(row.note)}</div>"
        f"{''.join(starmap(_chip_html, row.chips()))}</div>"
        for row in rows
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:12px 28px">{"".join(columns)}</div>'
