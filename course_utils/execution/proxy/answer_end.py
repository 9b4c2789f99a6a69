"""The notebook's end of a connection: it calls the answer when the test asks, and reports what happened."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from course_utils.checks.observation import (
    TorchSettings,
    capture_call,
    error_line,
    needs_gradients,
    observe_locally,
)
from course_utils.execution.proxy.channel import Channel
from course_utils.execution.proxy.connection import Connection, Metadata
from course_utils.execution.proxy.exceptions import describe_warning
from course_utils.execution.proxy.randomness import RandomStates
from course_utils.execution.proxy.values import DTYPES, flatten, unflatten

MAX_WARNINGS = 20  # For one call.


class AnswerEnd(Connection):
    """Serves one test. `find_missing` is given a call's error or None, and names a missing resource."""

    def __init__(
        self,
        channel: Channel,
        classes: Mapping[str, type],
        answer: Any,
        find_missing: Callable[[BaseException | None], str] = lambda _: "",
    ) -> None:
        super().__init__(channel, classes, is_test_end=False)
        self._codec.answer, self._find_missing = answer, find_missing
        self._random, self._pid = RandomStates(), os.getpid()

    def serve(self) -> None:
        """Do what the test asks, until it ends."""
        self._serve_until("end")

    def request(self, operation: str, *operands: Any) -> Any:
        """Ask the test's end. Pause the watch for banned calls meanwhile, since it would only cost time."""
        watch = sys.getprofile()
        sys.setprofile(None)
        try:
            return super().request(operation, *operands)
        finally:
            sys.setprofile(watch)

    def _reply_to(self, operation: str, operands: Any, metadata: Metadata) -> tuple[str, Any, Metadata]:
        self._random.adopt(metadata["random"])
        function, args, kwargs = self._as_a_call(operation, operands)
        notebook = TorchSettings.current()
        settings = TorchSettings(
            metadata["gradients"] and (notebook.gradients or needs_gradients(function, args, kwargs)),
            notebook.dtype if metadata["dtype"] == "torch.float32" else DTYPES[metadata["dtype"]],
        )
        with settings.applied(), warnings.catch_warnings(record=True, action="always") as warned:
            if metadata["exercise"] is None:
                seen = capture_call(function, args, kwargs, BaseException)
            else:
                seen = observe_locally(metadata["exercise"], function, args, kwargs, None, BaseException)
        if os.getpid() != self._pid:  # The answer forked, and only one process may reply.
            os._exit(0)
        report = {
            "used random": self._random.which_changed(),
            "printed": seen.printed,
            "warnings": [describe_warning(warning) for warning in warned[:MAX_WARNINGS]],
            "banned": flatten(seen.banned),
            "missing": self._find_missing(seen.error),
        }
        if seen.error is None:
            return "result", seen.result, report
        return "error", seen.error, {**report, "line": error_line(seen.error, function)}

    def _as_a_call(self, operation: str, operands: Any) -> tuple[Callable[..., Any], Any, dict[str, Any]]:
        """Return the function to watch, and its arguments. For a call, that is the student's own function."""
        match operation, operands:
            case "answer", _:
                return lambda: self._codec.answer, (), {}
            case "special", (function, "__call__", args, kwargs):
                return function, args, unflatten(kwargs)
        return self._perform, (operation, *operands), {}
