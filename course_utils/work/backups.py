"""Keep a file in work/backups/ before it is replaced. Nothing there is ever changed or deleted."""

from datetime import datetime
from itertools import count
from pathlib import Path

from course_utils.atomic_write import write_atomically

WORK, BACKUPS, HISTORY = "work", "backups", ".history"


def work_folder(root: Path) -> Path:
    """Create the course's work/ if it is missing, and return it. Its own .gitignore hides it from git."""
    if not (ignore := root / WORK / ".gitignore").exists():
        write_atomically(ignore, "*\n")
    return ignore.parent


def find_backup(root: Path, name: str, content: bytes) -> Path | None:
    """Return the backup of a file called `name` that has exactly this content, if there is one."""
    folder, stem = root / WORK / BACKUPS, Path(name).stem
    found = (path for path in sorted(folder.glob("*")) if path.name.startswith(stem) and path.is_file())
    return next((p for p in found if p.stat().st_size == len(content) and p.read_bytes() == content), None)


def free_name(root: Path, name: str) -> Path:
    """Return an unused path in work/backups/, with the time in its name."""
    file, folder = Path(name), work_folder(root) / BACKUPS
    folder.mkdir(exist_ok=True)
    stem = f"{file.stem}_{datetime.now():%Y-%m-%d_%H%M%S}"
    paths = (folder / f"{stem}{f'_{n}' if n > 1 else ''}{file.suffix}" for n in count(1))
    return next(path for path in paths if not (path.exists() or path.is_symlink()))


def back_up(root: Path, path: Path, name: str = "") -> str:
    """Copy a file to work/backups/, unless it is there already. Return the copy's path from `root`."""
    name, content = (name or path.name).lstrip("."), path.read_bytes()
    if not (backup := find_backup(root, name, content)):
        write_atomically(backup := free_name(root, name), content)
    return short_path(root, backup)


def short_path(root: Path, path: Path) -> str:
    """Format a path for a message: relative to the course folder, if it lies inside it."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
