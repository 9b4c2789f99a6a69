"""Make labels and legends from text and numbers. Any text that a reader types can be drawn."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.patches import Patch

MONOSPACE = "DejaVu Sans Mono"  # This font comes with matplotlib.
MAX_LABEL_LENGTH = 36

Decode = Callable[[int], str]  # Gives the text of a token id, as `tokenizer.decode` does.


def drawable(text: str) -> str:
    """Replace each character that matplotlib's own fonts cannot draw with its code point.

    >>> drawable("é音")
    'éU+97F3'
    """
    fonts = [get_font(findfont(name)) for name in (MONOSPACE, "DejaVu Sans")]
    return "".join(
        c if c == "\n" or all(font.get_char_index(ord(c)) for font in fonts) else f"U+{ord(c):04X}"
        for c in text
    )


def text_label(text: str) -> str:
    """Shorten a text to one line for an axis or a legend. Escape `$`, which would start a formula."""
    label = drawable(text.replace("\n", "\\n").replace("\t", "\\t"))
    if len(label) > MAX_LABEL_LENGTH:
        label = f"…{label[1 - MAX_LABEL_LENGTH :]}"
    return label.replace("$", r"\$")


def token_label(text: str) -> str:
    """Make a label for a token, with its white space visible.

    >>> token_label(" the")
    '␣the'
    """
    return text_label(text.replace(" ", "␣"))


def percent(share: float) -> str:
    """Format a share as a short percentage. Only exactly 0 gives 0%, and only exactly 1 gives 100%.

    >>> percent(0.5), percent(0.046), percent(1e-9)
    ('50%', '4.6%', '<0.1%')
    """
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def pluralize(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 token" or "2 tokens"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def set_token_ticks(axis: Axis, tokens: Iterable[str], **text_options: Any) -> None:
    """Label the positions 0, 1, 2, ... of an x or y axis with tokens."""
    labels = [token_label(token) for token in tokens]
    axis.set_ticks(range(len(labels)), labels, **text_options)


def add_legend(figure: Figure, colours: Mapping[str, str] | None = None, **options: Any) -> None:
    """Add a legend in one row under the figure: of `colours`, or else of all that was drawn with a label."""
    key = [Patch(color=colour, label=label) for label, colour in (colours or {}).items()]
    handles = key or figure.axes[0].get_legend_handles_labels()[0]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False, **options)
