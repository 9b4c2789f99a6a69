"""Group files by sender: the person or team in their names, before any lookup on the roster."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.grading.file_names import COPY_MARK, EXTENSION, extract_owner, strip_version
from autograder.grading.files import File
from autograder.intake.downloads import ParsedName, parse_names
from autograder.intake.exchange import EXCHANGE_FILES

NOT_A_SUBMISSION = re.compile(r"readme.*|index\.html|.*\.(csv|tsv|xlsx?|ods|md|db|log)", re.IGNORECASE)
CLASS_FOLDER = re.compile(r"submitted|submissions?|class", re.IGNORECASE)


@dataclass
class Attempt:
    """The files that a sender handed in at one time."""

    files: list[File] = field(default_factory=list)
    time: datetime | None = None
    attachment: int = 0  # The highest of Canvas's attachment numbers.

    @property
    def order(self) -> str:
        """A key that sorts one sender's attempts from first to last, or "" if the order is unknown."""
        if self.time:
            return self.time.isoformat()
        return f"{self.attachment:020}" if self.attachment else ""


@dataclass
class Sender:
    """A person or a team, as a platform or a file's name calls them."""

    name: str
    platform: str = ""
    number: str = ""
    is_late: bool = False
    attempts: dict[str, Attempt] = field(default_factory=dict)  # By date. Undated files are under "".

    @property
    def key(self) -> str:
        """What identifies this sender from one run to the next, such as "moodle:17" or ":ada"."""
        return f"{self.platform}:{self.number or self.name}"

    def add_file(self, file: File, parsed: ParsedName) -> None:
        """Add a file to its attempt. Attempts with unreadable dates become subfolders of one attempt."""
        self.is_late |= parsed.is_late
        attempt = self.attempts.setdefault(parsed.date if parsed.time else "", Attempt(time=parsed.time))
        attempt.attachment = max(attempt.attachment, parsed.attachment)
        # A student could upload a false timestamp.txt to a platform, so such files are dropped.
        if parsed.parts and not (parsed.platform and parsed.parts[-1] in EXCHANGE_FILES):
            subfolder = (parsed.date,) if parsed.date and not parsed.time else ()
            attempt.files.append(replace(file, parts=subfolder + parsed.parts))


def group_by_sender(
    files: list[File], assignment: str, other_assignments: Collection[str], known_ids: Collection[str]
) -> tuple[list[Sender], list[str]]:
    """Return the senders with their files, and the names of the files that belong to nobody."""
    files = _strip_outer_folders(files, assignment)
    files = [file for file in files if len(file.parts) < 3 or file.parts[1] not in other_assignments]
    from_platform, ignored = parse_names(files, assignment, known_ids), []
    stem_counts = Counter(strip_version(file.name) for file in files if len(file.parts) == 1)
    senders: dict[str, Sender] = {}
    for file in files:
        if parsed := from_platform.get(file) or _parse_path(file.parts, assignment, stem_counts, known_ids):
            sender = Sender(parsed.sender, parsed.platform, parsed.number)
            senders.setdefault(sender.key, sender).add_file(file, parsed)
        else:
            ignored.append(file.name)
    return list(senders.values()), ignored


def _parse_path(
    parts: tuple[str, ...], assignment: str, stem_counts: Counter[str], known_ids: Collection[str]
) -> ParsedName | None:
    """Read the sender from a plain path, such as `ada/work.ipynb` or `ada.ipynb`."""
    top = parts[0]
    if len(parts) > 1:
        return ParsedName("", top, parts[2:] if len(parts) > 2 and parts[1] == assignment else parts[1:])
    stem = EXTENSION.sub("", top)
    if stem.casefold() in known_ids:
        return ParsedName("", stem, parts)
    if NOT_A_SUBMISSION.fullmatch(top) or not extract_owner(top, assignment):
        return None
    # `ada (1).ipynb` is always Ada's. `ada_v2.ipynb` is hers if she is known, or has another file.
    is_version = stem_counts[strip_version(top)] > 1 or strip_version(top).casefold() in known_ids
    return ParsedName("", strip_version(top) if is_version else COPY_MARK.sub("", stem), parts)


def _strip_outer_folders(files: list[File], assignment: str) -> list[File]:
    """Remove the folders that enclose the whole class, but keep the folder of a class's only student."""
    while True:
        inside = [file for file in files if len(file.parts) > 1 or not NOT_A_SUBMISSION.fullmatch(file.name)]
        tops = {file.parts[0] for file in inside}
        if len(tops) != 1 or any(len(file.parts) == 1 for file in inside) or parse_names(inside, assignment):
            return files
        top, stripped = tops.pop(), [replace(file, parts=file.parts[1:]) for file in inside]
        notebooks = [file for file in stripped if file.name.lower().endswith((".ipynb", ".zip"))]
        persons = {extract_owner(file.parts[0], assignment) for file in notebooks}  # "" stands for nobody.
        # One student may send two notebooks beside the assignment's own. More names than that are a class.
        holds_class = len(persons - {""}) > 1 + ("" in persons) or parse_names(stripped, assignment)
        is_not_a_person = CLASS_FOLDER.fullmatch(top) or not extract_owner(top, assignment)
        subfolders = {file.parts[1] for file in notebooks if len(file.parts) > 2}
        holds_class_folder = len(persons) == 1 and persons != {""} and len(subfolders) > 1
        if not (holds_class or is_not_a_person or holds_class_folder):
            return files
        files = stripped
