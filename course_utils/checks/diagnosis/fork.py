"""Run a search in a forked process, because edited code can crash Python and the notebook must survive."""

import faulthandler
import mmap
import os
import signal
import struct
from collections.abc import Callable
from contextlib import suppress

import torch

Predicate = Callable[[int], object]

CAN_FORK = hasattr(os, "fork")
MAX_WALL_SECONDS = 6
PROGRESS = struct.Struct("i?")  # The index that the child is trying, and whether that index worked.


def search_in_fork(count: int, works: Predicate, seconds: float) -> tuple[int | None, float]:
    """Return the first index that works, and the processor time spent. An index that crashes is skipped."""
    start, spent = 0, 0.0
    with mmap.mmap(-1, PROGRESS.size) as shared:
        while start < count and spent < seconds:
            if not (child := os.fork()):
                _search_and_exit(range(start, count), works, seconds - spent, shared)
            try:
                _, status, usage = os.wait4(child, 0)
            except BaseException:
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
                raise
            spent += usage.ru_utime + usage.ru_stime
            index, is_found = PROGRESS.unpack(shared)
            if is_found:
                return index, spent
            if os.waitstatus_to_exitcode(status) in (0, -signal.SIGPROF, -signal.SIGALRM):
                break
            start = max(start, index) + 1
    return None, spent


def _search_and_exit(indices: range, works: Predicate, seconds: float, shared: mmap.mmap) -> None:
    try:
        import resource  # Windows lacks it.

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        faulthandler.disable()
        torch.set_num_threads(1)  # The other threads are not copied, and torch would wait for them.
        for alarm in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(alarm, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(MAX_WALL_SECONDS)
        for index in indices:
            PROGRESS.pack_into(shared, 0, index, False)
            if works(index):
                PROGRESS.pack_into(shared, 0, index, True)
                break
    finally:
        os._exit(0)
