"""Contain a running process in Linux namespaces. bubblewrap does the same, but only for a new program."""

import ctypes
import os
import re
from pathlib import Path

from course_utils.execution.sandbox.linux import call
from course_utils.execution.sandbox.mounts import DEVICES, NOBODY, SCRATCH, TMPFS_OPTIONS, Mounts

# From <sched.h> and <sys/mount.h>.
CLONE_NEWNS, CLONE_NEWUTS, CLONE_NEWIPC = 0x00020000, 0x04000000, 0x08000000
CLONE_NEWUSER, CLONE_NEWPID, CLONE_NEWNET = 0x10000000, 0x20000000, 0x40000000
MS_RDONLY, MS_NOSUID, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 1, 2, 32, 4096, 16384, 1 << 18
MNT_DETACH = 2

OLD_ROOT = "/old"


def enter(mounts: Mounts) -> None:
    """Leave the network, and keep only `mounts` of the file system. Our next child becomes process 1."""
    user, group = os.geteuid(), os.getegid()
    sources = {path: OLD_ROOT + os.path.realpath(path) for path in [*dict(mounts), *DEVICES]}
    call("unshare", CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{NOBODY} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{NOBODY} {group} 1")

    _mount("none", "/", MS_REC | MS_PRIVATE)
    _mount_tmpfs(SCRATCH)
    Path(SCRATCH + OLD_ROOT).mkdir()
    call("pivot_root", SCRATCH.encode(), (SCRATCH + OLD_ROOT).encode())
    _mount_tmpfs(SCRATCH)
    os.chdir(SCRATCH)
    for path, shown in [*mounts, *((device, True) for device in DEVICES)]:
        if shown:
            _bind(sources[path], path)
        else:
            _mount_tmpfs(path)
    for point in _mount_points():
        if point != SCRATCH and not Path(point).is_relative_to(OLD_ROOT) and Path(point).exists():
            # The kernel refuses a remount that would lift one of the flags that the mount came with.
            kept = os.statvfs(point).f_flag & (os.ST_NODEV | os.ST_NOEXEC)
            _mount("none", point, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | kept)
    call("umount2", OLD_ROOT.encode(), MNT_DETACH)


def _mount_points() -> list[str]:
    lines = Path(OLD_ROOT, "proc/self/mountinfo").read_bytes().splitlines()
    octal = re.compile(rb"\\([0-7]{3})")
    return [os.fsdecode(octal.sub(lambda m: bytes([int(m[1], 8)]), line.split()[4])) for line in lines]


def _bind(source: str, target: str) -> None:
    point = Path(target)
    if not point.exists():
        point.parent.mkdir(parents=True, exist_ok=True)
        point.mkdir() if Path(source).is_dir() else point.touch()
    _mount(source, target, MS_BIND | MS_REC)


def _mount_tmpfs(target: str) -> None:
    Path(target).mkdir(parents=True, exist_ok=True)
    _mount("tmpfs", target, MS_NOSUID, TMPFS_OPTIONS)


def _mount(source: str, target: str, flags: int, options: str = "") -> None:
    call("mount", os.fsencode(source), os.fsencode(target), b"tmpfs", ctypes.c_ulong(flags), options.encode())
