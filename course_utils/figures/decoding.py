"""Figures of generated text: its loops, its draws, its end, and its place in a batch."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import torch
from matplotlib.patches import Patch, Rectangle
from torch import Tensor

from course_utils.figures.distributions import percent
from course_utils.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    SERIES,
    SKY,
    VERMILION,
    Picture,
    canvas,
    picture,
    token_label,
)


def repeats(ids: Sequence[object], n: int = 4) -> list[bool]:
    """For each token, whether it ends a run of `n` tokens that has occurred before.

    >>> repeats("ababa", n=2)
    [False, False, False, True, True]
    """
    runs = [tuple(ids[max(0, end - n) : end]) for end in range(1, len(ids) + 1)]
    return [run in runs[:place] for place, run in enumerate(runs)]


def _along_text(axis: Any, tokens: Sequence[str], heights: Tensor, colours: str | Sequence[str]) -> None:
    axis.bar(range(len(tokens)), heights.tolist(), color=colours)
    labels, rotation = [token_label(token) for token in tokens], 90 if len(tokens) > 15 else 0
    axis.set_xticks(range(len(tokens)), labels, rotation=rotation, fontsize=9)
    axis.set_xlim(-0.7, len(tokens) - 0.3)


def loop_confidence(tokens: Sequence[str], probs: Tensor, repeated: Sequence[bool]) -> Picture:
    """The probability of each token of a text that repeats itself, as it was chosen."""
    figure, axis = canvas(size=(9.5, 3.9))
    _along_text(axis, tokens, probs, [ORANGE if again else BLUE for again in repeated])
    first, last = float(probs[:10].mean()), float(probs[-10:].mean())
    title = f"The first ten tokens average a probability of {percent(first)}, the last ten {percent(last)}"
    axis.set(ylim=(0, 1), xlabel="token chosen, in order", ylabel="its probability", title=title)
    key = [Patch(color=BLUE, label="new"), Patch(color=ORANGE, label="ends a run\nseen before")]
    axis.legend(handles=key, frameon=False, loc="upper left")
    return picture(
        figure, f"{title}. One bar for each token; {sum(repeated)} of {len(tokens)} repeat earlier text."
    )


def darts(tokens: Sequence[str], probs: Tensor, throws: Tensor, landed: Tensor, shown: int = 12) -> Picture:
    """The unit interval cut by probability with the first throws on it, and the share that each token won."""
    figure, (line, tally) = canvas(2, 1, (8.5, 4.6), height_ratios=(2, 3))
    colours, edges = SERIES[: len(tokens)], probs.cumsum(0)
    line.barh(
        0,
        probs.tolist(),
        left=(edges - probs).tolist(),
        color=colours,
        alpha=0.55,
        edgecolor="white",
        height=1,
    )
    for token, middle in zip(tokens, (edges - probs / 2).tolist(), strict=True):
        line.text(middle, 0, token_label(token), ha="center", va="center", fontsize=9)
    first = throws[:shown].sort().values
    line.plot(first, 0.65 + 0.25 * (torch.arange(len(first)) % 2), "v", color="black")  # on two levels
    line.set(xlim=(0, 1), ylim=(-0.5, 1.1), yticks=[], xticks=[0, *edges.tolist()])
    line.set(xlabel="running total of probability", title=f"The first {shown} darts")
    line.spines["left"].set_visible(False)
    shares, places = torch.bincount(landed, minlength=len(tokens)) / len(landed), range(len(tokens))
    tally.bar(places, shares.tolist(), color=colours, alpha=0.55)
    tally.plot(places, probs, "_", color="black", markersize=40, markeredgewidth=2)
    tally.set_xticks(places, [token_label(token) for token in tokens])
    tally.set(xlabel="token", ylabel="share of the darts")
    tally.set_title(f"All {len(landed):,} darts (black line: the probability)")
    title = "Each token is hit about as often as its probability says"
    figure.suptitle(title)
    said = [f"{t!r} {s:.1%} for {p:.0%}" for t, s, p in zip(tokens, shares, probs, strict=True)]
    return picture(figure, f"{title}. Darts on a line from 0 to 1, and their tally: {', '.join(said)}.")


def repetition_curve(rates: Mapping[float, Sequence[float]]) -> Picture:
    """For each temperature, the share of repeated tokens in each text."""
    figure, axis = canvas(size=(8, 3.9))
    for n, (temperature, texts) in enumerate(rates.items()):
        spread = [temperature + 0.005 * (i - (len(texts) - 1) / 2) for i in range(len(texts))]
        axis.plot(spread, texts, "o", color=SKY, markersize=5, label=None if n else "one text")
    means = {temperature: fmean(texts) for temperature, texts in rates.items()}
    axis.plot(list(means), list(means.values()), "s-", color=VERMILION, label="mean")
    axis.set_xticks(list(rates), [f"{t:g}" if t else "0 (greedy)" for t in rates])
    axis.set(xlabel="temperature T", ylabel="share of tokens that repeat a run", ylim=(-0.03, 1))
    axis.set_title("Heat makes loops rarer, by degrees")
    axis.legend(frameon=False)
    said = ", ".join(f"{mean:.0%} at T = {t:g}" for t, mean in means.items())
    return picture(figure, f"Repetition rate against temperature, a dot a text. The mean is {said}.")


def eos_along(tokens: Sequence[str], chances: Tensor) -> Picture:
    """The probability that the text ends, after each of its tokens."""
    figure, axis = canvas(size=(9.5, 3.2))
    _along_text(axis, tokens, chances, BLUE)
    for place, chance in enumerate(chances.tolist()):
        if chance >= 0.01:
            axis.annotate(percent(chance), (place, chance), (0, 2), textcoords="offset points", ha="center")
    peak = int(chances.argmax())
    title = (
        f"EOS is a token like any other, and its probability here peaks at {percent(float(chances[peak]))}"
    )
    axis.set(xlabel="last token read", ylabel="probability that EOS is next", title=title)
    axis.margins(y=0.12)
    return picture(
        figure,
        f"{title}, after token {peak + 1}, {tokens[peak]!r}. One bar for each of {len(tokens)} tokens.",
    )


def padded_batches(batches: Mapping[str, Sequence[Sequence[str | None]]]) -> Picture:
    """Batches as grids of tokens, with None for padding, and a frame on the column that generation reads."""
    figure, axes = canvas(len(batches), 1, (8.5, 0.5 + 1.7 * len(batches)), squeeze=False)
    said = []
    for axis, (name, rows) in zip(axes[:, 0], batches.items(), strict=True):
        width = len(rows[0])
        for r, row in enumerate(rows):
            for c, token in enumerate(row):
                fill = GREY if token is None else SKY
                axis.add_patch(Rectangle((c - 0.47, r - 0.42), 0.94, 0.84, color=fill, alpha=0.5, lw=0))
                axis.text(c, r, "PAD" if token is None else token_label(token), ha="center", va="center")
        bad = sum(row[-1] is None for row in rows)
        ink = VERMILION if bad else BLUE
        axis.add_patch(Rectangle((width - 1.5, -0.5), 1, len(rows), fill=False, edgecolor=ink, linewidth=2.5))
        said.append(f"{name}: {bad} of {len(rows)} rows end in padding")
        axis.set(xlim=(-0.55, width - 0.45), ylim=(len(rows) - 0.4, -0.6), title=said[-1])
        axis.set(xticks=range(width), yticks=range(len(rows)), xlabel="position", ylabel="row")
    figure.suptitle("The next token is predicted from the framed column")
    return picture(figure, f"Grids of tokens with the last column framed. {'; '.join(said)}.")
