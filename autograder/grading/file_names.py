"""Read from a file's name whose file it is, and which version of their work."""

import re
from collections.abc import Sequence

EXTENSION = re.compile(r"(\.ipynb)?\.[A-Za-z]\w{0,5}$", re.IGNORECASE)
# A browser, Jupyter or Canvas adds one of these to a name that is already taken.
COPY_MARK = re.compile(r"\s*\((\d{1,3})\)$|-Copy(\d{1,3})$|^Copy of |[ _-]+copy(?: (\d+))?$", re.IGNORECASE)
CANVAS_ATTACHMENT = re.compile(r"^[^_]*(?:_LATE)?_[1-9]\d*_([1-9]\d*)_")
DATE = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(0\d|1[0-2])[-_.]?([0-3]\d)"
    r"(?:[-_. T]*(\d\d)[-_.:h]?(\d\d)(?:[-_.:]?(\d\d))?)?(?!\d)"
)
LAST_NUMBER = re.compile(r"(.*?)[ _-]*(\d{0,3})", re.DOTALL)


def _whole_word(choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{choices})(?![^\W\d_])", re.IGNORECASE)


VERSION = _whole_word(r"(?:v|ver|version|rev|attempt|try)[ _.-]?(\d+(?:\.\d+)*)")
LATER_WORD = _whole_word(
    "final|latest|new|newer|fixed|fix|corrected|correction|revised|updated|resubmission|resubmit"
)
EARLIER_WORD = _whole_word("old|older|draft|backup|original|wip")
GENERIC_WORD = _whole_word(
    r"(?:untitled|copy|of|hw|homework|assignment|exercises?|lab|ps|pset|week|notebook|solutions?|submission|my)"
    r"(?:[ _-]?\d{1,2}(?!\d))?"
)


def strip_version(name: str) -> str:
    """Remove the extension, and the dates, numbers and words that mark a version.

    >>> names = ["ada (1).ipynb", "ada_v2.zip", "ada_final_2026-03-03.ipynb", "s_2.ipynb"]
    >>> [strip_version(name) for name in names]
    ['ada', 'ada', 'ada', 's_2']
    """
    stem = COPY_MARK.sub("", EXTENSION.sub("", name))
    for marker in (DATE, VERSION, LATER_WORD, EARLIER_WORD):
        stem = re.sub(rf"[ _.-]+(?:{marker.pattern})", "", stem, flags=re.IGNORECASE)
    return stem


def extract_owner(name: str, assignment: str) -> str:
    """Return the part of a file's name that may name a student, or "" if there is none.

    >>> names = ["04_softmax (1).ipynb", "HW4_final.ipynb", "Ada-softmax.zip"]
    >>> [extract_owner(name, "04_softmax") for name in names]
    ['', '', 'ada']
    """
    number, _, topic = assignment.partition("_")
    title = rf"(?:(?<!\d){re.escape(number)}[ _-]?)?{re.escape(topic or number).replace('_', '[ _-]?')}"
    rest = GENERIC_WORD.sub("", re.sub(title, " ", strip_version(name), flags=re.IGNORECASE))
    return re.sub(r"[\W_]", "", rest).casefold()


def version_sort_keys(names: Sequence[str]) -> dict[str, tuple[object, ...]]:
    """Return a sort key for each name: larger for a later version, and equal where the names do not say.

    >>> names = ["a_v10.ipynb", "a_final.ipynb", "a (1).ipynb", "a_v2.ipynb", "a.ipynb", "a_old.ipynb"]
    >>> sorted(names, key=version_sort_keys(names).get)
    ['a_old.ipynb', 'a.ipynb', 'a (1).ipynb', 'a_v2.ipynb', 'a_v10.ipynb', 'a_final.ipynb']
    """
    stems = [EXTENSION.sub("", name) for name in names]
    numbered = [match for stem in stems if (match := LAST_NUMBER.fullmatch(stem))]
    attachments = [match for stem in stems if (match := CANVAS_ATTACHMENT.search(stem))]
    dates = [match for stem in stems if (match := DATE.search(stem))]
    keys: dict[str, tuple[object, ...]] = {}
    for i, (name, stem) in enumerate(zip(names, stems, strict=True)):
        copy, version = COPY_MARK.search(stem), VERSION.search(stem)
        # A date, an attachment id or a last number counts only if every name has one.
        keys[name] = (
            dates[i].groups("00") if len(dates) == len(names) else (),
            int(attachments[i][1]) if len(attachments) == len(names) else 0,
            len(LATER_WORD.findall(stem)) - len(EARLIER_WORD.findall(stem)),
            tuple(map(int, version[1].split("."))) if version else (),
            int(numbered[i][2] or 0) if len({match[1] for match in numbered}) == 1 else 0,
            int(copy[copy.lastindex] if copy.lastindex else 1) if copy else 0,
        )
    return keys
