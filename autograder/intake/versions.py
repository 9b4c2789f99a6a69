"""Every version of a student's work is kept, and an older one never displaces a newer one.

The current one is nbgrader's submitted/<student>/<assignment>/. The others are beside it, numbered, in
<assignment>.earlier/.
"""

import hashlib
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.assignment import Assignment
from autograder.grading.choose import is_other_work
from autograder.grading.files import File, folder_files
from autograder.intake.submitted import (
    EXCHANGE_FILES,
    SECRET,
    STAMP,
    Receipt,
    Version,
    copy_exchange_files,
    earlier_folder,
    handed_in_at,
    read_stamp,
    safe_name,
    work,
)
from course_utils.atomic_write import report_write_errors, write_atomically
from course_utils.errors import Ungradable

# Routes, beside the platforms' names: one student's files, with or without --student; and a class's.
NAMED, MAIL, FOLDER = "named", "mail", "folder"
FORMER = "before a change of team"
MAX_OTHER_FILES = 20
SAME_TIME = 120  # seconds. Files that are copied together get their times in any order.


def store(
    files: list[File], new: Version, folder: Path, receipt: Receipt, assignment: Assignment, on_exchange: bool
) -> str:
    """Copy the files, unchanged, and update the receipt. Returns a note, if the choice needs one."""
    fresh = folder.with_name(f".{folder.name}.new")
    shutil.rmtree(fresh, ignore_errors=True)
    try:
        with report_write_errors(folder):
            refused = _copy(files, fresh)
            new = replace(new, digest=_digest(fresh, refused), saved=max(file.saved for file in files))
            current = _current(folder, receipt)
            is_same = current is not None and current.digest == new.digest
            why = _stays_behind(new, current, receipt.versions) if current and not is_same else ""
            is_rescue = (
                bool(why) and is_other_work(work(folder), assignment) and not is_other_work(files, assignment)
            )
            if current and why and not is_rescue:
                _set_aside(fresh, folder, _listed(new, receipt), receipt)
                return f"graded the file from {current.origin}: the one from {new.origin} {why}"
            is_back = not is_same and any(version.digest == new.digest for version in receipt.versions)
            _put_in_place(fresh, folder, _listed(new, receipt), current, receipt, on_exchange)
            receipt.refused = refused
    finally:
        shutil.rmtree(fresh, ignore_errors=True)
    is_crossing = current and not is_same and current.route != new.route and new.route not in (NAMED, MAIL)
    if current and is_rescue:
        return f"graded the file from {new.origin}: the one from {current.origin} is another assignment"
    if current and is_back and new.route == NAMED:
        return f"went back to an earlier version, in place of the one from {current.origin}"
    if current and is_crossing:
        return f"the file from {new.origin} took the place of the one from {current.origin}"
    return ""


def change_team(folder: Path, teammate: Path | None, on_exchange: bool) -> None:
    """What the student had is kept, but is no longer newer than anything. They get what a teammate has."""
    receipt = Receipt.read(folder)
    with report_write_errors(folder):
        current = _current(folder, receipt)
        for version in receipt.versions:
            version.route = FORMER
        if teammate and (theirs := _current(teammate, history := Receipt.read(teammate))):
            copies = [replace(version, kept_in=0, is_current=False) for version in history.versions]
            receipt.versions += copies
            fresh = folder.with_name(f".{folder.name}.new")
            shutil.rmtree(fresh, ignore_errors=True)
            _copy([file for file in folder_files(teammate) if file.name not in EXCHANGE_FILES], fresh)
            _put_in_place(
                fresh, folder, new := copies[history.versions.index(theirs)], current, receipt, on_exchange
            )
            _make_current(new, receipt)
            shutil.rmtree(fresh, ignore_errors=True)
            receipt.refused, receipt.handed_in = history.refused, history.handed_in
    receipt.write(folder)


def _stays_behind(new: Version, current: Version, versions: list[Version]) -> str:
    """Why `new` does not displace a current version that differs from it; "" if it does."""
    if new.route == NAMED:
        return ""
    before = [version for version in versions if version.route == new.route]
    last = max(reversed(before), key=lambda version: (version.order, not version.is_held), default=None)
    if last and last.digest == new.digest:
        if current.route == NAMED and Path(current.source).parent.suffix == ".earlier":
            return "was set aside with --student"
        return "may be older" if last.is_held else "is older"
    if last and last.order and new.order and last.order != new.order:
        return "is older" if new.order < last.order else ""
    if last and last.is_zip == new.is_zip and new.saved < last.saved - SAME_TIME:
        return "is older"
    if any(version.digest == new.digest for version in versions):
        # A folder or a download that has changed back is the student's doing. Another may be an old one.
        return "" if last is current and current.source == new.source else "is older"
    if not last and current.route in (NAMED, MAIL) and new.route not in (MAIL, FOLDER):
        return "may be older"
    return ""


