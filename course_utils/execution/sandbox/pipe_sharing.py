"""Pass a notebook process's pipes to the test process, so that the two can talk directly."""

import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

if sys.platform == "win32":
    import msvcrt
    from multiprocessing import reduction


def send_pipes(pipes: Sequence[IO[bytes]], workers_stdout: IO[bytes]) -> list[int]:
    """Send a worker a pipe to write to and one to read from. Return what it needs for `received_pipes`."""
    if sys.platform == "win32":
        return [os.getpid(), *(reduction.duplicate(msvcrt.get_osfhandle(pipe.fileno())) for pipe in pipes)]
    # A worker's standard output is a socket, whose other direction is free for this.
    with socket.socket(fileno=os.dup(workers_stdout.fileno())) as carrier:
        socket.send_fds(carrier, [b"."], [pipe.fileno() for pipe in pipes])
    return []


@contextmanager
def received_pipes(sent: Sequence[int], own_stdout: IO[bytes]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Open the pipes from `send_pipes`, and close our copies afterwards."""
    if sys.platform == "win32":
        sender, *handles = sent
        descriptors = [msvcrt.open_osfhandle(reduction.steal_handle(sender, handle), 0) for handle in handles]
    else:
        with socket.socket(fileno=os.dup(own_stdout.fileno())) as carrier:
            descriptors = socket.recv_fds(carrier, 1, 2)[1]
    pipes = os.fdopen(descriptors[0], "wb"), os.fdopen(descriptors[1], "rb")
    try:
        yield pipes
    finally:
        for pipe in pipes:
            with suppress(OSError):  # Closing flushes, and the other process may be gone.
                pipe.close()
