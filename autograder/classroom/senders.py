"""Who sent each file, from the names that a platform or an instructor gave them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.grading.files import File

# mod/assign/classes/downloader.php: a folder or a prefix. A team with no group has no number.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
# lib/content_zipper.rb: the name is in lower case, without spaces or punctuation, and absent if anonymous.
CANVAS = re.compile(
    r"(?:(?P<name>(?!LATE_)\w*?)_)??(?P<late>(?:LATE|late)_)?(?P<number>anon_[A-Za-z0-9]+|[1-9]\d*)"
    r"_(?:[1-9]\d*_.+|text\.html|link\.html)"
)
DOWNLOAD_COPY = re.compile(r"\s*\(\d{1,3}\)$|-Copy\d+$|^Copy of ")
NOT_A_SUBMISSION = re.compile(r"readme.*|.*\.(csv|tsv|xlsx?|ods|md|db|log)", re.IGNORECASE)
CLASS_FOLDER = re.compile(r"submitted|submissions?|class", re.IGNORECASE)
EXTENSION = re.compile(r"(\.ipynb)?\.[A-Za-z]\w{0,5}$", re.IGNORECASE)


@dataclass
class Sender:
    name: str
    platform: str = ""
    number: str = ""  # Canvas's user id, or Moodle's participant number.
    late: bool = False
    files: list[File] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.number or self.name}"


def senders(files: list[File], assignment: str, others: set[str]) -> tuple[list[Sender], list[str]]:
    """The senders with their files, and the names of files that are nobody's."""
    found: dict[str, Sender] = {}
    ignored = []
    for file in _unwrapped(files, assignment):
        if len(file.parts) > 2 and file.parts[1] in others:
            continue  # nbgrader's layout, and another assignment.
        sender, parts = _from_platform(file.parts) or _from_layout(file.parts, assignment)
        if not sender.platform and len(file.parts) == 1 and NOT_A_SUBMISSION.fullmatch(file.name):
            ignored.append(file.name)
            continue
        known = found.setdefault(sender.key, sender)
        known.late |= sender.late
        known.files.append(replace(file, parts=parts))
    return list(found.values()), ignored


def _from_platform(parts: tuple[str, ...]) -> tuple[Sender, tuple[str, ...]] | None:
    if match := MOODLE.fullmatch(parts[0]):
        sender = Sender(match["name"], "moodle", match["number"] or "")
        return sender, parts[1:] or (match["file"] or parts[0],)
    match = CANVAS.fullmatch(parts[0])
    if len(parts) == 1 and match and (match["name"] is not None or match["number"].startswith("anon_")):
        return Sender(match["name"] or match["number"], "canvas", match["number"], bool(match["late"])), parts
    return None


def _from_layout(parts: tuple[str, ...], assignment: str) -> tuple[Sender, tuple[str, ...]]:
    if len(parts) > 1:
        return Sender(parts[0]), parts[2:] if len(parts) > 2 and parts[1] == assignment else parts[1:]
    stem = EXTENSION.sub("", parts[0]) if PurePosixPath(parts[0]).suffix else parts[0]
    # `ada (1).ipynb` is Ada's too. `04_softmax (1).ipynb` may be anybody's.
    return Sender(DOWNLOAD_COPY.sub("", stem) if _owner(stem, assignment) else stem), parts


def _unwrapped(files: list[File], assignment: str) -> list[File]:
    """Zipping a class's folder puts it around everything. A class of one student looks much the same."""
    while True:
        inside = [f for f in files if len(f.parts) > 1 or not NOT_A_SUBMISSION.fullmatch(f.name)]
        tops = {file.parts[0] for file in inside}
        if (
            len(tops) != 1
            or any(len(file.parts) == 1 for file in inside)
            or MOODLE.fullmatch(top := tops.pop())
        ):
            return files
        inner = [replace(file, parts=file.parts[1:]) for file in inside]
        work = [file for file in inner if file.name.lower().endswith((".ipynb", ".zip"))]
        owners = {_owner(file.parts[0], assignment) for file in work}
        # A student may send two notebooks beside the assignment's own. More names than that are people.
        is_class = len(owners - {""}) > 1 + ("" in owners) or any(
            _from_platform(file.parts) for file in inner
        )
        # submissions/ada/04_softmax.ipynb, or two folders around the class.
        is_wrapper = CLASS_FOLDER.fullmatch(top) or not _owner(top, assignment)
        is_deep = (
            len(owners) == 1 and len({f.parts[1] for f in work if len(f.parts) > 2}) > 1 and owners != {""}
        )
        if not (is_class or is_wrapper or is_deep):
            return files
        files = inner


def _owner(name: str, assignment: str) -> str:
    """What is left of a name without the words that say nothing of whose it is."""
    topic = assignment.partition("_")[2] or assignment
    filler = (
        rf"\.ipynb|\.zip|\(\d+\)|copy( of|\d*)|untitled\d*|{re.escape(assignment)}|{re.escape(topic)}|[\W_]"
    )
    return re.sub(filler, "", name, flags=re.IGNORECASE).casefold()