def _current(folder: Path, receipt: Receipt) -> Version | None:
    """It also lists what came by other means: the exchange, a copy by hand, or an earlier release."""
    kept = {version.kept_in for version in receipt.versions}
    strays = [p for p in earlier_folder(folder).glob("*") if p.name.isdigit() and int(p.name) not in kept]
    for path in sorted(strays, key=lambda path: int(path.name)):
        receipt.versions.append(Version(digest=_digest(path, {}), kept_in=int(path.name)))
    if not folder.is_dir():
        return None
    digest = _digest(folder, receipt.refused)
    if not (
        known := [version for version in receipt.versions if version.digest == digest and version.is_current]
    ):
        is_exchanged = (folder / SECRET).exists()
        route = "exchange" if is_exchanged else next(iter(receipt.senders), "").partition(":")[0] or FOLDER
        known = [Version(route=route, digest=digest)]
        receipt.versions += known
        _make_current(known[0], receipt)
    return known[0]


def _listed(new: Version, receipt: Receipt) -> Version:
    """The list has one entry for each content and route."""
    for old in receipt.versions:
        if (old.digest, old.route) == (new.digest, new.route):
            old.order, old.handed_in = max(old.order, new.order), new.handed_in
            return old
    receipt.versions.append(new)
    new.is_held = True
    return new


def _make_current(version: Version, receipt: Receipt) -> None:
    receipt.versions[:] = [*(other for other in receipt.versions if other is not version), version]
    for other in receipt.versions:
        other.is_current = other is version
    version.is_held = False


def _put_in_place(
    fresh: Path, folder: Path, new: Version, current: Version | None, receipt: Receipt, on_exchange: bool
) -> None:
    is_same, is_mail = current is not None and current.digest == new.digest, new.route in (NAMED, MAIL)
    if (fresh / STAMP).exists():
        receipt.handed_in = receipt.stamp = ""
    elif new.handed_in or not is_same:
        # A mailed correction counts as handed in when the work that it corrects was.
        earlier = handed_in_at(folder) if is_mail else None
        receipt.handed_in = new.handed_in or (earlier.isoformat(" ") if earlier else "")
        receipt.stamp = read_stamp(folder)
        if (on_exchange or receipt.stamp) and not is_same:
            _for_the_exchange(fresh, folder, new, receipt)
    if is_same:
        new.is_held = False
        if (fresh / STAMP).exists():
            copy_exchange_files(fresh, folder)
        return
    if current:
        _set_aside(folder, folder, current, receipt)
    fresh.rename(folder)
    _make_current(new, receipt)


def _for_the_exchange(fresh: Path, folder: Path, new: Version, receipt: Receipt) -> None:
    """`nbgrader collect --update` deletes a folder with an older stamp, and feedback needs the secret."""
    copy_exchange_files(folder, fresh)
    saved = datetime.fromtimestamp(new.saved, UTC).replace(tzinfo=None)
    receipt.stamp = f"{max(saved, handed_in_at(fresh) or saved).isoformat(' ', 'microseconds')} UTC"
    write_atomically(fresh / STAMP, receipt.stamp)
    if path := _place_for(new, folder, receipt):
        shutil.copytree(fresh, path)


def _set_aside(files: Path, folder: Path, version: Version, receipt: Receipt) -> None:
    if path := _place_for(version, folder, receipt):
        files.rename(path)
    else:
        shutil.rmtree(files)


def _place_for(version: Version, folder: Path, receipt: Receipt) -> Path | None:
    """A new folder among the earlier ones, unless one has this content already."""
    earlier = earlier_folder(folder)
    twins = [other.kept_in for other in receipt.versions if other.digest == version.digest]
    if kept := [number for number in twins if (earlier / str(number)).is_dir()]:
        version.kept_in = kept[0]
        return None
    kept_in = 1 + max(other.kept_in for other in receipt.versions)
    for twin in (other for other in receipt.versions if other.digest == version.digest):
        twin.kept_in = kept_in
    earlier.mkdir(exist_ok=True)
    return earlier / str(version.kept_in)


def _copy(files: list[File], fresh: Path) -> dict[str, str]:
    """Returns the files that were not copied, with the cause."""
    fresh.mkdir(parents=True)
    wanted = [
        f for f in files if re.search(r"\.ipynb|\.zip$", f.name, re.IGNORECASE) or f.name in EXCHANGE_FILES
    ]
    refused = {}
    for file in wanted + [file for file in files if file not in wanted][:MAX_OTHER_FILES]:
        try:
            _write(file, fresh)
        except Ungradable as cause:
            refused[file.name] = str(cause)
    return refused


def _write(file: File, folder: Path) -> None:
    data, path = file.read(), folder.joinpath(*map(safe_name, file.parts[-8:]))
    while path.exists():
        path = path.with_name(f"{path.stem} (1){path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise Ungradable("is in a folder that has the name of a file") from error
    path.write_bytes(data)


def _digest(folder: Path, refused: Mapping[str, str]) -> str:
    """Of the contents alone: a route gives the same file another name."""
    parts = list(refused.values())
    for file in (file for file in folder_files(folder) if file.name not in EXCHANGE_FILES):
        try:
            parts.append(hashlib.sha256(file.read()).hexdigest())
        except Ungradable as cause:
            parts.append(str(cause))
    return hashlib.sha256("\0".join(sorted(parts)).encode()).hexdigest()
