"""What the first releases showed a marker of a written answer.

Gradebooks hold manual marks that were given for that. Such a mark stands unless a part of the answer was
hidden from the marker.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, TypedDict

from autograder.grading.pictures import Pictures
from course_utils.execution.cells import Cell
from course_utils.execution.code import code_of

MAX_CHARACTERS, MAX_ATTACHMENT, TYPES = 50_000, 4_000_000, ("image/png", "image/jpeg")
OPENS_AS_CODE = re.compile(r"\s*(def |class |import |from |@|#.*\n)")
DEFINES = re.compile(r"^(def|class) \w+ *[(:]", re.MULTILINE)
# Formgrader showed no picture in an <img>, or in a reference's angle brackets.
SHOWN_IN_TEXT = re.compile(r"(?:\]\(|\]: *)data:[^,\s]{1,200},([\w+/=]+)")


class FirstReading(TypedDict):
    digest: str  # As those releases stored it beside a mark.
    was_whole: bool


def answer_digest(about: Any) -> str:
    """Digest what a manual mark is about."""
    return hashlib.sha256(json.dumps(about, sort_keys=True).encode()).hexdigest()[:16]


def is_discarded_code(cell: Cell) -> bool:
    """Say whether a text cell holds a definition that the student wanted not to run."""
    return bool(OPENS_AS_CODE.match(cell.source) and DEFINES.search(cell.source))


def first_reading(
    parts: list[Cell], answered: list[Cell], texts: Mapping[int, str], pictures: Pictures
) -> FirstReading:
    """Work out how the first releases read the answer that has these `parts` and `pictures` today."""
    taken, pieces = parts, [texts[cell.number] for cell in parts]
    if answered:  # They took the last answer cell, and the text cells under it.
        last = answered[-1]
        more = [c for c in parts if c.number > last.number and c.kind != "code" and not is_discarded_code(c)]
        taken, pieces = [last, *more], [last.source, *(texts[cell.number] for cell in more)]
    text = "\n\n".join(pieces).strip()
    attachments = {
        name: picture
        for cell in taken
        for name, picture in cell.images.items()
        if all(kind in TYPES and len(data) <= MAX_ATTACHMENT for kind, data in picture.items())
    }
    seen = {"".join(data.split()) for picture in attachments.values() for data in picture.values()}
    seen |= set(SHOWN_IN_TEXT.findall(text[:MAX_CHARACTERS]))
    was_whole = (
        all(cell in taken or code_of(cell) for cell in parts)  # Code stood under the answer, as a cell.
        and not (pictures and len(text) > MAX_CHARACTERS)
        and all(data in seen for picture in pictures.values() for data in picture.values())
    )
    return {"digest": answer_digest([text[:MAX_CHARACTERS].split(), attachments]), "was_whole": was_whole}
