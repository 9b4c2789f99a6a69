"""The test processes that wait between submissions. They keep the cases that they have drawn."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from course_utils.execution.sandbox.launch import Launcher
from course_utils.execution.sandbox.session import Limits, Session, Setup, session

MAX_WAITING = 8
Purpose = tuple[Launcher, Limits, Setup]


@dataclass
class _Tester:
    purpose: Purpose
    process: Session
    ending: ExitStack = field(repr=False)


_idle: list[_Tester] = []
_lock = threading.Lock()


@contextmanager
def tester(launcher: Launcher, limits: Limits, setup: Setup) -> Iterator[Session]:
    """Lend a test process that has just run the setup cell. It is kept, unless the block raises."""
    purpose = launcher, limits, setup
    found = _take(purpose)
    with found.ending if found else ExitStack() as ending:
        if found:
            process = found.process
            process.run_setup(setup.source)
        else:
            process = ending.enter_context(session(launcher, limits, setup, is_for_tests=True))
        yield process
        with _lock:
            _idle.append(_Tester(purpose, process, ending.pop_all()))
    _end_all_but(MAX_WAITING)


def _take(purpose: Purpose) -> _Tester | None:
    """Take a waiting process for this purpose, if there is one."""
    with _lock:
        for index, waiting in enumerate(_idle):
            if waiting.purpose == purpose and waiting.process.is_alive:
                return _idle.pop(index)
    return None


@atexit.register
def _end_all_but(newest: int = 0) -> None:
    with _lock:
        surplus = [_idle.pop(0) for _ in range(len(_idle) - newest)]
    for waiting in surplus:
        waiting.ending.close()
