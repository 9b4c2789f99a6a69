"""A warm parent: it imports torch once, then forks a worker whenever it is asked. Linux only.

It never sees a student's code or a hidden test, so no worker inherits one. It runs no torch operation either,
since the children of a process that has started torch's threads hang.
"""

import contextlib
import json
import os
import signal
import socket
import sys
from collections.abc import Callable

from course_utils.execution.sandbox import namespaces, privileges, worker
from course_utils.execution.sandbox.trial import Trial

MAX_REQUEST = 2**16


def serve(requests: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, MAX_REQUEST, 3)
        if not message:
            return
        if os.fork() == 0:
            requests.close()
            _then_exit(_guard, json.loads(message), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _guard(request: dict, lifeline: int, stdin: int, stdout: int) -> None:
    """Start one worker. End it, and all that it started, when the grader drops the lifeline or dies."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    children = []
    try:
        os.chdir(request["scratch"])
        privileges.die_first_if_memory_runs_out()
        if request["view"]:
            namespaces.enter(request["view"])
            children.append(_fork(_init, lifeline, stdin, stdout))
        elif request["user"]:
            namespaces.adopt_orphans()
    except OSError as error:
        os.write(lifeline, str(error).encode())
        return
    children.append(_fork(_work, request, lifeline, stdin, stdout))
    os.close(stdin)
    os.close(stdout)
    with contextlib.suppress(OSError):
        os.write(lifeline, b"%d" % children[-1])
        os.read(lifeline, 1)
    for child in children:
        os.kill(child, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
    for child in reversed(children):
        os.waitpid(child, 0)
    if request["user"]:
        privileges.end_descendants()
        if not request["user"]["paths"]:  # Without Landlock, it could write outside its own folder.
            privileges.remove_files(request["user"]["uid"])


def _init(*descriptors: int) -> None:
    """Process 1 of the pid space. When it dies, the kernel kills every other process there."""
    namespaces.die_with_parent()
    for descriptor in descriptors:
        os.close(descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.pause()


def _work(request: dict, lifeline: int, stdin: int, stdout: int) -> None:
    os.setsid()
    try:
        if request["view"]:
            privileges.restrict_in_namespaces()
        elif request["user"]:
            privileges.become(**request["user"])
    except OSError as error:
        os.write(stdout, str(error).encode(errors="replace"))
        return
    if request["trial"]:
        os.write(stdout, Trial(**request["trial"]).outcome().encode(errors="replace"))
        return
    os.dup2(stdin, 0)
    os.dup2(stdout, 1)
    for descriptor in (lifeline, stdin, stdout):
        os.close(descriptor)
    worker.main()


def _fork(job: Callable[..., None], *args: object) -> int:
    if (pid := os.fork()) == 0:
        _then_exit(job, *args)
    return pid


def _then_exit(job: Callable[..., None], *args: object) -> None:
    try:
        job(*args)
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
