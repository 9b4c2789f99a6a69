"""Write a file so that a failure loses nothing, and says in one line what could not be written."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from course_utils.errors import CourseError


@contextmanager
def report_write_errors(path: Path) -> Iterator[None]:
    """A full disk's own error does not name the file."""
    try:
        yield
    except Exception as error:
        if not (reason := _system_error(error)):
            raise
        raise CourseError(
            f"{path} could not be written: {reason}. Mend that, and run the command again."
        ) from error


def _system_error(error: BaseException) -> str:
    """torch wraps the system's error in one of its own, and libraries in Rust give only its number."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, RuntimeError) and isinstance(error.__context__, OSError):
        return _system_error(error.__context__)
    number = None if isinstance(error, CourseError) else re.search(r"\(os error (\d+)\)", str(error))
    return os.strerror(int(number[1])) if number else ""


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """A draft to write. It takes the place of `path` once the block has ended without an error."""
    draft = path.with_name(f".{path.name}.partial")
    try:
        with report_write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    """If the write fails or we are killed, the old file is still whole."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        with report_write_errors(path):
            path.write_bytes(data)
    else:
        with replace_atomically(path.resolve() if path.is_symlink() else path) as draft:
            draft.write_bytes(data)
