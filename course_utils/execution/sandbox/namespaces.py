"""Containment for a process that is already running. bubblewrap would have to start a new one."""

import ctypes
import functools
import os
import re
import signal
from pathlib import Path
from typing import Any

from course_utils.execution.sandbox.mounts import DEVICES, NOBODY, SCRATCH, SCRATCH_BYTES, SCRATCH_FILES, View

# From <sched.h>, <sys/mount.h>, <sys/prctl.h> and <linux/capability.h>.
NEW_MOUNT, NEW_UTS, NEW_IPC = 0x00020000, 0x04000000, 0x08000000
NEW_USER, NEW_PID, NEW_NET = 0x10000000, 0x20000000, 0x40000000
READ_ONLY, NO_SUID, REMOUNT, BIND, RECURSIVE, PRIVATE = 1, 2, 32, 4096, 16384, 1 << 18
DETACH = 2
SET_DEATH_SIGNAL, SET_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 36, 38
SET_KEEP_CAPABILITIES, AMBIENT_CAPABILITY, RAISE = 8, 47, 2
CAPABILITY_VERSION = 0x20080522

OLD_ROOT = "/old"


def enter(paths: View) -> None:
    """Leave the network and the file system. Our next child is the first process of a new pid space."""
    user, group = os.geteuid(), os.getegid()
    sources = {path: OLD_ROOT + os.path.realpath(path) for path in [*dict(paths), *DEVICES]}
    _call("unshare", NEW_USER | NEW_MOUNT | NEW_PID | NEW_NET | NEW_IPC | NEW_UTS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{NOBODY} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{NOBODY} {group} 1")

    _mount("none", "/", RECURSIVE | PRIVATE)
    _tmpfs(SCRATCH)
    Path(SCRATCH + OLD_ROOT).mkdir()
    _call("pivot_root", SCRATCH.encode(), (SCRATCH + OLD_ROOT).encode())
    _tmpfs(SCRATCH)
    os.chdir(SCRATCH)
    for path, shown in [*paths, *((device, True) for device in DEVICES)]:
        if shown:
            _bind(sources[path], path)
        else:
            _tmpfs(path)
    for point in _mount_points():
        if point != SCRATCH and not Path(point).is_relative_to(OLD_ROOT) and Path(point).exists():
            # The kernel refuses a remount that would lift one of the flags that the mount came with.
            kept = os.statvfs(point).f_flag & (os.ST_NODEV | os.ST_NOEXEC)
            _mount("none", point, REMOUNT | BIND | READ_ONLY | NO_SUID | kept)
    _call("umount2", OLD_ROOT.encode(), DETACH)


def drop_privileges(but: int | None = None) -> None:
    """Give up every capability, or all `but` one, and with them the power to reach our parents."""
    forbid_new_privileges()
    kept = 0 if but is None else 1 << but
    _call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)(kept, kept, kept))
    if but is not None:  # A Python that this one starts needs it too.
        _prctl(AMBIENT_CAPABILITY, RAISE, but)


def has_capability(number: int) -> bool:
    _call("capget", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), sets := (ctypes.c_uint32 * 6)())
    return bool(sets[0] & 1 << number)


def forbid_new_privileges() -> None:
    """Make setuid programs powerless for this process and its children."""
    _prctl(SET_NO_NEW_PRIVILEGES, 1)


def keep_capabilities_as_another_user() -> None:
    """Leave it to `drop_privileges` to choose which capabilities go, and not to the change of user."""
    _prctl(SET_KEEP_CAPABILITIES, 1)


def die_with_parent() -> None:
    _prctl(SET_DEATH_SIGNAL, signal.SIGKILL)


def adopt_orphans() -> None:
    """A process below us whose parent ends becomes our child, so that it can still be found."""
    _prctl(SET_SUBREAPER, 1)


def _mount_points() -> list[str]:
    lines = Path(OLD_ROOT, "proc/self/mountinfo").read_bytes().splitlines()
    octal = re.compile(rb"\\([0-7]{3})")
    return [os.fsdecode(octal.sub(lambda m: bytes([int(m[1], 8)]), line.split()[4])) for line in lines]


def _bind(source: str, target: str) -> None:
    point = Path(target)
    if not point.exists():
        point.parent.mkdir(parents=True, exist_ok=True)
        point.mkdir() if Path(source).is_dir() else point.touch()
    _mount(source, target, BIND | RECURSIVE)


def _tmpfs(target: str) -> None:
    Path(target).mkdir(parents=True, exist_ok=True)
    _mount("tmpfs", target, NO_SUID, f"size={SCRATCH_BYTES},nr_inodes={SCRATCH_FILES}")


def _mount(source: str, target: str, flags: int, options: str = "") -> None:
    _call(
        "mount", os.fsencode(source), os.fsencode(target), b"tmpfs", ctypes.c_ulong(flags), options.encode()
    )


def _prctl(option: int, value: int, more: int = 0) -> None:
    _call("prctl", option, *map(ctypes.c_ulong, (value, more, 0, 0)))


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(name: str, *args: Any) -> None:
    if getattr(_libc(), name)(*args) != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
