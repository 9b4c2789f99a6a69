"""Lesson 01: what real tokenizers make of a text, and of a batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch, Rectangle
from torch import Tensor

from course_utils.figures.chips import Row, chips_html, chips_picture, tint, write
from course_utils.figures.panel import Panel
from course_utils.figures.style import GREY, SERIES, SKY, VERMILION, Picture, canvas, picture
from course_utils.pieces import piece, pieces

Tokenizers = Mapping[str, Any]

PLAYGROUND_LIMIT = 20_000  # characters


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tokens_picture(tokenizer: Any, texts: Sequence[str], title: str) -> Picture:
    """Several texts under one tokenizer."""
    cuts = [(text, pieces(tokenizer, text)) for text in texts]
    rows = [Row(repr(text), parts, counted(len(parts), "token")) for text, parts in cuts]
    return chips_picture(rows, title, "Each chip is a token, above its id. ␣ is a space.")


def _side_by_side(tokenizers: Tokenizers, text: str) -> list[Row]:
    cuts = {name: pieces(tokenizer, text, special=True) for name, tokenizer in tokenizers.items()}
    return [Row(name, parts, counted(len(parts), "token")) for name, parts in cuts.items()]


def playground_picture(tokenizers: Tokenizers, text: str) -> Picture:
    """One text under several tokenizers."""
    return chips_picture(
        _side_by_side(tokenizers, text),
        "One text, and each tokenizer has its own ids for it",
        "Grey: a special token. Dashed: part of a character, as bytes. ␣ is a space. ## continues a word.",
    )


def playground(tokenizers: Tokenizers, text: str = "") -> Panel:
    """`playground_picture` for whatever the reader types."""
    return Panel(lambda typed: chips_html(_side_by_side(tokenizers, typed)), text, PLAYGROUND_LIMIT)


def cost_picture(tokenizers: Tokenizers, texts: Mapping[str, str]) -> Picture:
    """Tokens for each version of a text. The title compares the dearest version with the first."""
    figure, axis = canvas(size=(9.4, 3.8))
    width, told, counts = 0.8 / len(tokenizers), [], {}
    for place, (name, tokenizer) in enumerate(tokenizers.items()):
        cuts = [pieces(tokenizer, text) for text in texts.values()]
        counts[name] = total = np.array([len(parts) for parts in cuts])
        lost = np.array([sum(part.kind == "unknown" for part in parts) for parts in cuts])
        x = np.arange(len(texts)) - 0.4 + (place + 0.5) * width
        bars = axis.bar(x, total, width * 0.92, color=SERIES[place % len(SERIES)], label=name)
        axis.bar(
            x, lost, width * 0.92, bottom=total - lost, color="white", edgecolor="black", hatch="////", lw=0
        )
        labels = [
            f"{n} ({unknown} UNK)" if unknown else str(n) for n, unknown in zip(total, lost, strict=True)
        ]
        axis.bar_label(bars, [label.replace(" (", "\n(") for label in labels], padding=2, size=9)
        told.append(f"{name}: " + ", ".join(map("{} {}".format, texts, labels)))
    name, total = next(iter(counts.items()))
    versions = list(texts)
    title = (
        f"{name} spends {total.max() / total[0]:.1f} times as many tokens "
        f"on the {versions[total.argmax()]} as on the {versions[0]}"
    )
    axis.set_xticks(range(len(texts)), [f"{key}\n{len(text)} characters" for key, text in texts.items()])
    axis.set(title=title, xlabel="version of the text", ylabel="tokens")
    axis.set_ylim(0, 1.2 * max(total.max() for total in counts.values()))
    unknown = Patch(facecolor="white", edgecolor="black", hatch="////", label="unknown: the text is lost")
    handles = [*axis.get_legend_handles_labels()[0], *([unknown] if "UNK" in "".join(told) else [])]
    axis.legend(handles=handles, frameon=False, loc="upper left")
    return picture(figure, f"Bar chart. {title}. {'; '.join(told)}.")


def batch_picture(tokenizer: Any, ids: Tensor, masks: Mapping[str, Tensor], title: str) -> Picture:
    """A padded batch under each mask. Where a mask differs from the first, the cell is marked as wrong."""
    rows, columns = ids.shape
    figure, axes = canvas(len(masks), size=(9.4, 0.6 + len(masks) * (0.85 + 0.5 * rows)), squeeze=False)
    right, told = next(iter(masks.values())).bool(), []
    for axis, (name, mask) in zip(axes[:, 0], masks.items(), strict=True):
        wrong = mask.bool() != right
        for row, column in np.ndindex(rows, columns):
            kept, bad = int(mask[row, column]), bool(wrong[row, column])
            fill = tint(VERMILION, 0.7) if bad else tint(SKY if kept else GREY)
            axis.add_patch(Rectangle((column - 0.48, row - 0.46), 0.96, 0.92, facecolor=fill))
            write(axis, column, row - 0.17, piece(tokenizer, int(ids[row, column])).text, size=9)
            write(axis, column, row + 0.2, f"mask {kept}: wrong" if bad else f"mask {kept}", size=8)
        axis.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), xlabel="position", ylabel="text")
        axis.set(xticks=range(columns), yticks=range(rows))
        axis.set_title(name, size=10, loc="left")
        told.append(f"{name}: {mask.int().tolist()}")
    figure.suptitle(title)
    return picture(figure, f"{title}. A grid of {rows} texts by {columns} positions. {'; '.join(told)}.")
