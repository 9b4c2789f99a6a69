"""Figures of where floating point gives out."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from course_utils.figures.style import BLUE, GREY, ORANGE, SKY, VERMILION, Picture, canvas, picture


def exp_window(dtype: torch.dtype) -> tuple[float, float]:
    """Below the first number exp rounds to 0; above the second it is infinite."""
    info = torch.finfo(dtype)
    smallest = math.log(info.smallest_normal) + math.log(info.eps)  # of the smallest subnormal number
    return smallest - math.log(2), math.log(info.max)


def float_window(cases: Mapping[str, Tensor]) -> Picture:
    """The span of each set of logits, against the inputs for which exp gives a usable number."""
    figure, axis = canvas(size=(9, 1.9 + 0.45 * len(cases)))
    low, high = exp_window(torch.float32)
    half_low, half_high = exp_window(torch.float16)
    axis.axvspan(low, high, color=SKY, alpha=0.25, lw=0, label=f"float32: {low:.1f} to {high:.1f}")
    axis.axvspan(
        half_low, half_high, color=SKY, alpha=0.7, lw=0, label=f"float16: {half_low:.1f} to {half_high:.1f}"
    )
    verdicts = []
    for row, (name, logits) in enumerate(cases.items()):
        worst, best = float(logits.min()), float(logits.max())
        verdict = "0 / 0" if best < low else "inf / inf" if best > high else "works"
        colour = BLUE if verdict == "works" else VERMILION
        axis.plot([worst, best], [row, row], color=colour, linewidth=4, solid_capstyle="butt")
        axis.plot(best, row, "o", color=colour, markersize=9)
        axis.annotate(verdict, (best, row), (9, 0), textcoords="offset points", va="center")
        verdicts.append(f"{name}: {worst:.0f} to {best:.0f}, {verdict}")
    axis.margins(x=0.14)
    axis.text(low, -0.65, "← exp gives 0 ", ha="right", va="center")
    axis.text(high, -0.65, " exp gives inf →", va="center")
    axis.set_yticks(range(len(cases)), list(cases))
    axis.set(ylim=(len(cases) - 0.4, -1), ylabel="what goes into exp")
    axis.set_xlabel("from the worst logit to the best (the dot); verdicts are for float32")
    axis.set_title("The formula works only while the best logit is inside the window")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return picture(
        figure,
        f"Spans of logits against the window from {low:.1f} to {high:.1f} in which exp works in float32. "
        f"{'; '.join(verdicts)}.",
    )


def log_routes(gaps: Tensor, routes: Mapping[str, Tensor]) -> Picture:
    """Up to three ways to compute the log-probability of a token that trails the best by each of `gaps`."""
    figure, axis = canvas(size=(8, 3.8))
    looks = [(GREY, 7, "-"), (BLUE, 2, "-"), (ORANGE, 2, "--")]
    endings = []
    for (name, values), (colour, width, dashes) in zip(routes.items(), looks, strict=False):
        finite = values.isfinite()
        axis.plot(gaps[finite], values[finite], dashes, color=colour, linewidth=width, label=name)
        gap, last = float(gaps[finite][-1]), float(values[finite][-1])
        if finite.all():
            endings.append(f"{name} ends at {last:.1f}")
            axis.annotate(f"{last:.1f}", (gap, last), (8, 0), textcoords="offset points", va="center")
        else:
            endings.append(f"{name} is -inf past a gap of {gap:.0f}")
            axis.annotate("", (gap, last - 45), (gap, last), arrowprops={"arrowstyle": "->", "color": colour})
            axis.text(gap - 2, last - 35, f"−inf past a gap of {gap:.0f}", color=colour, ha="right")
    axis.margins(x=0.08)
    axis.set(xlabel="how far the token's logit is below the best", ylabel="log-probability (nats)")
    axis.set_title("A log taken after softmax breaks off, and an epsilon hides the break")
    axis.legend(frameon=False, loc="lower left")
    return picture(figure, f"Log-probability against the gap to the best logit. {'; '.join(endings)}.")
