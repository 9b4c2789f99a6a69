"""A server that imports torch once, and then forks a worker for each request. Linux only.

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
from typing import Any

from course_utils.execution.sandbox import linux, namespaces, privileges, worker
from course_utils.execution.sandbox.verification import Verification

MAX_REQUEST = 2**16


def serve(requests: socket.socket) -> None:
    """Fork a supervisor for each request, until the grader closes the socket."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, MAX_REQUEST, 3)
        if not message:
            return
        _fork(_supervise, requests, message, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _supervise(requests: socket.socket, message: bytes, control: int, stdin: int, stdout: int) -> None:
    """Start one worker. Kill it, and all that it started, when the grader closes `control` or dies."""
    requests.close()  # A worker must not inherit the server's socket.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request, children = json.loads(message), []
    try:
        os.chdir(request["scratch"])
        privileges.die_first_if_memory_runs_out()
        if request["mounts"]:
            namespaces.enter(request["mounts"])
            children.append(_fork(_be_init_process, control, stdin, stdout))
        elif request["user"]:
            privileges.adopt_orphans()
    except OSError as error:
        os.write(control, str(error).encode())
        return
    children.append(_fork(_become_worker, request, control, stdin, stdout))
    os.close(stdin)
    os.close(stdout)
    with contextlib.suppress(OSError):
        os.write(control, b"%d" % children[-1])
        os.read(control, 1)
    for child in children:
        os.kill(child, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
    for child in reversed(children):
        os.waitpid(child, 0)
    if request["user"]:
        privileges.kill_descendants()
        if not request["user"]["mounts"]:  # Without Landlock, the worker could write outside its own folder.
            privileges.remove_files(request["user"]["uid"])


def _be_init_process(*descriptors: int) -> None:
    """Wait as process 1 of the new namespace. When that dies, the kernel kills every other process there."""
    linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)  # Die when the supervisor does.
    for descriptor in descriptors:
        os.close(descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.pause()


def _become_worker(request: dict[str, Any], control: int, stdin: int, stdout: int) -> None:
    """Drop privileges, and then run the worker's main loop, or the verification if that was requested."""
    os.setsid()
    try:
        if request["mounts"]:
            privileges.restrict_in_namespaces()
        elif request["user"]:
            privileges.become_user(**request["user"])
    except OSError as error:
        os.write(stdout, str(error).encode(errors="replace"))
        return
    if request["verification"]:
        os.write(stdout, Verification(**request["verification"]).run().encode(errors="replace"))
        return
    os.dup2(stdin, 0)
    os.dup2(stdout, 1)
    for descriptor in (control, stdin, stdout):
        os.close(descriptor)
    worker.main()


def _fork(function: Callable[..., None], *args: object) -> int:
    """Call a function in a child process, which then exits. Return the child's id."""
    if pid := os.fork():
        return pid
    try:
        function(*args)
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
