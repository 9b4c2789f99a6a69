"""The figures of lessons 06b and 07, which show the results of the experiments."""

import math
from collections.abc import Mapping, Sequence
from statistics import median_low

import pandas as pd

from course_utils.errors import CourseError
from course_utils.experiments.comparison import Difference
from course_utils.experiments.tables import BASELINE, differences
from course_utils.figures.style import BLUE, GREEN, GREY, SERIES, VERMILION, Picture, new_figure, render

VERDICT_STYLES = {"better": (GREEN, "^"), "worse": (VERMILION, "v"), "can't be told from 0": (BLUE, "o")}
# Each column of adaptations.csv that can be drawn has an axis label and a number format.
COLUMN_STYLES = {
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


def _axis_limit(intervals: Sequence[Difference]) -> float:
    """Choose a limit that shows every mean, but cuts off intervals so wide that they would hide the rest."""
    extents = [max(map(abs, filter(math.isfinite, interval))) for interval in intervals]
    means = [abs(interval.mean) for interval in intervals]
    return 1.1 * max(min(max(extents), 3 * median_low(extents)), *means) or 1


def differences_picture(
    runs: pd.DataFrame, title: str, column: str = "score", *, examples: bool = False
) -> Picture:
    """Draw each method's difference from the unadapted model, with the interval from `differences`."""
    table = differences(runs, column, examples=examples)
    rows = [row for row in table.itertuples() if row.method != BASELINE and str(row.difference)]
    if not rows:
        raise CourseError("These runs have no arm with an unadapted run of the same seed to compare it with.")
    figure, axis = new_figure(size=(8, 1.6 + 0.32 * len(rows)))
    axis.axvline(0, color="black", linewidth=0.8)
    limit, legend = _axis_limit([row.difference for row in rows]), {}
    for y, row in enumerate(rows):
        mean, low, high = row.difference
        colour, marker = VERDICT_STYLES.get(row.difference.verdict, (GREY, "s"))
        axis.hlines(y, low, high, color=colour, linewidth=2)
        [legend[row.difference.verdict]] = axis.plot(mean, y, marker, color=colour, markersize=8)
        for end, arrow in [(low, "<"), (high, ">")]:
            if abs(end) > limit:
                axis.plot(math.copysign(limit, end), y, arrow, color=colour, clip_on=False)
    right_axis = axis.secondary_yaxis("right")
    values = [", ".join([str(row.difference), *row.caveats]) for row in rows]
    right_axis.set_yticks(range(len(rows)), values)
    right_axis.tick_params(length=0, pad=8)
    right_axis.spines[:].set_visible(False)
    # A label leaves out the parts of the study's name that all rows share.
    names = [[*row.study.split(", "), row.method] for row in rows]
    shared = set.intersection(*(set(name[:-1]) for name in names))
    labels = [", ".join(part for part in name if part not in shared) for name in names]
    axis.set_yticks(range(len(rows)), labels)
    split = "test" if column == "score" else "development"
    axis.set_xlabel(f"points of {split} F1 above unadapted, with the 95% interval")
    axis.set(xlim=(-limit, limit), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(legend), frameon=False)
    figure.suptitle(title)
    alt = "; ".join(f"{label}: {value}" for label, value in zip(labels, values, strict=True))
    return render(figure, f"{title}. Differences in {split} F1 from the unadapted model. {alt}.")


def measures_picture(rows: Mapping[str, pd.Series], columns: Sequence[str], title: str) -> Picture:
    """Draw a bar chart for each column, with a bar for each labelled row of adaptations.csv."""
    figure, axes = new_figure(1, len(columns), (8.5, 1.4 + 0.38 * len(rows)), sharey=True, squeeze=False)
    alt = []
    for axis, column, colour in zip(axes[0], columns, SERIES, strict=False):
        name, number_format = COLUMN_STYLES[column]
        values = [row[column] for row in rows.values()]
        texts = list(map(number_format.format, values))
        axis.bar_label(axis.barh(list(rows), values, color=colour), texts, padding=3, size=9)
        axis.set(xlabel=name, ylim=(len(rows) - 0.5, -0.5))
        axis.margins(x=0.3)
        bars = (f"{label} {text}" for label, text in zip(rows, texts, strict=True))
        alt.append(f"{name}: {', '.join(bars)}")
    return render(figure, f"{title}. Bar charts of {'; '.join(alt)}.", title)


def curves_picture(curves: Mapping[str, pd.DataFrame], x: str, columns: Sequence[str], title: str) -> Picture:
    """Plot each column against `x`, with a line for each labelled group of rows of adaptations.csv."""
    figure, axes = new_figure(1, len(columns), squeeze=False)
    x_name, alt = COLUMN_STYLES[x][0], []
    for axis, column in zip(axes[0], columns, strict=True):
        name, number_format = COLUMN_STYLES[column]
        for (label, rows), marker in zip(curves.items(), "os^Dv*", strict=False):
            rows = rows.sort_values(x)
            axis.plot(rows[x], rows[column], marker=marker, label=label)
            first, last = (number_format.format(rows[column].iloc[end]) for end in (0, -1))
            alt.append(f"{name} for {label} goes from {first} to {last}")
        axis.set(xlabel=x_name, ylabel=name, xlim=(0, None), ylim=(0, None))
    axes[0, 0].legend(frameon=False, loc="lower right")
    return render(figure, f"{title}. As {x_name} grows, {'; '.join(alt)}.", title)
