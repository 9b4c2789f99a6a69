"""A lesson's links to assignments. They lead to the student's own copy, which GitHub and the book lack."""

import re

BLANK = re.compile(r" \([Oo]n GitHub: \[the blank one\]\([^)\s]+\)\.?\)")
TO_ORIGINAL = re.compile(r"(?<!\[the blank one)\]\(\.\./(?:release/|(?=project/))(([^/()\s]+)/\2\.ipynb)\)")


def to_own_copies(text: str) -> str:
    """Point the links to blank notebooks, as an instructor's lesson may have them, at the student's copies.

    >>> to_own_copies("See [it](../release/a/a.ipynb).")
    'See [it](../work/a/a.ipynb) (on GitHub: [the blank one](../release/a/a.ipynb)).'
    >>> to_own_copies(_) == _
    True
    """
    return TO_ORIGINAL.sub(lambda link: f"](../work/{link[1]}) (on GitHub: [the blank one{link[0]})", text)


def to_originals(text: str) -> str:
    """Point the links to a student's own copies at the blank notebooks.

    >>> to_originals("See [it](../work/a/a.ipynb). (On GitHub: [the blank one](../release/a/a.ipynb).)")
    'See [it](../release/a/a.ipynb).'
    """
    return BLANK.sub("", text).replace("../work/project/", "../project/").replace("../work/", "../release/")
