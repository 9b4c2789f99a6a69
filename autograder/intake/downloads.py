"""What the platforms write into the names of a download's files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from dateutil.parser import parse

from autograder.grading.file_names import owner
from autograder.grading.files import File
from course_utils.errors import Ungradable

# mod/assign/classes/downloader.php: a folder or a prefix. A team with no group has no number.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# lib/content_zipper.rb: the name is in lower case, without spaces or punctuation, and absent if anonymous.
CANVAS = re.compile(
    r"(?:(?P<name>(?!LATE_)(?:\w|[^\x00-\x7f])*?)_)??(?P<late>(?:LATE|late)_)?"
    r"(?P<number>anon_[A-Za-z0-9]+|[1-9]\d*)_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|text\.html|link\.html)"
)
BLACKBOARD = re.compile(r"(?P<head>.+_.+?)_attempt_(?P<date>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
BRIGHTSPACE = re.compile(
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) - (?P<date>(?:(?! - ).)*\b\d{4}\b.*?)(?: - (?P<file>.+))?"
)
CLOCK = re.compile(r"(?<= )(\d{1,2})[:_.]?(\d\d)(?=\s*(?:[AP]\.?M\.?)?$)", re.IGNORECASE)
USERNAME = re.compile(r"\((\S+)\)\s*$")  # The first line of Blackboard's receipt: "Name: Ada King (aking)"


@dataclass(frozen=True)
class Label:
    platform: str
    name: str
    parts: tuple[str, ...]  # The file's path within the student's folder; none for a receipt.
    number: str = ""  # The platform's number for the student or, in Moodle, perhaps for a team.
    late: bool = False
    attempt: str = ""  # Where a download holds every attempt, its date as written.
    time: datetime | None = None  # That date, on this machine's clock.
    attachment: int = 0  # Canvas numbers files in the order of their upload.


def labels(files: Sequence[File], assignment: str, known: Collection[str] = ()) -> dict[File, Label]:
    """Of the files that a platform named. `known` has the roster's ids, logins and platforms' numbers."""
    found = dict(_canvas(files, assignment, known))
    found |= _blackboard(files, known)
    for file in files:
        top, *inside = file.parts
        if match := MOODLE.fullmatch(top):
            parts = tuple(inside) or (match["file"] or top,)
            found[file] = Label("moodle", match["name"], parts, match["number"] or "")
        elif match := BRIGHTSPACE.fullmatch(top):
            parts, date = tuple(inside) or (match["file"] or top,), match["date"]
            found[file] = Label(
                "brightspace", match["name"], parts, match["number"], False, date, _time(date)
            )
    return found


def _time(date: str) -> datetime | None:
    """
    >>> [str(_time(date)) for date in ("Sep 24, 2024 926 PM", "24 September 2024 0926", "24 août 2024 926")]
    ['2024-09-24 21:26:00', '2024-09-24 09:26:00', 'None']
    """
    with suppress(ValueError, OverflowError):
        return parse(CLOCK.sub(r"\1:\2", date), ignoretz=True)
    return None


def _blackboard(files: Sequence[File], known: Collection[str]) -> dict[File, Label]:
    """`<title>_<username>`: either may hold `_`, so the receipt, the roster or the other names settle it."""
    matches = {file: match for file in files if (match := BLACKBOARD.fullmatch(file.parts[0]))}
    heads = sorted({match["head"] for match in matches.values()})
    stated = {_username(file) for file, match in matches.items() if not match["file"]}
    title = os.path.commonprefix(heads).rpartition("_")[0]  # noqa: RUF071 (they are no paths)
    found = {}
    for file, match in matches.items():
        pieces = match["head"].split("_")
        endings = ["_".join(pieces[i:]) for i in range(1, len(pieces))]
        sure = [name for name in endings if name in stated] or [n for n in endings if n.casefold() in known]
        name = sure[0] if sure else match["head"].removeprefix(f"{title}_")
        parts = file.parts[1:] or ((match["file"],) if match["file"] else ())
        time = _time("{}-{}-{} {}:{}:{}".format(*match["date"].split("-")))
        found[file] = Label("blackboard", name, parts, attempt=match["date"], time=time)
    return found


def _username(receipt: File) -> str:
    with suppress(Ungradable):
        if match := USERNAME.search(receipt.read()[:1000].decode(errors="replace").partition("\n")[0]):
            return match[1]
    return ""


def _canvas(files: Sequence[File], assignment: str, known: Collection[str]) -> Iterator[tuple[File, Label]]:
    """`hw_4_1_a.ipynb` fits the pattern too. A name is Canvas's unless Canvas could not have written it."""
    by_user = defaultdict(list)
    for file in files:
        match = CANVAS.fullmatch(file.name) if len(file.parts) == 1 else None
        if match and (match["name"] is not None or match["number"].startswith("anon_")):
            by_user[match["name"], match["number"]].append((file, match))
    names_of_number = Counter(number for _, number in by_user)
    uploads = {user: [match for _, match in found if _is_work(match)] for user, found in by_user.items()}
    possible = [
        (name, number)
        for (name, number), work in uploads.items()
        if names_of_number[number] == 1
        and len({match["attachment"] for match in work}) == len(work)
        and (not name or owner(name, assignment))
    ]
    # If every "student" has several notebooks, each in a name of its own, then those names are the students.
    owners = [owner(match["file"], assignment) for user in possible for match in uploads[user]]
    are_people = all(len(uploads[user]) > 1 for user in possible) and len(set(owners) - {""}) == len(owners)
    for (name, number), found in by_user.items():
        is_sure = not name or f"canvas:{number}" in known or any(match["late"] for _, match in found)
        if is_sure or ((name, number) in possible and not are_people):
            for file, match in found:
                late, attachment = bool(match["late"]), int(match["attachment"] or 0)
                yield file, Label("canvas", name or number, file.parts, number, late, attachment=attachment)


def _is_work(match: re.Match[str]) -> bool:
    return (match["file"] or "").lower().endswith((".ipynb", ".zip"))
