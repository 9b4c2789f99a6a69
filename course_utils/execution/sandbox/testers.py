"""The test processes that wait between submissions. They keep the cases that they have drawn."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from course_utils.execution.sandbox.launch import Launcher
from course_utils.execution.sandbox.session import Limits, Session, Setup, session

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


@atexit.register
def end_testers() -> None:
    """End the test processes that are waiting."""
    _take(None)


def _take(purpose: Purpose | None) -> _Tester | None:
    """Take a waiting process for this purpose, if there is one, and end those for any other."""
    with _lock:
        useless = [t for t in _idle if t.purpose != purpose or not t.process.is_alive]
        _idle[:] = [t for t in _idle if all(t is not other for other in useless)]
        found = _idle.pop() if _idle else None
    for other in useless:
        other.ending.close()
    return found
