"""A student's folder in nbgrader's submitted/."""

import hashlib
import json
import os
import re
import secrets
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import parse_utc

from autograder.grading.files import File, folder_files
from course_utils.atomic_write import write_atomically
from course_utils.errors import Ungradable

# nbgrader's exchange writes these, and needs them again to return feedback.
STAMP, SECRET = EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
# A path's separators, and what nbgrader's globs would take for a pattern.
UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\*?\[\]<>:"|]' if os.name == "nt" else r"[\x00-\x1f\x7f/\\*?\[\]]")


@dataclass
class Version:
    """One content of a student's folder, and how it came."""

    source: str = ""  # The path that `course grade` was given.
    route: str = ""
    taken_in: str = ""
    order: str = ""  # As in `Attempt.order`.
    handed_in: str = ""  # In UTC, where it is known.
    digest: str = ""
    saved: float = 0  # The newest of its files' times.
    kept_in: int = 0  # Its folder among the earlier ones.
    is_current: bool = False
    is_held: bool = False  # It came when a later one was in place.

    @property
    def origin(self) -> str:
        if (path := Path(self.source)).parent.suffix == ".earlier":
            return f"{path.parent.name}/{path.name}"
        return path.name or ("the exchange" if self.route == "exchange" else "an earlier run")

    @property
    def is_zip(self) -> bool:
        return self.source.lower().endswith(".zip")


@dataclass
class Receipt:
    """What intake knew that the files no longer show."""

    senders: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # Files that were not copied, with the cause.
    team: str = ""
    versions: list[Version] = field(default_factory=list)
    handed_in: str = ""  # In UTC. It stands in for the folder's stamp, if that is absent or is `stamp`.
    stamp: str = ""

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            stored = json.loads(receipt_path(folder).read_bytes())
            return cls(**{**stored, "versions": [Version(**one) for one in stored.get("versions", [])]})
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, folder: Path) -> None:
        write_atomically(receipt_path(folder), json.dumps(asdict(self)))


def receipt_path(folder: Path) -> Path:
    """Beside the folder, not in it, where a student could send one."""
    return folder.with_name(f".{folder.name}.intake.json")


def earlier_folder(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.earlier")


def safe_name(name: str) -> str:
    """A name that is one harmless folder or file name, and otherwise as it was.

    >>> safe_name("../Zoë [2]")
    '_Zoë _2_'
    """
    plain = UNSAFE.sub("_", name).strip().lstrip(".").strip()
    return plain.encode()[-120:].decode(errors="ignore").strip(" .") or "_"


def folder_of(course: CourseDirectory, student: str, assignment: str) -> Path:
    return Path(course.format_path(course.submitted_directory, student, assignment))


def autograded(course: CourseDirectory, student: str, assignment: str) -> Path:
    return Path(course.format_path(course.autograded_directory, student, assignment), f"{assignment}.ipynb")


def handed_in_at(folder: Path) -> datetime | None:
    """In UTC: by the exchange's stamp, or by what was known when the files were taken in."""
    receipt, stamp = Receipt.read(folder), read_stamp(folder)
    try:
        return parse_utc((receipt.handed_in if stamp in ("", receipt.stamp) else stamp) or None)
    except (ValueError, OverflowError):
        return None


def read_stamp(folder: Path) -> str:
    path = folder / STAMP
    is_plain = path.is_file() and not path.is_symlink()
    return path.read_text(encoding="utf-8", errors="replace").strip() if is_plain else ""


def uses_exchange(course: CourseDirectory, assignment: str) -> bool:
    folders = (folder_of(course, student, assignment) for student in students_of(course, assignment))
    return any((folder / SECRET).exists() for folder in folders)


def copy_exchange_files(source: Path, target: Path) -> None:
    for name in EXCHANGE_FILES:
        if (source / name).is_file() and not (source / name).is_symlink():
            write_atomically(target / name, (source / name).read_bytes())
        else:
            (target / name).unlink(missing_ok=True)


def stand_in_for_exchange_files(folder: Path) -> None:
    """`nbgrader release_feedback` stops at a page without them. Nobody knows a secret made here."""
    for name, text in ((STAMP, ""), (SECRET, secrets.token_hex(32))):
        if not (folder / name).exists():
            write_atomically(folder / name, text)


def students_of(course: CourseDirectory, assignment: str) -> list[str]:
    """Everyone who has a folder for the assignment, whatever is in it."""
    names = [path.name for path in Path(course.root, course.submitted_directory).glob("[!.]*")]
    return sorted(name for name in names if folder_of(course, name, assignment).is_dir())


def receipts_of(course: CourseDirectory, assignment: str) -> dict[str, Receipt]:
    return {s: Receipt.read(folder_of(course, s, assignment)) for s in students_of(course, assignment)}


def work(folder: Path) -> list[File]:
    """The student's own files, with those that intake had to refuse."""
    return _own(folder_files(folder), folder)


def _own(files: list[File], folder: Path) -> list[File]:
    files = [file for file in files if file.name not in EXCHANGE_FILES]
    return files + [File.refused((name,), cause) for name, cause in Receipt.read(folder).refused.items()]


def folder_digest(folder: Path) -> str:
    try:
        files = folder_files(folder)
        return _digest(files) + _digest([file for file in _own(files, folder) if not file.size])
    except Ungradable as cause:
        return str(cause)


def _digest(files: list[File]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(f"{file.name}\0{file.size}\0".encode())
        try:
            digest.update(file.read())
        except Ungradable as cause:
            digest.update(str(cause).encode())
    return digest.hexdigest()
