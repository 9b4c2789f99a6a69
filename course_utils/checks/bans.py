"""Calls that an answer may not make. They are seen as they happen, so no source text or alias matters."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any

from torch.overrides import TorchFunctionMode

SOFTMAX_IN_DISGUISE = re.compile("softmax|softmin|cross_entropy")
BUILT_INS = {"softmax": SOFTMAX_IN_DISGUISE, "log_softmax": SOFTMAX_IN_DISGUISE}
LIBRARIES = ("scipy.", "sklearn.")

BUILT_IN_HINT = "This exercise rules out a ready-made softmax. Build it from simpler operations."
COURSE_HINT = "An answer that calls the course's own library earns nothing. Read it, then write your own."


class _TorchWatcher(TorchFunctionMode):
    def __init__(self, banned: re.Pattern[str], found: dict[str, str]) -> None:
        super().__init__()
        self.banned, self.found = banned, found

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if self.banned.search(name := getattr(func, "__name__", "")):
            self.found[f"torch's {name}"] = BUILT_IN_HINT
        return func(*args, **(kwargs or {}))


@contextmanager
def banned_calls(exercise: str) -> Iterator[dict[str, str]]:
    """Collect the banned functions that the block calls, each with its hint."""
    found: dict[str, str] = {}
    banned = BUILT_INS.get(exercise)

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            module, name = str(frame.f_globals.get("__name__")), frame.f_code.co_name
            if module.startswith("course_utils.") and not module.startswith("course_utils.checks"):
                found[f"{module}.{name}"] = COURSE_HINT
            elif banned and module.startswith(LIBRARIES) and banned.search(name):
                found[f"{module.partition('.')[0]}'s {name}"] = BUILT_IN_HINT

    previous = sys.getprofile()
    with _TorchWatcher(banned, found) if banned else nullcontext():
        sys.setprofile(watch)
        try:
            yield found
        finally:
            sys.setprofile(previous)
