"""A student's folder in nbgrader's submitted/."""

import hashlib
import json
import os
import re
import shutil
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import parse_utc

from autograder.grading.files import File, folder_files
from course_utils.errors import Ungradable
from course_utils.writing import write_whole, writing

# nbgrader's exchange writes these, and needs them again to return feedback.
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
RECEIPT = ".intake.json"
MAX_OTHER_FILES = 20
# A path's separators, and what nbgrader's globs would take for a pattern.
UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\*?\[\]<>:"|]' if os.name == "nt" else r"[\x00-\x1f\x7f/\\*?\[\]]")


@dataclass
class Receipt:
    """What intake knew that the files no longer show."""

    senders: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # Files that were not copied, with the cause.

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls(**json.loads((folder.parent / f".{folder.name}{RECEIPT}").read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, folder: Path) -> None:
        """Beside the folder, not in it, where a student could send one."""
        write_whole(folder.parent / f".{folder.name}{RECEIPT}", json.dumps(asdict(self)))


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
    """By the exchange's stamp."""
    stamp = folder / EXCHANGE_FILES[0]
    try:
        return None if stamp.is_symlink() else parse_utc(stamp.read_text(encoding="utf-8").strip())
    except (OSError, ValueError, OverflowError):
        return None


def copy_exchange_files(source: Path, target: Path) -> None:
    for name in EXCHANGE_FILES:
        if (source / name).is_file() and not (source / name).is_symlink():
            write_whole(target / name, (source / name).read_bytes())
        else:
            (target / name).unlink(missing_ok=True)


def students_of(course: CourseDirectory, assignment: str) -> list[str]:
    """Everyone who has a folder for the assignment, whatever is in it."""
    names = [path.name for path in Path(course.root, course.submitted_directory).glob("[!.]*")]
    return sorted(name for name in names if folder_of(course, name, assignment).is_dir())


def work(folder: Path) -> list[File]:
    """The student's own files, with those that intake had to refuse."""
    files = [file for file in folder_files(folder) if file.name not in EXCHANGE_FILES]
    return files + [File.refused((name,), cause) for name, cause in Receipt.read(folder).refused.items()]


def folder_digest(folder: Path) -> str:
    try:
        return _digest(folder_files(folder)) + _digest([f for f in work(folder) if not f.size])
    except Ungradable as cause:
        return str(cause)


def store(files: list[File], folder: Path, receipt: Receipt) -> None:
    """Copy a student's files, unchanged. What they replace moves to ../<assignment>.earlier/."""
    fresh = folder.with_name(f".{folder.name}.new")
    shutil.rmtree(fresh, ignore_errors=True)
    try:
        with writing(folder):
            _copy(files, fresh, receipt)
            _take_the_place_of(folder, fresh)
    finally:
        shutil.rmtree(fresh, ignore_errors=True)
    receipt.write(folder)


def _copy(files: list[File], fresh: Path, receipt: Receipt) -> None:
    fresh.mkdir(parents=True)
    wanted = [
        f for f in files if re.search(r"\.ipynb|\.zip$", f.name, re.IGNORECASE) or f.name in EXCHANGE_FILES
    ]
    for file in wanted + [file for file in files if file not in wanted][:MAX_OTHER_FILES]:
        try:
            _write(file, fresh)
        except Ungradable as cause:
            receipt.refused[file.name] = str(cause)


def _take_the_place_of(folder: Path, fresh: Path) -> None:
    if folder.is_dir() and _digest(folder_files(folder)) == _digest(folder_files(fresh)):
        return
    if folder.exists():
        earlier = folder.with_name(f"{folder.name}.earlier")
        earlier.mkdir(exist_ok=True)
        folder.rename(earlier / str(1 + max((int(p.name) for p in earlier.glob("[0-9]*")), default=0)))
    fresh.rename(folder)


def _write(file: File, folder: Path) -> None:
    data, path = file.read(), folder.joinpath(*map(safe_name, file.parts[-8:]))
    while path.exists():
        path = path.with_name(f"{path.stem} (1){path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise Ungradable("is in a folder that has the name of a file") from error
    path.write_bytes(data)


def _digest(files: list[File]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(f"{file.name}\0{file.size}\0".encode())
        try:
            digest.update(file.read())
        except Ungradable as cause:
            digest.update(str(cause).encode())
    return digest.hexdigest()
