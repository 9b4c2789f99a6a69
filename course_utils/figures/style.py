"""The colours that all figures share, and the functions that start and finish a figure."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text

from course_utils.figures.labels import drawable

# This is Okabe and Ito's palette. Colour-blind readers can tell its colours apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#BBBBBB"
SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)


@dataclass(frozen=True)
class Picture:
    """A rendered figure. A notebook shows the image, and gives `alt` to readers who can't see it."""

    png: bytes
    alt: str

    def __repr__(self) -> str:
        return self.alt

    def _repr_png_(self) -> tuple[str, dict[str, str]]:
        return base64.b64encode(self.png).decode(), {"alt": self.alt}


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (8, 3.6), **options: Any
) -> tuple[Figure, Any]:
    """Create a figure and its axes, as `plt.subplots` does, but without pyplot's global state."""
    figure = Figure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    axes = figure.subplots(rows, columns, **options)
    for axis in figure.axes:
        axis.set_prop_cycle(color=SERIES)
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def render(figure: Figure, alt: str, title: str = "") -> Picture:
    """Render a finished figure as a PNG with alt text. A `title` goes above all its panels."""
    if title:
        figure.suptitle(title)
    for text in figure.findobj(Text):
        text.set_text(drawable(text.get_text()))
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return Picture(buffer.getvalue(), alt)
