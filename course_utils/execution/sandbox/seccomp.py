"""A filter on system calls, which does a part of the namespaces' work where there are none. Linux only."""

import ctypes
import errno
import platform
import socket
import struct

# From <linux/filter.h>, <linux/seccomp.h>, <linux/audit.h> and <sys/prctl.h>.
LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW, SKIP = 0x7FFF0000, 0x00050000  # A call that is skipped returns 0.
REFUSE = SKIP | errno.EPERM
SET_SECCOMP, FILTER = 22, 2
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # Its column below, and its id.
X32 = 0x40000000

SOCKET = (41, 198)
RULES = {
    # Every process stays in the worker's group, which one signal ends.
    "setsid": ((112, 157), SKIP),
    "setpgid": ((109, 154), SKIP),
    # What these make outlives its process.
    "shmget": ((29, 194), REFUSE),
    "semget": ((64, 190), REFUSE),
    "msgget": ((68, 186), REFUSE),
    "mq_open": ((240, 180), REFUSE),
    # It can open a socket without `socket`.
    "io_uring_setup": ((425, 425), REFUSE),
}


def install() -> bool:
    """For good, and for our children too: no network, and the `RULES`. False if this kernel cannot."""
    if platform.machine() not in MACHINES:
        return False
    steps = _program(*MACHINES[platform.machine()])
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    return bool(ctypes.CDLL(None).prctl(SET_SECCOMP, ctypes.c_ulong(FILTER), program, None, None) == 0)


def _program(column: int, architecture: int) -> list[tuple[int, int, int, int]]:
    """A step is an operation, how many steps to jump over if it is true and if it is false, and a value."""
    refuse = (RETURN, 0, 0, REFUSE)
    steps = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, architecture), refuse]
    steps += [(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, X32), refuse]
    for numbers, action in RULES.values():
        steps += [(IF_EQUAL, 0, 1, numbers[column]), (RETURN, 0, 0, action)]
    steps += [(IF_EQUAL, 0, 3, SOCKET[column]), (LOAD, 0, 0, FIRST_ARGUMENT)]
    steps += [(IF_EQUAL, 1, 0, socket.AF_UNIX), refuse]
    return [*steps, (RETURN, 0, 0, ALLOW)]
