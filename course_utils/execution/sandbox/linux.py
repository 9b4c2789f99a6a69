"""Call the Linux functions that Python's `os` does not offer. See `man 2 prctl` and `man 7 capabilities`."""

import ctypes
import functools
import os
from typing import Any

PR_SET_PDEATHSIG, PR_SET_KEEPCAPS, PR_SET_SECCOMP = 1, 8, 22
PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 36, 38
PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 47, 2
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAP_SETUID = 1, 2, 7
CAPABILITY_VERSION = 0x20080522


@functools.cache
def libc() -> ctypes.CDLL:
    """Load the C library. This is done on first use, so that Windows can import this module."""
    return ctypes.CDLL(None, use_errno=True)


def call(name: str, *args: Any) -> None:
    """Call a function of the C library, and raise `OSError` unless it returns 0."""
    if getattr(libc(), name)(*args) != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def prctl(option: int, value: int, more: int = 0) -> None:
    """Set one of the `PR_` options for this process."""
    call("prctl", option, *map(ctypes.c_ulong, (value, more, 0, 0)))


def has_capability(number: int) -> bool:
    """Tell whether this process has one of the `CAP_` capabilities."""
    call("capget", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), sets := (ctypes.c_uint32 * 6)())
    return bool(sets[0] & 1 << number)


def drop_capabilities(keep: int | None = None) -> None:
    """Give up every capability but `keep` for good, and with them the power to reach our parents."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)  # Not even a setuid program can give them back.
    kept = 0 if keep is None else 1 << keep
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)(kept, kept, kept))
    if keep is not None:  # A Python that this process starts needs the capability too.
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, keep)
