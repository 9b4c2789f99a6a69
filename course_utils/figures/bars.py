"""A few things compared by several measures."""

from collections.abc import Mapping

from course_utils.figures.style import SERIES, Picture, canvas, picture


def bars_picture(panels: Mapping[str, Mapping[str, float]], title: str) -> Picture:
    """The same few things by several measures, with a panel for each measure."""
    figure, axes = canvas(
        1, len(panels), (9, 1.5 + 0.5 * max(map(len, panels.values()))), sharey=True, squeeze=False
    )
    told = []
    for axis, (measure, values), colour in zip(axes[0], panels.items(), SERIES, strict=False):
        texts = [f"{value:z,.{_decimals(value)}f}" for value in values.values()]
        axis.bar_label(axis.barh(list(values), list(values.values()), color=colour), texts, padding=3)
        axis.set(xlabel=measure, ylim=(len(values) - 0.5, -0.5))
        axis.margins(x=0.25)
        told.append(f"{measure}: " + ", ".join(map("{} {}".format, values, texts)))
    figure.suptitle(title)
    return picture(figure, f"Bar charts. {title}. {'; '.join(told)}.")


def _decimals(value: float) -> int:
    """For three digits in all."""
    return 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
