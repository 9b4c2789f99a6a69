"""Filter a worker's system calls with seccomp. Linux on x86-64 and on 64-bit ARM only.

Every contained worker loses the calls that reach other processes, or parts of the kernel that no answer
needs. A worker that has no namespaces also loses the network, and all else that it shares with the machine.
"""

import ctypes
import errno
import os
import platform
import socket
import struct

from course_utils.execution.sandbox.linux import PR_SET_SECCOMP, libc

# From <linux/filter.h>, <linux/seccomp.h>, <linux/audit.h> and <sched.h>.
LOAD, AND, IF_EQUAL, IF_ABOVE, RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
NUMBER, ARCHITECTURE, ARGUMENTS = 0, 4, 16  # Offsets in `struct seccomp_data`.
ALLOW, SKIP = 0x7FFF0000, 0x00050000  # A call that is skipped returns 0.
REFUSE, UNKNOWN, UNSUPPORTED = (SKIP | code for code in (errno.EPERM, errno.ENOSYS, errno.ENOTSUP))
SECCOMP_MODE_FILTER = 2
NEW_USER_NAMESPACE, SOCKET_TYPE, EVERY_BIT = 0x10000000, 0xF, 0xFFFFFFFF
# For each processor: its position in the pairs of numbers below, and its id.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
NEWEST_KNOWN = 452  # fchmodat2. A later call is reported as unknown, and the C library does without it.

Instruction = tuple[int, int, int, int]  # In BPF: an operation, the jumps if true and if false, and a value.
Calls = dict[str, tuple[int, int | None]]  # By name: the number on x86-64, and on ARM.

CLONE, SOCKET, SOCKETPAIR = (56, 220), (41, 198), (53, 199)
# The flags of clone3 are in memory, which a filter cannot read. The C library falls back on `clone`.
CLONE3: Calls = {"clone3": (435, 435)}
DANGEROUS: Calls = {
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438),
    "unshare": (272, 97),
    "setns": (308, 268),
    "open_by_handle_at": (304, 265),
    # The instructor's keyring is inherited, whatever the namespaces.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),  # It could make other calls, unfiltered.
}
# These are skipped, so that every process stays in the worker's group, which one signal ends.
LEAVING_THE_GROUP: Calls = {"setsid": (112, 157), "setpgid": (109, 154)}
SHARED_WITH_THE_MACHINE: Calls = {
    "socket": SOCKET,
    "shmget": (29, 194),
    "shmat": (30, 196),
    "semget": (64, 190),
    "semop": (65, 193),
    "semtimedop": (220, 192),
    "semctl": (66, 191),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
}
# Landlock does not govern these two groups.
ATTRIBUTES: Calls = {
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "getxattr": (191, 8),
    "lgetxattr": (192, 9),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
}
FILE_TIMES: Calls = {
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
}


def install(*, has_namespaces: bool, overrides_file_modes: bool = False) -> None:
    """Filter this process and its children from now on. Raise `OSError` if the machine cannot."""
    if platform.machine() not in ARCHITECTURES:
        raise OSError(f"the network cannot be filtered: there is no seccomp filter for {platform.machine()}")
    program = _build_filter(has_namespaces, overrides_file_modes)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    if libc().prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), header, None, None):
        raise OSError(f"the network cannot be filtered: seccomp: {os.strerror(ctypes.get_errno())}")


def _build_filter(has_namespaces: bool, overrides_file_modes: bool) -> list[Instruction]:
    column, architecture = ARCHITECTURES[platform.machine()]
    rules = [(DANGEROUS, REFUSE), (CLONE3, UNKNOWN)]
    if not has_namespaces:
        rules += [(LEAVING_THE_GROUP, SKIP), (SHARED_WITH_THE_MACHINE, REFUSE), (ATTRIBUTES, UNSUPPORTED)]
    if overrides_file_modes:
        rules += [(FILE_TIMES, REFUSE)]
    program = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, architecture), (RETURN, 0, 0, REFUSE)]
    program += [(LOAD, 0, 0, NUMBER), (IF_ABOVE, 0, 1, NEWEST_KNOWN), (RETURN, 0, 0, UNKNOWN)]
    for calls, action in rules:
        for numbers in calls.values():
            if (number := numbers[column]) is not None:
                program += [(IF_EQUAL, 0, 1, number), (RETURN, 0, 0, action)]
    program += _allow_only(CLONE[column], 0, NEW_USER_NAMESPACE, [0])
    # A network namespace does not confine every kind of socket: a virtual machine's vsock leads to its host.
    program += _allow_only(SOCKET[column], 0, EVERY_BIT, [socket.AF_UNIX, socket.AF_INET, socket.AF_INET6])
    # A pair of datagram sockets could also send to others.
    program += _allow_only(SOCKETPAIR[column], 1, SOCKET_TYPE, [socket.SOCK_STREAM])
    return [*program, (RETURN, 0, 0, ALLOW)]


def _allow_only(call: int, argument: int, mask: int, values: list[int]) -> list[Instruction]:
    """Build the instructions that refuse `call` unless its `argument`, under `mask`, is one of `values`."""
    program = [(LOAD, 0, 0, ARGUMENTS + 8 * argument), (AND, 0, 0, mask)]
    for value in values:
        program += [(IF_EQUAL, 0, 1, value), (RETURN, 0, 0, ALLOW)]
    return [(IF_EQUAL, 0, len(program) + 1, call), *program, (RETURN, 0, 0, REFUSE)]
