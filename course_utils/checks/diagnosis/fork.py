"""A search in a copy of this process: edited code can crash Python, and the notebook must outlive it."""

import faulthandler
import mmap
import os
import signal
import struct
from collections.abc import Callable
from contextlib import suppress

import torch

CAN_FORK = hasattr(os, "fork")
MAX_WALL_SECONDS = 6
PROGRESS = struct.Struct("i?")  # The number that is being tried, and whether it was the one.


def first_in_a_fork(count: int, works: Callable[[int], bool], seconds: float) -> tuple[int | None, float]:
    """The first number below `count` that works, and the processor's time that it took. A crash means no."""
    start, spent = 0, 0.0
    with mmap.mmap(-1, PROGRESS.size) as shared:
        while start < count and spent < seconds:
            if not (child := os.fork()):
                _search(range(start, count), works, seconds - spent, shared)
            try:
                _, status, usage = os.wait4(child, 0)
            except BaseException:
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
                raise
            spent += usage.ru_utime + usage.ru_stime
            number, is_found = PROGRESS.unpack(shared)
            if is_found:
                return number, spent
            if os.waitstatus_to_exitcode(status) in (0, -signal.SIGPROF, -signal.SIGALRM):
                break
            start = max(start, number) + 1
    return None, spent


def _search(numbers: range, works: Callable[[int], bool], seconds: float, shared: mmap.mmap) -> None:
    """It never returns."""
    try:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        faulthandler.disable()
        torch.set_num_threads(1)  # The other threads are not copied, and torch would wait for them.
        for alarm in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(alarm, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(MAX_WALL_SECONDS)
        for number in numbers:
            PROGRESS.pack_into(shared, 0, number, False)
            if works(number):
                PROGRESS.pack_into(shared, 0, number, True)
                break
    finally:
        os._exit(0)
