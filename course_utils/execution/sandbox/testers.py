"""The test processes that wait between submissions. They keep the cases that they have drawn."""

import atexit
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from course_utils.execution.sandbox.launch import Launcher
from course_utils.execution.sandbox.session import Limits, Session, Setup, session

MAX_WAITING = 8
Purpose = tuple[Launcher, Limits, Setup]


@dataclass
class _Tester:
    purpose: Purpose
    process: Session
    ending: ExitStack


_idle: list[_Tester] = []
_lock = threading.Lock()


@contextmanager
def tester(launcher: Launcher, limits: Limits, setup: Setup) -> Iterator[Session]:
    """Lend a test process that has just run the setup cell.

    It is kept for the next student if the block raises nothing, and it met only plain data and calls.
    """
    purpose = launcher, limits, setup
    found = _take(purpose) or _start(purpose)
    with found.ending:
        yield found.process
        if not found.process.is_retired:
            with _lock:
                _idle.append(replace(found, ending=found.ending.pop_all()))
    _end_all_but(MAX_WAITING)


def _start(purpose: Purpose) -> _Tester:
    process = (ending := ExitStack()).enter_context(session(*purpose, is_for_tests=True))
    return _Tester(purpose, process, ending)


def _take(purpose: Purpose) -> _Tester | None:
    """Take a waiting process for this purpose, if there is one and it can still run the setup cell."""
    with _lock:
        places = [index for index, waiting in enumerate(_idle) if waiting.purpose == purpose]
        found = _idle.pop(places[0]) if places else None
    if found:
        try:
            found.process.run_setup(purpose[2].source)
        except OSError:
            found.ending.close()
            return None
    return found


@atexit.register
def _end_all_but(newest: int = 0) -> None:
    with _lock:
        surplus = [_idle.pop(0) for _ in range(len(_idle) - newest)]
    for waiting in surplus:
        waiting.ending.close()
