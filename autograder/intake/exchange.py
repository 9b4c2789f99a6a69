"""Handle the two files that nbgrader's exchange adds to a submission, and needs again to return feedback."""

import secrets
from pathlib import Path

from course_utils.atomic_write import write_atomically
from course_utils.read_only import delete

TIMESTAMP_FILE, SECRET_FILE = EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")


def read_timestamp(folder: Path) -> str:
    """Return the text of the folder's timestamp.txt, or "" if it has none."""
    path = folder / TIMESTAMP_FILE
    return path.read_text(encoding="utf-8", errors="replace").strip() if _is_regular_file(path) else ""


def copy_exchange_files(source: Path, target: Path) -> None:
    """Give `target` the same exchange files as `source`, deleting those that `source` lacks."""
    for name in EXCHANGE_FILES:
        if _is_regular_file(source / name):
            write_atomically(target / name, (source / name).read_bytes())
        else:
            delete(target / name)


def add_placeholder_exchange_files(folder: Path) -> None:
    """Create any missing exchange file, since `nbgrader release_feedback` stops at a page without them."""
    for name, text in ((TIMESTAMP_FILE, ""), (SECRET_FILE, secrets.token_hex(32))):
        if not (folder / name).exists():
            write_atomically(folder / name, text)


def _is_regular_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
