"""Delete and replace files that are read-only, as nbgrader leaves its own. Windows refuses to do either."""

import shutil
import stat
from contextlib import suppress
from pathlib import Path


def make_writable(path: Path) -> None:
    """Let the owner write to a file or a folder, if it exists. A link and its target stay as they are."""
    with suppress(OSError):  # If this matters, the caller's next step fails, and names the file.
        mode = path.lstat().st_mode
        if not stat.S_ISLNK(mode) and not mode & stat.S_IWUSR:
            path.chmod(mode | stat.S_IWUSR)


def delete(path: Path) -> None:
    """Delete a file, a link or a whole folder, if it exists."""
    make_writable(path)
    if path.is_dir() and not path.is_symlink():
        for inner in path.rglob("*"):
            make_writable(inner)
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
