"""Figures of what softmax does: the scores, the two steps, the axis, and calibration."""

from collections.abc import Mapping, Sequence

import torch
from matplotlib.ticker import MaxNLocator
from torch import Tensor

from course_utils.figures.distributions import Decode, percent, token_bars
from course_utils.figures.style import BLUE, GREY, ORANGE, VERMILION, Picture, canvas, picture, token_label


def scores_and_probabilities(logits: Tensor, decode: Decode, shown: int = 10) -> Picture:
    figure, (left, right) = canvas(1, 2, (9, 3.6), width_ratios=(3, 2))
    probs, ids = logits.softmax(-1).topk(shown)
    tokens = [decode(i) for i in ids.tolist()]
    low, high = float(logits.min()), float(logits.max())
    counts, _, _ = left.hist(logits.numpy(), bins=60, color=GREY)
    left.plot(logits[ids], [0] * shown, "|", color=BLUE, markersize=16, clip_on=False)
    left.annotate(
        f"{token_label(tokens[0])}\n{high:.1f}",
        (high, 0.04 * max(counts)),
        (high, 0.3 * max(counts)),
        ha="center",
        color=BLUE,
        arrowprops={"arrowstyle": "->", "color": BLUE},
    )
    left.set(xlabel="logit", ylabel="number of tokens", title=f"All {len(logits):,} scores")
    token_bars(right, tokens, probs.tolist())
    right.set(xlim=(0, 1.25 * float(probs[0])), ylabel="next token", title=f"The best {shown}, after softmax")
    right.xaxis.set_major_locator(MaxNLocator(4))
    title = f"The best score is {high:.1f}, and it means a probability of {percent(float(probs[0]))}"
    figure.suptitle(title)
    return picture(
        figure,
        f"{title}. A histogram of {len(logits):,} logits from {low:.1f} to {high:.1f}, beside bars of the "
        f"{shown} likeliest tokens, led by {tokens[0]!r}.",
    )


def softmax_steps(tokens: Sequence[str], scores: Tensor) -> Picture:
    figure, axes = canvas(1, 3, (9, 2.9), sharey=True)
    total = float(scores.exp().sum())
    panels = [
        (scores, GREY, "Scores: any sign", "logit z"),
        (scores.exp(), ORANGE, f"1. exp: all positive, sum {total:.2f}", "exp(z)"),
        (scores.softmax(-1), BLUE, f"2. Divide by {total:.2f}: sum 1", "probability"),
    ]
    for axis, (values, colour, heading, unit) in zip(axes, panels, strict=True):
        axis.bar_label(axis.barh(range(len(tokens)), values.tolist(), color=colour), fmt="%.2f", padding=2)
        axis.axvline(0, color="black", linewidth=0.8)
        axis.margins(x=0.3)
        axis.set_title(heading, fontsize=10)
        axis.set_xlabel(unit)
    axes[0].set_yticks(range(len(tokens)), [token_label(token) for token in tokens])
    axes[0].set_ylabel("next token")
    axes[0].invert_yaxis()
    figure.suptitle("Softmax keeps the order, and turns gaps into ratios")
    stages = [f"{unit}: {', '.join(f'{v:.2f}' for v in values)}" for values, _, _, unit in panels]
    return picture(figure, f"Three bar charts of the same {len(tokens)} tokens. {'; '.join(stages)}.")


def row_sums(tables: Mapping[str, Tensor]) -> Picture:
    """Tables that should hold one distribution a row, each row with its sum."""
    figure, axes = canvas(1, len(tables), (3.1 * len(tables), 3.2), squeeze=False)
    verdicts = []
    for axis, (name, table) in zip(axes[0], tables.items(), strict=True):
        rows, columns = table.shape
        axis.imshow(table.tolist(), cmap="Blues", vmin=0, vmax=1)
        for r, row in enumerate(table.tolist()):
            for c, value in enumerate(row):
                ink = "white" if value > 0.55 else "black"
                axis.text(c, r, f"{value:.2f}", ha="center", va="center", color=ink)
            ink = "black" if abs(sum(row) - 1) < 1e-4 else VERMILION
            axis.text(columns, r, f"{sum(row):.2f}", ha="center", va="center", color=ink, weight="bold")
        axis.set_xticks(range(columns + 1), [*map(str, range(columns)), "sum"])
        axis.set(yticks=range(rows), xlabel="token", ylabel="prompt", title=name)
        axis.set_xlim(-0.5, columns + 0.5)
        verdicts.append(f"{name}: rows sum to {', '.join(f'{s:.2f}' for s in table.sum(-1))}")
    figure.suptitle("Each row must sum to 1")
    return picture(figure, f"Shaded tables with a sum beside each row. {'; '.join(verdicts)}.")


def reliability(claimed: Tensor, right: Tensor, bins: int) -> list[tuple[float, float, int]]:
    """For each band of probability that holds a guess: the mean claim, the share right, and how many."""
    band = (claimed * bins).long().clamp(max=bins - 1)
    groups = [band == b for b in torch.unique(band)]
    return [(float(claimed[g].mean()), float(right[g].float().mean()), int(g.sum())) for g in groups]


def calibration(claimed: Tensor, right: Tensor, bins: int = 5) -> Picture:
    figure, axis = canvas(size=(6.4, 4.2))
    points = reliability(claimed, right, bins)
    axis.plot([0, 1], [0, 1], "--", color=GREY, label="perfect calibration")
    axis.plot([p[0] for p in points], [p[1] for p in points], "o-", color=BLUE, label="this model")
    for said, was, count in points:
        axis.annotate(f"{count:,} guesses", (said, was), (7, -12), textcoords="offset points", fontsize=9)
    mean, share = float(claimed.mean()), float(right.float().mean())
    title = f"The model claims {mean:.1%} on average, and is right {share:.1%} of the time"
    axis.set(xlabel="probability given to the best guess", ylabel="share of guesses that were right")
    axis.set(xlim=(0, 1.12), ylim=(0, 1.02))
    axis.legend(frameon=False, loc="upper left")
    figure.suptitle(title)
    pairs = "; ".join(f"claims {said:.0%}, right {was:.0%}" for said, was, _ in points)
    return picture(figure, f"{title}. Accuracy against claimed probability, beside the diagonal: {pairs}.")
