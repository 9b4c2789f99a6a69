"""Lesson 00b: what reductions, broadcasting and `gather` do to small tensors."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import Any

from matplotlib.patches import Rectangle
from torch import Tensor

from course_utils.errors import CourseError
from course_utils.figures.chips import tint
from course_utils.figures.panel import Panel
from course_utils.figures.style import BLUE, GREY, ORANGE, SKY, Picture, canvas, picture

Cell = tuple[int, int]


def _grid(axis: Any, values: Tensor, middle: float, fills: Mapping[Cell, str]) -> None:
    """A vector is drawn as one row, since that is how broadcasting takes it."""
    for r, row in enumerate(values.reshape(-1, values.shape[-1]).tolist()):
        for c, value in enumerate(row):
            x = middle + c - (len(row) - 1) / 2
            axis.add_patch(
                Rectangle((x - 0.47, r - 0.47), 0.94, 0.94, facecolor=fills.get((r, c), tint(SKY)))
            )
            axis.text(x, r, f"{value:.3g}", ha="center", va="center", size=12)


def tensors_picture(
    tensors: Mapping[str, Tensor], title: str, fills: Mapping[str, Mapping[Cell, str]] | None = None
) -> Picture:
    """Vectors and matrices side by side, each under its name and its shape."""
    widths = [max(values.shape[-1], 0.13 * len(name), 1.5) + 0.8 for name, values in tensors.items()]
    height = max(values.numel() // values.shape[-1] for values in tensors.values())
    figure, axis = canvas(size=(9, 1.2 + 0.6 * height))
    for (name, values), end, width in zip(tensors.items(), accumulate(widths), widths, strict=True):
        _grid(axis, values, end - width / 2, (fills or {}).get(name, {}))
        axis.text(end - width / 2, -0.6, f"{name}\nshape {tuple(values.shape)}", ha="center", va="bottom")
    axis.set(xlim=(0, sum(widths)), ylim=(height - 0.5, -1.4), aspect="equal")
    axis.set_axis_off()
    figure.suptitle(title)
    told = "; ".join(f"{name} is {values.tolist()}" for name, values in tensors.items())
    return picture(figure, f"Grids of numbers. {title}. {told}.")


def broadcast_picture(table: Tensor, other: Tensor, title: str) -> Picture:
    """`table + other`, with the copies of `other` in grey."""
    own = other.reshape(-1, other.shape[-1]).shape
    copies = {
        (r, c): tint(ORANGE, 0.6) if r < own[0] and c < own[1] else tint(GREY)
        for r in range(table.shape[0])
        for c in range(table.shape[1])
    }
    shown = {"x": table, "y": other, "y, stretched": other.expand_as(table), "x + y": table + other}
    return tensors_picture(shown, title, {"y": copies, "y, stretched": copies})


def gather_picture(table: Tensor, index: Tensor) -> Picture:
    picked = {(r, c): tint(ORANGE, 0.6) for r, row in enumerate(index.tolist()) for c in row}
    shown = {
        "x": table,
        "index": index,
        "x.gather(-1, index)": table.gather(-1, index),
        "x.scatter(-1, index, 0)": table.scatter(-1, index, 0),
    }
    title = "Each row has its own index: gather reads there, and scatter writes there"
    return tensors_picture(shown, title, {"x": picked, "x.scatter(-1, index, 0)": picked})


def losses_picture(losses: Mapping[str, Sequence[float]], title: str, unit: str = "loss") -> Picture:
    figure, axis = canvas()
    for (name, own), style, colour in zip(losses.items(), ("-", "--"), (BLUE, ORANGE), strict=False):
        axis.plot(own, style, color=colour, label=name)
    axis.set(title=title, xlabel="training step", ylabel=unit, ylim=(0, None))
    axis.legend(frameon=False)
    told = "; ".join(f"{name}: from {own[0]:.2f} to {own[-1]:.2f}" for name, own in losses.items())
    return picture(figure, f"Loss against training step. {title}. {told}.")


def _lined_up(text: str) -> str:
    lines = text.strip().splitlines()
    if len(lines) != 2 or not all(re.fullmatch(r"[0-9,x×()\[\]\s]+", line) for line in lines):
        raise CourseError("Type two shapes, each on its own line, such as (2, 3) and (3,).")
    shapes = [[int(size) for size in re.findall(r"[0-9]+", line)] for line in lines]
    pairs = list(zip_longest(*(shape[::-1] for shape in shapes)))[::-1]
    sizes = [{size for size in pair if size not in (None, 1)} or {1} for pair in pairs]
    result = [str(*own) if len(own) == 1 else "✗" for own in sizes]
    rows: dict[str, Sequence[object]] = {
        "x": [a for a, _ in pairs],
        "y": [b for _, b in pairs],
        "x + y": result,
    }
    cells = (
        f"<tr><th>{name}</th>"
        + "".join(f'<td style="padding:0 1em;text-align:right">{"–" if n is None else n}</td>' for n in row)
        + "</tr>"
        for name, row in rows.items()
    )
    verdict = "An error: at ✗ the sizes differ, and neither is 1." if "✗" in result else "These broadcast."
    return f"<table>{''.join(cells)}</table>{html.escape(verdict)}"


def shapes_explorer(text: str = "(2, 5, 4)\n(5, 1)") -> Panel:
    """Two shapes that the reader types, lined up from the right."""
    return Panel(_lined_up, text, 200)
