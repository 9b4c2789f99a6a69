"""Figures of what top-k, top-p and min-p do to one distribution."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets
import torch
from matplotlib.patches import Patch
from torch import Tensor
from transformers import MinPLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from course_utils.figures.distributions import Decode, live_picture, percent, slider, token_bars
from course_utils.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    VERMILION,
    Picture,
    canvas,
    picture,
    text_label,
    token_label,
)

KEY = [Patch(color=BLUE, label="kept"), Patch(color=GREY, label="dropped")]


def _count(n: int) -> str:
    return f"{n:,} token{'' if n == 1 else 's'}"


def _best(logits: Tensor) -> Tensor:
    return logits.topk(min(8, len(logits))).indices


def _kept_bars(axis: Any, probs: Tensor, kept: Tensor, ids: Tensor, decode: Decode) -> None:
    """The tokens `ids`, coloured by their fate, and one bar each for the kept and the dropped of the rest."""
    tail = torch.ones_like(kept).index_fill(0, ids, False)
    tokens = [decode(i) for i in ids.tolist()]
    heights = [*probs[ids].tolist(), float(probs[tail & kept].sum()), float(probs[tail & ~kept].sum())]
    colours = [*(BLUE if kept[i] else GREY for i in ids), BLUE, GREY]
    token_bars(axis, [*tokens, "", ""], heights, colours)
    for row, stays in enumerate([*kept[ids], (tail & kept).any()]):
        if stays:  # a band, since a short bar hardly shows its colour
            axis.axhspan(row - 0.5, row + 0.5, color=BLUE, alpha=0.13, lw=0, zorder=0)
    axis.set_yticks(range(len(heights)), [*map(token_label, tokens), "others, kept", "others, dropped"])


def _survivors(logits: Tensor, filtered: Tensor) -> str:
    kept = filtered.isfinite()
    probs = logits.double().softmax(-1)
    return f"keeps {_count(int(kept.sum()))}, {percent(1 - float(probs[~kept].sum()))}"


def filter_grid(
    prompts: Mapping[str, Tensor], filtered: Mapping[str, Mapping[str, Tensor]], decode: Decode
) -> Picture:
    """A row a prompt and a column a filter. `filtered[name][prompt]` holds what that filter left."""
    figure, axes = canvas(
        len(prompts), len(filtered), (9.5, 0.7 + 3 * len(prompts)), sharey="row", squeeze=False
    )
    said = []
    for row, (prompt, logits) in zip(axes, prompts.items(), strict=True):
        for axis, (name, left) in zip(row, filtered.items(), strict=True):
            _kept_bars(axis, logits.softmax(-1), left[prompt].isfinite(), _best(logits), decode)
            axis.set_title(f"{name}\n{_survivors(logits, left[prompt])}", fontsize=10)
            said.append(f"after {prompt!r}, {name} {_survivors(logits, left[prompt])}")
        row[0].set_ylabel(f"“{text_label(prompt)}”")
    figure.suptitle("Top-k keeps a fixed number; top-p and min-p follow the model's doubt")
    figure.legend(handles=KEY, loc="outside lower center", ncols=2, frameon=False)
    return picture(figure, f"Bars of kept and dropped tokens, with the probability kept: {'; '.join(said)}.")


def nucleus_steps(tokens: Sequence[str], probs: Tensor, kept: Tensor, p: float) -> Picture:
    """The running total as a staircase, with the last token kept marked."""
    figure, axis = canvas(size=(8, 3.7))
    ranked, order = probs.sort(descending=True)
    totals, count = ranked.cumsum(0), int(kept.sum())
    colours = [*[BLUE] * (count - 1), ORANGE, *[GREY] * (len(tokens) - count)]
    bars = axis.bar(range(len(tokens)), ranked.tolist(), bottom=(totals - ranked).tolist(), color=colours)
    axis.bar_label(bars, [f"{total:.2f}" for total in totals], padding=2)
    axis.axhline(p, color=VERMILION, linestyle="--")
    axis.text(-0.4, p + 0.02, f"p = {p:g}", color=VERMILION)
    axis.set_xticks(range(len(tokens)), [token_label(tokens[i]) for i in order])
    axis.set(ylim=(0, 1.1), xlabel="tokens, most probable first", ylabel="running total of probability")
    axis.set_title("The token that crosses p stays: without it the total falls short")
    axis.legend(handles=[KEY[0], Patch(color=ORANGE, label="crosses p: kept"), KEY[1]], frameon=False, loc=4)
    return picture(
        figure,
        f"A staircase of running totals. {tokens[int(order[count - 1])]!r} takes the total from "
        f"{totals[count - 1] - ranked[count - 1]:.2f} to {totals[count - 1]:.2f}, across p = {p:g}, "
        "and is the last token kept.",
    )


def filter_orders(tokens: Sequence[str], chains: Sequence[Mapping[str, Tensor]]) -> Picture:
    """A row a chain of filters, with the distribution after each stage."""
    figure, axes = canvas(
        len(chains), len(chains[0]), (9, 0.5 + 2.1 * len(chains)), sharey=True, squeeze=False
    )
    order = next(iter(chains[0].values())).argsort(descending=True)
    said = []
    for row, chain in zip(axes, chains, strict=True):
        for axis, (name, logits) in zip(row, chain.items(), strict=True):
            colour = ORANGE if axis is row[-1] else BLUE
            token_bars(axis, [tokens[i] for i in order], logits.softmax(-1)[order].tolist(), colour)
            count = _count(int(logits.isfinite().sum()))
            axis.set_title(f"{name}: {count}", fontsize=10)
        row[0].set_ylabel("token")
        said.append(f"{', '.join(chain)}: {count}")
    figure.suptitle("Each filter sees the probabilities that the one before it left")
    return picture(figure, f"Rows of bar charts, one for each stage. {'; '.join(said)}.")


def filtered_picture(
    logits: Tensor, decode: Decode, temperature: float, k: int, p: float, min_p: float
) -> Picture:
    """Temperature, then top-k, top-p and min-p, as transformers chains them. k = 0 turns top-k off."""
    heated = logits.double() / temperature
    left = heated[None]
    warpers: list[Any] = [TopKLogitsWarper(k or len(logits)), TopPLogitsWarper(p), MinPLogitsWarper(min_p)]
    for warper in warpers:
        left = warper(None, left)
    figure, (before, after) = canvas(1, 2, (9, 3.8), sharey=True)
    kept = left[0].isfinite()
    _kept_bars(before, heated.softmax(-1), kept, _best(logits), decode)
    _kept_bars(after, left[0].softmax(-1), kept, _best(logits), decode)
    before.set(ylabel="next token", title="Before the cut")
    after.set_title("What is sampled from")
    title = (
        f"T = {temperature:g}, k = {k or 'off'}, p = {p:g}, min-p = {min_p:g}: {_survivors(heated, left[0])}"
    )
    figure.suptitle(f"{title} of the probability")
    figure.legend(handles=KEY, loc="outside lower center", ncols=2, frameon=False)
    return picture(
        figure, f"Bars of the likeliest tokens before and after the cut. {title} of the probability."
    )


def filter_sliders(prompts: Mapping[str, Tensor], decode: Decode) -> ipywidgets.VBox:
    return live_picture(
        lambda prompt, **settings: filtered_picture(prompts[prompt], decode, **settings),
        prompt=ipywidgets.Dropdown(description="prompt", options=list(prompts)),
        temperature=slider("T", [0.3, 0.5, 0.7, 1.0, 1.3, 1.5, 2.0, 3.0], 1.0),
        k=slider("top-k", [*((str(k), k) for k in (1, 2, 3, 5, 8, 20, 50, 200, 1000)), ("off", 0)], 50),
        p=slider("top-p", [0.01, 0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0], 0.9),
        min_p=slider("min-p", [0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0], 0.0),
    )
