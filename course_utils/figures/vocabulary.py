"""Lesson 02: what the size and kind of a vocabulary cost, from the tables of `vocabularies.measure`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.ticker import EngFormatter
from tokenizers import Tokenizer
from tokenizers.decoders import ByteLevel

from course_utils.figures.chips import Row, chips_picture
from course_utils.figures.style import BLUE, GREY, SERIES, Picture, canvas, picture
from course_utils.figures.tokens import counted
from course_utils.pieces import Piece, piece_of_bytes, token_bytes, visible
from course_utils.vocabularies import UNK

_SHORT = EngFormatter(sep="")


def tradeoff_picture(table: pd.DataFrame, dim: int) -> Picture:
    """Length and unknown tokens against the size of the vocabulary, and so of its embedding."""
    figure, (length, lost) = canvas(1, 2, size=(9.4, 4.4))
    told = []
    for (kind, rows), colour, marker in zip(
        table.groupby("kind", sort=False), SERIES, "os^Dv<", strict=False
    ):
        for axis, column in ((length, "tokens"), (lost, "unknown")):
            look = {"marker": marker, "markersize": 12 if len(rows) == 1 else 6, "color": colour}
            axis.plot(rows["size"], rows[column], label=kind, clip_on=False, **look)
        ends = rows.iloc[sorted({0, len(rows) - 1})]
        for row in ends.itertuples():
            told.append(f"{kind}, {row.size:,} entries: {row.tokens:.0f} tokens, {row.unknown:.1f} unknown")
    for axis in (length, lost):
        axis.set(xscale="log", xlabel="tokens in the vocabulary", ylim=(0, None))
        axis.xaxis.set_major_formatter(_SHORT)
        above = axis.secondary_xaxis("top", (lambda size: size * dim, lambda count: count / dim))
        above.set_xlabel(f"parameters of the embedding, at {dim} per token")
        above.xaxis.set_major_formatter(_SHORT)
        axis.grid(axis="y", color=GREY, alpha=0.4)
    length.set_ylabel("tokens per 100 words")
    lost.set_ylabel("unknown tokens per 100 words")
    length.legend(frameon=False)
    title = "More parameters buy subwords a shorter text, and whole words fewer unknowns"
    figure.suptitle(title)
    return picture(figure, f"Two line charts. {title}. Per 100 words: {'; '.join(told)}.")


def _pieces(tokenizer: Tokenizer, text: str) -> list[Piece]:
    tokens = tokenizer.encode(text).tokens
    if isinstance(tokenizer.decoder, ByteLevel):
        return [piece_of_bytes(token_bytes(token)) for token in tokens]
    return [Piece(visible(token), kind="unknown" if token == UNK else "text") for token in tokens]


def typo_picture(tokenizers: Mapping[str, Tokenizer], clean: str, mistyped: str) -> Picture:
    """One text and its mistyped twin under each tokenizer."""
    rows = []
    for kind, tokenizer in tokenizers.items():
        for label, text in ((kind, clean), ("with typos", mistyped)):
            parts = _pieces(tokenizer, text)
            rows.append(Row(label, parts, counted(len(parts), "token")))
    return chips_picture(
        rows,
        "A typo loses a word, splits a subword, and only reorders characters",
        "Each chip is a token. ␣ is a space.",
    )


def typo_cost_picture(clean: pd.DataFrame, mistyped: pd.DataFrame) -> Picture:
    """Two measurements of the same tokenizers, on a text before and after typos."""
    figure, axes = canvas(1, 2, size=(9.4, 3.4))
    x, told = np.arange(len(clean)), []
    for axis, column, name in zip(axes, ("tokens", "unknown"), ("tokens", "unknown tokens"), strict=True):
        for shift, table, label, colour in (
            (-0.2, clean, "clean", GREY),
            (0.2, mistyped, "with typos", BLUE),
        ):
            bars = axis.bar(x + shift, table[column], 0.38, color=colour, label=label)
            axis.bar_label(bars, fmt="%.0f" if column == "tokens" else "%.1f", padding=2)
        axis.set_xticks(x, [f"{row.kind}\n({row.size:,})" for row in clean.itertuples()])
        axis.set(xlabel="vocabulary (and its size)", ylabel=f"{name} per 100 words")
        axis.margins(y=0.12)
        growth = mistyped[column] - clean[column]
        told.append(f"{growth.max():.0f} {name} with {clean['kind'][growth.idxmax()]}")
    axes[0].legend(frameon=False)
    title = f"Per 100 words, typos add {told[0]} and {told[1]}"
    figure.suptitle(title)
    return picture(figure, f"Two bar charts. {title}.")
