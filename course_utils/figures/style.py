"""The look that all figures share."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.text import Text

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#BBBBBB"
SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)
FONT = "DejaVu Sans Mono"  # ships with matplotlib, as does its default font
MAX_LABEL = 36  # characters


@dataclass(frozen=True)
class Picture:
    """A rendered figure. A notebook shows the image, and gives `alt` to readers who can't see it."""

    png: bytes
    alt: str

    def __repr__(self) -> str:
        return self.alt

    def _repr_png_(self) -> tuple[str, dict[str, str]]:
        return base64.b64encode(self.png).decode(), {"alt": self.alt}


def canvas(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (8, 3.6), **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from `plt.subplots`, but outside pyplot's global state."""
    figure = Figure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    axes = figure.subplots(rows, columns, **options)
    for axis in figure.axes:
        axis.set_prop_cycle(color=SERIES)
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def picture(figure: Figure, alt: str) -> Picture:
    for text in figure.findobj(Text):
        text.set_text(drawable(text.get_text()))
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return Picture(buffer.getvalue(), alt)


def drawable(text: str) -> str:
    """`text` with each character that matplotlib's own fonts lack as its code point.

    >>> drawable("é音")
    'éU+97F3'
    """
    fonts = [get_font(findfont(name)) for name in (FONT, "DejaVu Sans")]
    return "".join(
        c if c == "\n" or all(font.get_char_index(ord(c)) for font in fonts) else f"U+{ord(c):04X}"
        for c in text
    )


def text_label(text: str) -> str:
    """A reader's text for an axis or a legend: short, on one line, and with no `$` to start a formula."""
    shown = drawable(text.replace("\n", "\\n").replace("\t", "\\t"))
    return (shown if len(shown) <= MAX_LABEL else f"…{shown[1 - MAX_LABEL :]}").replace("$", r"\$")


def token_label(text: str) -> str:
    """A token's text for an axis, with white space made visible.

    >>> token_label(" the")
    '␣the'
    """
    return text_label(text.replace(" ", "␣"))
