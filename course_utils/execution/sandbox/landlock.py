"""Restrict the files that a process can open, with Linux's Landlock (see `man 7 landlock`).

Unlike file modes, this holds for a folder that everyone can read. It needs no namespace and no privilege.
It does not hide that a file exists, nor its size.
"""

import ctypes
import mimetypes
import os
import struct
from collections.abc import Iterator
from pathlib import Path

from course_utils.execution.sandbox.linux import libc
from course_utils.execution.sandbox.mounts import DEVICES, Mounts

# From <linux/landlock.h>. The three system calls have the same numbers on x86-64 and on ARM.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
GET_VERSION, PATH_BENEATH = 1, 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
READ = EXECUTE | READ_FILE | READ_DIR
RIGHTS_BY_VERSION = {1: 2**13 - 1, 2: 2**14 - 1, 3: 2**15 - 1}
COMPLETE_VERSION = 3  # Linux 6.2. Before it, a file that can be read can also be truncated.

# Libraries that see these files go on to open them, and fail if they may not.
SYSTEM_SETTINGS = (
    *mimetypes.knownfiles,
    "/etc/localtime",
    "/etc/os-release",
    "/proc/self/maps",
    "/sys/fs/cgroup",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
)


def version() -> int:
    """Return the version of Landlock that this kernel offers, or 0 if it offers none."""
    try:
        return _syscall(CREATE_RULESET, None, 0, GET_VERSION)
    except OSError:
        return 0


def restrict(mounts: Mounts, scratch: str) -> None:
    """Let this process and its children read only what `mounts` shows, and write only in `scratch`."""
    handled = RIGHTS_BY_VERSION[min(version(), COMPLETE_VERSION)]
    covered = {Path(path).resolve() for path, shown in mounts if not shown}
    readable = [*(path for path, shown in mounts if shown), *SYSTEM_SETTINGS]
    rules = [rule for path in readable for rule in _read_rules(Path(path).resolve(), covered)]
    rules += [(Path(device), READ_FILE | WRITE_FILE) for device in DEVICES]
    ruleset = _syscall(CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    for path, rights in [*rules, (Path(scratch), handled)]:
        descriptor = os.open(path, os.O_PATH)
        rights &= handled if path.is_dir() else FILE_RIGHTS
        _syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    _syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _read_rules(path: Path, covered: set[Path]) -> Iterator[tuple[Path, int]]:
    """Yield the rules that allow `path`, except for the `covered` folders in it.

    A rule cannot make an exception, so a folder that holds a covered one is allowed entry by entry.
    """
    if path in covered or path.is_symlink() or not path.exists():
        return
    if inside := {folder for folder in covered if folder.is_relative_to(path)}:
        yield path, READ_DIR
        for entry in path.iterdir():
            yield from _read_rules(entry, inside)
    else:
        yield path, READ


def _syscall(number: int, *args: int | bytes | None) -> int:
    result = libc().syscall(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args)))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return int(result)
