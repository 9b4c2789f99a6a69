"""Who sent each file, from the names that a platform or an instructor gave them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.grading.file_names import COPY, EXTENSION, bare, owner
from autograder.grading.files import File
from autograder.intake.downloads import Label, labels
from autograder.intake.submitted import EXCHANGE_FILES

NOT_A_SUBMISSION = re.compile(r"readme.*|index\.html|.*\.(csv|tsv|xlsx?|ods|md|db|log)", re.IGNORECASE)
CLASS_FOLDER = re.compile(r"submitted|submissions?|class", re.IGNORECASE)


@dataclass
class Attempt:
    files: list[File] = field(default_factory=list)
    time: datetime | None = None
    attachment: int = 0

    @property
    def order(self) -> str:
        """Sorts as one student's attempts came, where the platform says that."""
        if self.time:
            return self.time.isoformat()
        return f"{self.attachment:020}" if self.attachment else ""


@dataclass
class Sender:
    name: str
    platform: str = ""
    number: str = ""
    late: bool = False
    attempts: dict[str, Attempt] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.number or self.name}"

    def add(self, file: File, label: Label) -> None:
        """Attempts whose dates cannot be read are taken together, each in a folder of its own."""
        self.late |= label.late
        attempt = self.attempts.setdefault(label.attempt if label.time else "", Attempt(time=label.time))
        attempt.attachment = max(attempt.attachment, label.attachment)
        # Only the exchange may say when work was handed in.
        if label.parts and not (label.platform and label.parts[-1] in EXCHANGE_FILES):
            folder = (label.attempt,) if label.attempt and not label.time else ()
            attempt.files.append(replace(file, parts=folder + label.parts))


def senders(
    files: list[File], assignment: str, others: Collection[str], known: Collection[str] = ()
) -> tuple[list[Sender], list[str]]:
    """The senders with their files, and the names of files that are nobody's."""
    files = [f for f in _unwrapped(files, assignment) if len(f.parts) < 3 or f.parts[1] not in others]
    named, ignored = labels(files, assignment, known), []
    loose = Counter(bare(file.name) for file in files if len(file.parts) == 1)
    found: dict[str, Sender] = {}
    for file in files:
        if label := named.get(file) or _from_layout(file.parts, assignment, loose, known):
            sender = Sender(label.name, label.platform, label.number)
            found.setdefault(sender.key, sender).add(file, label)
        else:
            ignored.append(file.name)
    return list(found.values()), ignored


def _from_layout(
    parts: tuple[str, ...], assignment: str, loose: Counter[str], known: Collection[str]
) -> Label | None:
    top = parts[0]
    if len(parts) > 1:
        return Label("", top, parts[2:] if len(parts) > 2 and parts[1] == assignment else parts[1:])
    stem = EXTENSION.sub("", top)
    if stem.casefold() in known:
        return Label("", stem, parts)
    if NOT_A_SUBMISSION.fullmatch(top) or not owner(top, assignment):
        return None
    # `ada (1).ipynb` is Ada's too, and so is `ada_v2.ipynb` if there is an Ada.
    is_a_version = loose[bare(top)] > 1 or bare(top).casefold() in known
    return Label("", bare(top) if is_a_version else COPY.sub("", stem), parts)


def _unwrapped(files: list[File], assignment: str) -> list[File]:
    """Zipping a class's folder puts it around everything. A class of one student looks much the same."""
    while True:
        inside = [f for f in files if len(f.parts) > 1 or not NOT_A_SUBMISSION.fullmatch(f.name)]
        tops = {file.parts[0] for file in inside}
        if len(tops) != 1 or any(len(file.parts) == 1 for file in inside) or labels(inside, assignment):
            return files
        top, inner = tops.pop(), [replace(file, parts=file.parts[1:]) for file in inside]
        work = [file for file in inner if file.name.lower().endswith((".ipynb", ".zip"))]
        owners = {owner(file.parts[0], assignment) for file in work}
        # A student may send two notebooks beside the assignment's own. More names than that are people.
        is_class = len(owners - {""}) > 1 + ("" in owners) or labels(inner, assignment)
        # submissions/ada/04_softmax.ipynb, or two folders around the class.
        is_wrapper = CLASS_FOLDER.fullmatch(top) or not owner(top, assignment)
        is_deep = (
            len(owners) == 1 and len({f.parts[1] for f in work if len(f.parts) > 2}) > 1 and owners != {""}
        )
        if not (is_class or is_wrapper or is_deep):
            return files
        files = inner
