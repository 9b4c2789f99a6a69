"""Calls that an answer may not make. They are seen as they happen, so no source text or alias matters."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any

from torch.overrides import TorchFunctionMode

BUILT_INS: dict[str, re.Pattern[str]] = {}
HINTS: dict[str, str] = {}
HARNESS = ("course_utils.checks", "course_utils.sandbox")
LIBRARIES = ("scipy.", "sklearn.")

BUILT_IN_HINT = "This exercise rules out {}. Build it from simpler operations."
COURSE_HINT = "An answer that calls the course's own library earns nothing. Read it, then write your own."


def rule_out(exercise: str, names: str, what: str) -> None:
    """Ban torch's, scipy's and sklearn's functions whose names match the pattern `names`."""
    BUILT_INS[exercise], HINTS[exercise] = re.compile(names), BUILT_IN_HINT.format(what)


class _TorchWatcher(TorchFunctionMode):
    def __init__(self, banned: re.Pattern[str], hint: str, found: dict[str, str]) -> None:
        super().__init__()
        self.banned, self.hint, self.found = banned, hint, found

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if self.banned.search(name := getattr(func, "__name__", "")):
            self.found[f"torch's {name}"] = self.hint
        return func(*args, **(kwargs or {}))


@contextmanager
def banned_calls(exercise: str) -> Iterator[dict[str, str]]:
    """Collect the banned functions that the block calls, each with its hint."""
    found: dict[str, str] = {}
    banned, hint = BUILT_INS.get(exercise), HINTS.get(exercise, BUILT_IN_HINT.format("that function"))

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            module, name = str(frame.f_globals.get("__name__")), frame.f_code.co_name
            if module.startswith("course_utils.") and not module.startswith(HARNESS):
                found[f"{module}.{name}"] = COURSE_HINT
            elif banned and module.startswith(LIBRARIES) and banned.search(name):
                found[f"{module.partition('.')[0]}'s {name}"] = hint

    previous = sys.getprofile()
    with _TorchWatcher(banned, hint, found) if banned else nullcontext():
        sys.setprofile(watch)
        try:
            yield found
        finally:
            sys.setprofile(previous)
