"""Lesson 08: attention by hand and in a real model, the block, and the cache."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import torch
from matplotlib.patches import Rectangle
from torch import Tensor

from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_html, tint
from course_utils.figures.panel import Panel
from course_utils.figures.style import BLUE, GREY, ORANGE, SKY, Picture, canvas, picture, token_label
from course_utils.pieces import pieces

MAX_TOKENS = 200  # in the explorer


def tables_picture(tables: Mapping[str, Tensor], tokens: Sequence[str], title: str) -> Picture:
    """Small tables with a row for each query and a column for each key. `-inf` is grey."""
    figure, axes = canvas(1, len(tables), (9, 3.3), sharey=True, squeeze=False)
    labels = list(map(token_label, tokens))
    for axis, (name, table) in zip(axes[0], tables.items(), strict=True):
        values = np.ma.masked_invalid(table.numpy())
        axis.set_facecolor(tint(GREY))
        axis.imshow(values, cmap="Blues", vmin=min(0, values.min()), vmax=1.8 * values.max())
        for (row, column), value in np.ndenumerate(table.numpy()):
            axis.text(column, row, f"{value:.2f}".replace("-inf", "−inf"), ha="center", va="center")
        axis.set_xticks(range(len(labels)), labels)
        axis.set_yticks(range(len(labels)), labels)
        axis.set(xlabel="key", title=name)
    axes[0, 0].set_ylabel("query")
    figure.suptitle(title)
    told = "; ".join(f"{name}: {table.double().round(decimals=2).tolist()}" for name, table in tables.items())
    return picture(figure, f"Tables with a row for each query. {title}. {told}.")


def patterns_picture(patterns: Mapping[str, Tensor], tokens: Sequence[str], title: str) -> Picture:
    """Some heads' weights on one text."""
    figure, axes = canvas(1, len(patterns), (9.6, 4.1), sharey=True, squeeze=False)
    labels, told = list(map(token_label, tokens)), []
    for axis, (name, weights) in zip(axes[0], patterns.items(), strict=True):
        image = axis.imshow(weights.numpy(), cmap="Blues", vmin=0, vmax=1)
        axis.set_xticks(range(len(labels)), labels, rotation=90, size=9)
        axis.set_yticks(range(len(labels)), labels, size=9)
        axis.set_xlabel("key: the token that is read")
        axis.set_title(name, size=10)
        told.append(f"{name}: each query's strongest key is at {weights.argmax(-1).tolist()}")
    axes[0, 0].set_ylabel("query: the token that reads")
    figure.colorbar(image, ax=axes[0], shrink=0.6, label="weight")
    figure.suptitle(title)
    return picture(figure, f"Heat maps. {title}. {'; '.join(told)}.")


def attention_explorer(model: Any, tokenizer: Any, text: str, block: int = 0, head: int = 0) -> Panel:
    """What the last token of the reader's text reads, in any head. The model must give its weights."""

    def render(typed: str, block: int, head: int) -> str:
        parts = pieces(tokenizer, typed)
        if not 1 <= len(parts) <= MAX_TOKENS:
            raise CourseError(f"Type 1 to {MAX_TOKENS} tokens, not {len(parts):,}.")
        with torch.no_grad():
            output = model.base_model(torch.tensor([[part.id for part in parts]]), output_attentions=True)
        weights = output.attentions[block][0, head, -1].tolist()
        colours, below = [tint(BLUE, 0.7 * w) for w in weights], [f"{w:.0%}" for w in weights]
        return chips_html([Row("What the last token reads.", parts, "", colours, below)])

    sizes = {
        "block": (block, model.config.num_hidden_layers),
        "head": (head, model.config.num_attention_heads),
    }
    sliders = (
        widgets.IntSlider(value, 0, size - 1, description=name, continuous_update=False)
        for name, (value, size) in sizes.items()
    )
    panel = Panel(render, text, 2000, *sliders)
    panel.box.continuous_update = False
    return panel


def positions_picture(table: Tensor) -> Picture:
    """The cosine between each two rows of a table of positions."""
    figure, axis = canvas(size=(6, 4.4))
    unit = torch.nn.functional.normalize(table)
    image = axis.imshow((unit @ unit.T).numpy(), cmap="PuOr", vmin=-1, vmax=1)
    figure.colorbar(image, label="cosine similarity")
    title = "Positions that lie near each other have learned similar vectors"
    axis.set(xlabel="position", ylabel="position")
    figure.suptitle(title)
    return picture(figure, f"Heat map of cosines, with a band of high values along the diagonal. {title}.")


def block_picture() -> Picture:
    figure, axis = canvas(size=(9.4, 2.9))
    arrow = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0}
    axis.annotate("", (9.6, 0), (0, 0), arrowprops=arrow | {"lw": 3})
    axis.text(0, -0.3, "vectors in")
    axis.text(9.6, -0.3, "vectors out", ha="right")
    axis.text(4.8, -0.3, "the residual stream", ha="center", style="italic")
    steps = [(0.5, "attention", "mixes positions", ORANGE), (5, "feed-forward", "each position alone", SKY)]
    for x, name, job, colour in steps:
        axis.plot([x, x, x + 3.8, x + 3.8], [0, 1, 1, 0.5], color="black", lw=1.2, zorder=0)
        axis.annotate("", (x + 3.8, 0.16), (x + 3.8, 0.5), arrowprops=arrow)
        for left, width, label, fill in [
            (0.25, 1.2, "LayerNorm", GREY),
            (1.7, 1.85, f"{name}\n({job})", colour),
        ]:
            axis.add_patch(Rectangle((x + left, 0.7), width, 0.6, facecolor=tint(fill, 0.5)))
            axis.text(x + left + width / 2, 1, label, ha="center", va="center")
        circle = {"boxstyle": "circle", "facecolor": "white"}
        axis.text(x + 3.8, 0, "+", ha="center", va="center", size=14, bbox=circle)
    title = "A block: each layer reads a normalized copy, and adds its result to the stream"
    axis.set(title=title, xlim=(-0.1, 9.7), ylim=(-0.5, 1.5))
    axis.set_axis_off()
    return picture(figure, f"Diagram. {title}. Attention comes first, and the feed-forward layer second.")


def cache_picture(lengths: Sequence[int], seconds: Mapping[str, Sequence[float]]) -> Picture:
    figure, axis = canvas()
    for (name, own), marker in zip(seconds.items(), "os", strict=True):
        axis.plot(lengths, [1000 * s for s in own], marker=marker, label=name)
    title = "With a cache, the next token costs nearly the same however long the text is"
    axis.set(title=title, xlabel="tokens so far", ylabel="milliseconds for the next token", ylim=(0, None))
    axis.legend(frameon=False)
    told = "; ".join(
        f"{name}: from {1000 * s[0]:.0f} to {1000 * s[-1]:.0f} ms" for name, s in seconds.items()
    )
    return picture(figure, f"Line chart. {title}. {told}.")
