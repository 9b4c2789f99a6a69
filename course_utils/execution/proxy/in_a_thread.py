"""Run both ends of the proxy in one process. This isolates nothing, so use it only for trusted answers."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from course_utils.execution.proxy.answer_end import AnswerEnd
from course_utils.execution.proxy.channel import Channel
from course_utils.execution.proxy.connection import Disconnected
from course_utils.execution.proxy.test_end import TestEnd


@contextmanager
def connected_in_a_thread(
    answer: Any, classes: Mapping[str, type], interface: frozenset[str]
) -> Iterator[TestEnd]:
    """Yield the test's end of a connection to an answer, which a thread serves."""
    (answers_in, tests_out), (tests_in, answers_out) = os.pipe(), os.pipe()

    def serve() -> None:
        with suppress(Disconnected, OSError), _channel(answers_in, answers_out) as channel:
            AnswerEnd(channel, classes, answer).serve()

    thread = threading.Thread(target=serve, daemon=True)  # Ctrl-C must end the program, even in a loop.
    thread.start()
    try:
        with _channel(tests_in, tests_out) as channel:
            yield TestEnd(channel, classes, interface)
    finally:
        if not isinstance(sys.exception(), KeyboardInterrupt):
            thread.join()


@contextmanager
def _channel(incoming: int, outgoing: int) -> Iterator[Channel]:
    with os.fdopen(incoming, "rb") as reading, os.fdopen(outgoing, "wb") as writing:
        yield Channel(reading, writing)
