"""Find an unused user id for each worker, for the method `user`. `privileges` then changes to that user."""

import errno
import random
import socket
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from course_utils.execution.sandbox.mounts import Mounts

UIDS = range(40_000, 60_000)  # A container may have no more than 65,536.


def uids_in_use(secrets: Collection[Path]) -> set[int]:
    """Return the users who have an account or a process, or own a secret or a folder above one."""
    import pwd  # Windows has none.

    running = [process.info["uids"] or () for process in psutil.process_iter(["uids"])]
    around = {path for secret in secrets for path in (secret, *secret.parents) if path.exists()}
    return {user.pw_uid for user in pwd.getpwall()}.union(*running, (path.stat().st_uid for path in around))


@contextmanager
def reserved_uid(in_use: Collection[int]) -> Iterator[int]:
    """Reserve a user id, so that no other worker gets it during the block, even in another grader.

    The lock is the name of a socket, which the kernel frees however this process ends.
    """
    with socket.socket(socket.AF_UNIX) as lock:
        start = random.SystemRandom().randrange(len(UIDS))
        for uid in (uid for part in (UIDS[start:], UIDS[:start]) for uid in part if uid not in in_use):
            try:
                lock.bind(f"\0course-worker-{uid}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                yield uid
                return
    raise OSError("no user id is free")


def is_world_readable(mounts: Mounts) -> bool:
    """Tell whether file modes let any user reach what workers must read. Under /root they do not."""
    shown = {name for path, is_shown in mounts if is_shown for name in (Path(path), Path(path).resolve())}
    above = {folder for path in shown for folder in path.parents}
    return all(path.stat().st_mode & stat.S_IROTH for path in shown) and all(
        folder.stat().st_mode & stat.S_IXOTH for folder in above
    )
