"""Run a command as root would in a default Docker container.

    python like_docker.py [--no-landlock] [--no-seccomp] COMMAND...

It keeps only Docker's default capabilities, and refuses the calls that make namespaces, as its profile does.
The options stand for a kernel that lacks one of the two.
"""

import ctypes
import errno
import os
import platform
import struct
import sys

CAPABILITIES = "chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service net_raw"
CAPABILITIES += " sys_chroot mknod audit_write setfcap"
UNSHARE, CLONE, PRCTL = {"x86_64": (272, 56, 157), "aarch64": (97, 220, 167)}[platform.machine()]
CLONE3, LANDLOCK, SET_SECCOMP, NEW_NAMESPACES = 435, 444, 22, 0x7E020000
LOAD, IF_EQUAL, IF_ANY_BIT, RETURN, ALLOW = 0x20, 0x15, 0x45, 0x06, 0x7FFF0000


def fail(call, code, first_argument=None):
    """Build the seccomp instructions that make a system call fail with this error code."""
    result = (RETURN, 0, 0, 0x50000 | code)
    if not first_argument:
        return [(LOAD, 0, 0, 0), (IF_EQUAL, 0, 1, call), result]
    test, value = first_argument
    return [(LOAD, 0, 0, 0), (IF_EQUAL, 0, 3, call), (LOAD, 0, 0, 16), (test, 0, 1, value), result]


def main(command):
    instructions = fail(UNSHARE, errno.EPERM) + fail(CLONE3, errno.ENOSYS)
    instructions += fail(CLONE, errno.EPERM, (IF_ANY_BIT, NEW_NAMESPACES))
    options = {
        "--no-landlock": fail(LANDLOCK, errno.ENOSYS),
        "--no-seccomp": fail(PRCTL, errno.EINVAL, (IF_EQUAL, SET_SECCOMP)),
    }
    while command[0] in options:
        instructions += options[command.pop(0)]
    instructions.append((RETURN, 0, 0, ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    assert ctypes.CDLL(None).prctl(SET_SECCOMP, ctypes.c_ulong(2), program, None, None) == 0
    kept = ",".join(["-all", *(f"+{name}" for name in CAPABILITIES.split())])
    os.execvp("setpriv", ["setpriv", f"--bounding-set={kept}", *command])


if __name__ == "__main__":
    main(sys.argv[1:])
