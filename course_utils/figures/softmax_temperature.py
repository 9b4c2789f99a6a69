"""Figures of temperature and entropy."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets
import torch
from torch import Tensor

from course_utils.figures.distributions import Decode, live_picture, percent, slider, token_bars
from course_utils.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    SERIES,
    Picture,
    canvas,
    picture,
    text_label,
    token_label,
)

TEMPERATURES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0, 5.0, 10.0, 100.0)


def _heated(logits: Tensor, temperature: float) -> Tensor:
    return (logits.double() / temperature).softmax(-1)


def _nats(logits: Tensor, temperature: float) -> float:
    return float(torch.special.entr(_heated(logits, temperature)).sum())


def _bars(axis: Any, logits: Tensor, decode: Decode, temperature: float, shown: int = 8) -> str:
    """Draw the best tokens and the rest as one bar, and say in words what was drawn."""
    probs = _heated(logits, temperature)
    ids = logits.topk(min(shown, len(logits) - 1)).indices
    tokens, rest = [decode(i) for i in ids.tolist()], float(probs.index_fill(0, ids, 0).sum())
    token_bars(axis, [*tokens, ""], [*probs[ids].tolist(), min(rest, 1)], [BLUE] * len(ids) + [GREY])
    axis.set_yticks(range(len(ids) + 1), [*map(token_label, tokens), f"{len(logits) - len(ids):,} others"])
    axis.set_title(f"T = {temperature:g}")
    return (
        f"At T = {temperature:g}, {tokens[0]!r} has {percent(float(probs.max()))}, the tail {percent(rest)}"
    )


def temperature_panels(logits: Tensor, decode: Decode, temperatures: Sequence[float]) -> Picture:
    figure, axes = canvas(1, len(temperatures), (9.5, 3.5), sharey=True, squeeze=False)
    said = [_bars(axis, logits, decode, t) for axis, t in zip(axes[0], temperatures, strict=True)]
    axes[0, 0].set_ylabel("next token")
    figure.suptitle("Cold feeds the leader, heat feeds the tail, and the order never changes")
    return picture(figure, f"Bars of the likeliest tokens, and one for the tail. {'. '.join(said)}.")


def _sweep(axis: Any) -> list[float]:
    """Make the x axis one of temperature, and give the points at which to draw."""
    ticks = [0.01, 0.1, 1, 10, 100]
    axis.set(xscale="log", xlim=(ticks[0], ticks[-1]), xlabel="temperature T (log scale)")
    axis.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    return torch.logspace(-2, 2, 81).tolist()


def temperature_river(logits: Tensor, decode: Decode, shown: int = 5) -> Picture:
    """How the whole probability is shared out, at every temperature."""
    figure, axis = canvas(size=(8.5, 3.6))
    sweep, ids = _sweep(axis), logits.topk(shown).indices
    shares = torch.stack([_heated(logits, t)[ids] for t in sweep]).T
    tokens = [decode(i) for i in ids.tolist()]
    names = [*map(token_label, tokens), f"{len(logits) - shown:,} others"]
    rest = 1 - shares.sum(0)
    colours = [*SERIES[:shown], GREY]
    axis.stackplot(sweep, *shares, rest, labels=names, colors=colours, edgecolor="white", linewidth=0.5)
    axis.axvline(1, color="black", linestyle=":")
    axis.set(ylim=(0, 1), ylabel="share of the probability", title="From one token to all tokens alike")
    figure.legend(loc="outside right center", frameon=False, reverse=True)
    return picture(
        figure,
        f"Stacked shares of probability against temperature. At T = 0.01, {tokens[0]!r} has "
        f"{percent(float(shares[0, 0]))}. At T = 100, the tokens outside the best {shown} have "
        f"{percent(float(rest[-1]))}.",
    )


def _entropy_axes(axis: Any, vocabulary: int) -> list[float]:
    ceiling = math.log(vocabulary)
    axis.axhline(ceiling, color=GREY, linestyle="--")
    axis.text(0.012, ceiling * 1.02, f"ln {vocabulary:,} = {ceiling:.2f}", fontsize=9)
    axis.set(ylim=(-0.02 * ceiling, 1.1 * ceiling), ylabel="entropy (nats)")
    return _sweep(axis)


def entropy_curves(prompts: Mapping[str, Tensor]) -> Picture:
    figure, axis = canvas(size=(8.5, 4))
    vocabulary = len(next(iter(prompts.values())))
    sweep, said = _entropy_axes(axis, vocabulary), []
    for n, (prompt, logits) in enumerate(prompts.items()):
        curve, at_one = [_nats(logits, t) for t in sweep], _nats(logits, 1)
        (line,) = axis.plot(sweep, curve, ("-", "--", "-.")[n % 3], label=f"“{text_label(prompt)}”")
        axis.plot(1, at_one, "o", color=line.get_color())
        said.append(f"{at_one:.2f} after {prompt!r}")
    choices = [10**power for power in range(len(str(vocabulary)))]
    side = axis.secondary_yaxis("right")
    side.set_yticks([math.log(n) for n in choices], [f"{n:,}" for n in choices])
    side.set_ylabel("as many equally likely tokens")
    axis.legend(frameon=False, loc="lower right", title="prompt (the dot is T = 1)")
    axis.set_title("Entropy rises with temperature, up to ln V")
    return picture(
        figure,
        f"Entropy against temperature, one rising curve for each prompt, under a ceiling of "
        f"{math.log(vocabulary):.2f} nats. At T = 1 it is {', '.join(said)}.",
    )


def temperature_slider(prompts: Mapping[str, Tensor], decode: Decode) -> ipywidgets.VBox:
    def draw(prompt: str, temperature: float) -> Picture:
        logits = prompts[prompt]
        figure, (left, right) = canvas(1, 2, (9, 3.5))
        said, nats = _bars(left, logits, decode, temperature), _nats(logits, temperature)
        left.set_ylabel("next token")
        sweep = _entropy_axes(right, len(logits))
        right.plot(sweep, [_nats(logits, t) for t in sweep])
        right.plot(temperature, nats, "o", color=ORANGE, markersize=10, clip_on=False)
        choices = math.exp(nats)
        right.set_title(f"{nats:.2f} nats: like {choices:,.{int(choices < 100)}f} equal choices")
        return picture(figure, f"After {prompt!r}. {said}. The entropy is {nats:.2f} nats.")

    menu = ipywidgets.Dropdown(description="prompt", options=list(prompts))
    return live_picture(draw, prompt=menu, temperature=slider("T", TEMPERATURES, 1.0))
