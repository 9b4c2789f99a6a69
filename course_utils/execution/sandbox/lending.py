"""The grader lends a notebook process's pipes to the test process, so that the two can talk directly."""

import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

if sys.platform == "win32":
    import msvcrt
    from multiprocessing import reduction


def lend_pipes(pipes: Sequence[IO[bytes]], borrowers_stdout: IO[bytes]) -> list[int]:
    """Offer a worker a pipe to write to and one to read from, and return what it needs to take them."""
    if sys.platform == "win32":
        return [os.getpid(), *(reduction.duplicate(msvcrt.get_osfhandle(pipe.fileno())) for pipe in pipes)]
    # A worker's standard output is a socket, whose other direction is free for this.
    with socket.socket(fileno=os.dup(borrowers_stdout.fileno())) as way:
        socket.send_fds(way, [b"."], [pipe.fileno() for pipe in pipes])
    return []


@contextmanager
def borrowed_pipes(offer: Sequence[int], own_stdout: IO[bytes]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Take the pipes that `lend_pipes` offered, and close our copies afterwards."""
    if sys.platform == "win32":
        lender, *handles = offer
        descriptors = [msvcrt.open_osfhandle(reduction.steal_handle(lender, handle), 0) for handle in handles]
    else:
        with socket.socket(fileno=os.dup(own_stdout.fileno())) as way:
            descriptors = socket.recv_fds(way, 1, 2)[1]
    pipes = os.fdopen(descriptors[0], "wb"), os.fdopen(descriptors[1], "rb")
    try:
        yield pipes
    finally:
        for pipe in pipes:
            with suppress(OSError):  # Closing flushes, and the other process may be gone.
                pipe.close()
