"""What the figures of softmax and decoding share: bars over tokens, and sliders that redraw a picture."""

import base64
import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets

from course_utils.figures.panel import advice
from course_utils.figures.style import BLUE, Picture, token_label

Decode = Callable[[int], str]  # from an id to its text, as `tokenizer.decode`


def percent(share: float) -> str:
    """A share in few digits, which reads 0% or 100% only when it is exactly that.

    >>> percent(0.5), percent(0.046), percent(1e-9)
    ('50%', '4.6%', '<0.1%')
    """
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def token_bars(
    axis: Any, tokens: Sequence[str], probs: Sequence[float], colours: str | Sequence[str] = BLUE
) -> None:
    """One bar for each token, from the top down, each with its probability written beside it."""
    rows = range(len(tokens))
    axis.bar_label(axis.barh(rows, probs, color=colours), [percent(p) for p in probs], padding=2, fontsize=8)
    axis.set_yticks(rows, [token_label(token) for token in tokens], fontsize=9)
    axis.set(ylim=(len(tokens) - 0.4, -0.6), xlim=(0, 1.2), xticks=[0, 0.5, 1], xlabel="probability")


class _Live(ipywidgets.VBox):
    def __repr__(self) -> str:  # what a reader on GitHub sees
        return "Run this cell in Jupyter or Colab to move the sliders."


def live_picture(draw: Callable[..., Picture], **controls: Any) -> ipywidgets.VBox:
    """The controls above the picture that `draw` makes of their values, redrawn when one changes."""
    # In a narrow window the picture scrolls, since its labels could not be read at a smaller size.
    image = ipywidgets.HTML(layout={"overflow": "auto", "max_width": "98%"})

    def redraw(_: object = None) -> None:
        drawn = draw(**{name: control.value for name, control in controls.items()})
        source = "data:image/png;base64," + base64.b64encode(drawn.png).decode()
        image.value = (
            f'<img src="{source}" alt="{html.escape(drawn.alt)}" style="max-width:max(100%, 700px)">'
        )

    for control in controls.values():
        control.layout.flex, control.style.description_width = "0 0 auto", "4em"
        control.observe(redraw, "value")
    redraw()
    panel = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
    return _Live([panel, image, advice()])


def slider(name: str, options: Sequence[Any], value: Any) -> ipywidgets.SelectionSlider:
    """A slider over chosen values. It reports on release, since a redraw is slower than a drag."""
    return ipywidgets.SelectionSlider(description=name, options=options, value=value, continuous_update=False)
