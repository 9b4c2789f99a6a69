"""Calls that an answer may not make. They are seen as they happen, so no source text or alias matters."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from course_utils.checks.own_code import own_code, reachable
from course_utils.checks.wording import say

RULED_OUT, LIBRARY, COURSE = BANS = ("slip.ruled-out", "slip.library", "slip.course-library")
BUILT_INS: dict[str, re.Pattern[str]] = {}
WHAT: dict[str, str] = {}
WITHOUT_LIBRARIES: set[str] = set()
HARNESS = ("course_utils.checks", "course_utils.execution")
NUMERICAL = ("scipy", "sklearn")
# By package, the functions that do a whole exercise. The rest of scipy and sklearn are building blocks.
READY_MADE = {
    **dict.fromkeys(
        ["transformers", "tokenizers", "tiktoken", "sentencepiece", "gensim"], re.compile("^[^<]")
    ),
    "scipy": re.compile("^(entropy|ttest_rel|ttest_1samp)$"),
    "sklearn": re.compile("^(kneighbors|fit|log_loss|precision_recall_fscore_support|accuracy_score)$"),
}
CAN_COMPILE = os.environ.get("PYTORCH_JIT") != "0"  # In the sandbox, TorchScript runs as plain Python.
IMPORTING = ("__getattr__", "_get_module")


def rule_out(exercise: str, names: str, what: str) -> None:
    """Ban torch's, scipy's and sklearn's functions whose names match the pattern `names`."""
    BUILT_INS[exercise], WHAT[exercise] = re.compile(names), what


def rule_out_libraries(*exercises: str) -> None:
    """Ban transformers and the other libraries that have these exercises ready-made."""
    WITHOUT_LIBRARIES.update(exercises)


def has_bans(exercise: str) -> bool:
    return exercise in BUILT_INS or exercise in WITHOUT_LIBRARIES


def ban_hint(exercise: str, cause: str) -> str:
    """Word one of the `BANS` for an exercise."""
    return say(cause, what=say(WHAT.get(exercise, "")))


class Watch(TorchFunctionMode):
    """One call of an answer. `banned` maps each banned function that it calls to a cause."""

    def __init__(self, exercise: str, answer: Any) -> None:
        super().__init__()
        self.answer, self.is_own = answer, own_code(answer)
        self.built_ins = BUILT_INS.get(exercise)
        self.ready_made = READY_MADE if exercise in WITHOUT_LIBRARIES else {}
        self.banned: dict[str, str] = {}
        self.failed_built_in: Any = None  # The last function written in C that raised in the answer's code.

    @contextmanager
    def running(self) -> Iterator[None]:
        if self.built_ins and CAN_COMPILE:
            for thing in (self.answer, *reachable(self.answer).values()):
                self._compiled(thing)
        previous = sys.getprofile()
        with self if self.built_ins else nullcontext():
            sys.setprofile(self._event)
            try:
                yield
            finally:
                sys.setprofile(previous)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        self._torch(getattr(func, "__name__", ""))
        return func(*args, **(kwargs or {}))

    def _torch(self, name: str) -> None:
        if self.built_ins and self.built_ins.search(name):
            self.banned[f"torch's {name}"] = RULED_OUT

    def _compiled(self, thing: Any) -> None:
        """TorchScript runs outside Python, where no call is seen, so its graph is read."""
        if issubclass(type(thing), torch.jit.ScriptFunction | torch.jit.ScriptModule):
            for name in re.findall(r"aten::(\w+)", str(thing.inlined_graph)):
                self._torch(name)

    def _event(self, frame: FrameType, event: str, arg: Any) -> None:
        if event == "call":
            self._called(str(frame.f_globals.get("__name__")), frame.f_code.co_name, frame.f_back)
        elif event == "c_call":
            if self.ready_made:
                self._called(type(arg.__self__).__module__, arg.__name__, frame)
        elif event == "c_exception" and self.is_own(frame.f_globals):
            self.failed_built_in = arg
        elif event == "return" and frame.f_code.co_name in ("script", "trace"):
            self._compiled(arg)

    def _called(self, module: str, name: str, caller: FrameType | None) -> None:
        package = module.partition(".")[0]
        if package == "course_utils" and not module.startswith(HARNESS):
            self.banned[f"{module}.{name}"] = COURSE
        elif package in NUMERICAL and self.built_ins and self.built_ins.search(name):
            self.banned[f"{package}'s {name}"] = RULED_OUT
        elif package in self.ready_made and self.ready_made[package].search(name) and name not in IMPORTING:
            # What a library calls while it is being imported is no use of it.
            while caller and not self.is_own(caller.f_globals) and caller.f_code.co_name != "<module>":
                caller = caller.f_back
            if not caller or caller.f_code.co_name != "<module>" or self.is_own(caller.f_globals):
                self.banned.setdefault(package, LIBRARY)
