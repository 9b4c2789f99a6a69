"""Lessons 06b and 07: the experiments' results."""

import math
from collections.abc import Mapping, Sequence
from statistics import median_low

import pandas as pd

from course_utils.errors import CourseError
from course_utils.experiments.tables import BASELINE, differences
from course_utils.figures.style import BLUE, GREEN, GREY, SERIES, VERMILION, Picture, canvas, picture

VERDICTS = {"better": (GREEN, "^"), "worse": (VERMILION, "v"), "can't be told from 0": (BLUE, "o")}
MEASURES = {
    "tokens_saved": ("fewer tokens (%)", "{:.1f}"),
    "tokens_added": ("tokens added", "{:,.0f}"),
    "characters_a_token": ("characters per old token", "{:.1f}"),
    "drift": ("drift", "{:.2f}"),
    "unseen": ("tokens unseen in training (%)", "{:.1f}"),
    "probe": ("score of the rows alone", "{:.1f}"),
    "spread": ("spread (old rows: 1)", "{:.2f}"),
    "directions": ("directions in use", "{:.0f}"),
    "spelling": ("cosine with the mean", "{:.2f}"),
}


def differences_picture(
    runs: pd.DataFrame, title: str, column: str = "score", *, examples: bool = False
) -> Picture:
    """Each arm's difference from the unadapted model, with its interval, as `differences` gives it."""
    found = differences(runs, column, examples=examples)
    arms = [arm for arm in found.itertuples() if arm.method != BASELINE and str(arm.difference)]
    if not arms:
        raise CourseError("These runs have no arm with an unadapted run of the same seed to compare it with.")
    figure, axis = canvas(size=(8, 1.6 + 0.32 * len(arms)))
    axis.axvline(0, color="black", linewidth=0.8)
    # Very wide intervals must not squeeze the others. They are cut off, but every mean stays in view.
    extents = [max(map(abs, filter(math.isfinite, arm.difference))) for arm in arms]
    means = [abs(arm.difference.mean) for arm in arms]
    reach, legend = 1.1 * max(min(max(extents), 3 * median_low(extents)), *means) or 1, {}
    for place, arm in enumerate(arms):
        mean, low, high = arm.difference
        colour, marker = VERDICTS.get(arm.difference.verdict, (GREY, "s"))
        axis.hlines(place, low, high, color=colour, linewidth=2)
        [legend[arm.difference.verdict]] = axis.plot(mean, place, marker, color=colour, markersize=8)
        for end, arrow in [(low, "<"), (high, ">")]:
            if abs(end) > reach:
                axis.plot(math.copysign(reach, end), place, arrow, color=colour, clip_on=False)
    axis.set_xlim(-reach, reach)
    side = axis.secondary_yaxis("right")
    figures = [", ".join([str(arm.difference), *arm.caveats]) for arm in arms]
    side.set_yticks(range(len(arms)), figures)
    side.tick_params(length=0, pad=8)
    side.spines[:].set_visible(False)
    parts = [[*arm.study.split(", "), arm.method] for arm in arms]
    shared = set.intersection(*(set(own[:-1]) for own in parts))
    labels = [", ".join(part for part in own if part not in shared) for own in parts]
    axis.set_yticks(range(len(arms)), labels)
    split = "test" if column == "score" else "development"
    axis.set(
        xlabel=f"points of {split} F1 above unadapted, with the 95% interval", ylim=(len(arms) - 0.5, -0.5)
    )
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(legend), frameon=False)
    figure.suptitle(title)
    said = "; ".join(f"{label}: {own}" for label, own in zip(labels, figures, strict=True))
    return picture(figure, f"{title}. Differences in {split} F1 from the unadapted model. {said}.")


def measures_picture(rows: Mapping[str, pd.Series], columns: Sequence[str], title: str) -> Picture:
    """Some rows of adaptations.csv, by their labels: a panel of bars for each column."""
    figure, axes = canvas(1, len(columns), (8.5, 1.4 + 0.38 * len(rows)), sharey=True, squeeze=False)
    said = []
    for axis, column, colour in zip(axes[0], columns, SERIES, strict=False):
        name, form = MEASURES[column]
        values = [row[column] for row in rows.values()]
        texts = list(map(form.format, values))
        axis.bar_label(axis.barh(list(rows), values, color=colour), texts, padding=3, size=9)
        axis.set(xlabel=name, ylim=(len(rows) - 0.5, -0.5))
        axis.margins(x=0.3)
        said.append(
            f"{name}: " + ", ".join(f"{label} {text}" for label, text in zip(rows, texts, strict=True))
        )
    figure.suptitle(title)
    return picture(figure, f"{title}. Bar charts of {'; '.join(said)}.")


def curves_picture(curves: Mapping[str, pd.DataFrame], x: str, columns: Sequence[str], title: str) -> Picture:
    """A line for each group of rows of adaptations.csv, and a panel for each column."""
    figure, axes = canvas(1, len(columns), squeeze=False)
    said = []
    for axis, column in zip(axes[0], columns, strict=True):
        name, form = MEASURES[column]
        for (label, rows), marker in zip(curves.items(), "os^Dv*", strict=False):
            rows = rows.sort_values(x)
            axis.plot(rows[x], rows[column], marker=marker, label=label)
            first, last = (form.format(rows[column].iloc[end]) for end in (0, -1))
            said.append(f"{name} for {label} goes from {first} to {last}")
        axis.set(xlabel=MEASURES[x][0], ylabel=name, xlim=(0, None), ylim=(0, None))
    axes[0, 0].legend(frameon=False, loc="lower right")
    figure.suptitle(title)
    return picture(figure, f"{title}. As {MEASURES[x][0]} grows, {'; '.join(said)}.")
