"""The frame of a widget in which the reader types a text and sees what becomes of it."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from course_utils.errors import CourseError

# A widget stays on the page when its kernel is gone, and can't tell. So this is always there.
ADVICE = "Not responding? After a restart, run the notebook again from the top down to this cell."


def advice() -> widgets.HTML:
    return widgets.HTML(f'<p style="font-size:smaller;line-height:1.4;margin:4px 0">{ADVICE}</p>')


class Panel(widgets.VBox):
    """A text box and any other controls, above the HTML that `render(text, *their values)` returns."""

    def __init__(self, render: Callable[..., str], text: str, limit: int, *controls: Any) -> None:
        self.box = widgets.Textarea(text, rows=2, placeholder="Type here", layout={"width": "98%"})
        self.view = widgets.HTML(layout={"width": "98%"})
        self._render, self._limit, self._controls = render, limit, controls
        super().__init__([self.box, *controls, self.view, advice()])
        for control in (self.box, *controls):
            control.observe(self._refresh, "value")
        self._refresh()

    def _refresh(self, _change: object = None) -> None:
        text = self.box.value
        try:
            if len(text) > self._limit:
                raise CourseError(f"That is {len(text):,} characters, and this box takes {self._limit:,}.")
            self.view.value = self._render(text, *(control.value for control in self._controls))
        except CourseError as error:
            self.view.value = html.escape(str(error))

    def __repr__(self) -> str:
        return "Run this cell in Jupyter or Colab to try your own text."
