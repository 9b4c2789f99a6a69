"""Known answers to assignment 01."""

import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

from autograder.answers.variants import variants

# Changes that a wrong answer may make to its text: a name, the cause, and the change.
TEXT_CHANGES: list[tuple[str, str, Callable[[str], str]]] = [
    ("lowercased", "text.changed", str.lower),
    ("stripped", "tokenizing.whitespace", str.strip),
    ("start_stripped", "tokenizing.whitespace", str.lstrip),
    ("end_stripped", "tokenizing.whitespace", str.rstrip),
    ("spaces_removed", "tokenizing.whitespace", lambda text: text.replace(" ", "")),
    ("words_joined", "tokenizing.whitespace", lambda text: "".join(text.split())),
    ("spaces_tidied", "tokenizing.whitespace", lambda text: " ".join(text.split())),
    ("line_ends_replaced", "tokenizing.whitespace", lambda text: text.replace("\r\n", "\n")),
    ("no_break_spaces_replaced", "tokenizing.whitespace", lambda text: text.replace("\xa0", " ")),
    ("nfc", "text.changed", partial(unicodedata.normalize, "NFC")),
    ("nfd", "text.changed", partial(unicodedata.normalize, "NFD")),
    ("nfkc", "text.changed", partial(unicodedata.normalize, "NFKC")),
]


def with_changed_text(exercise: str, right: Callable[..., Any]) -> None:
    """Register a wrong answer for each of `TEXT_CHANGES`. It changes the first argument of `right`."""

    def answer(text: str, *args: Any, change: Callable[[str], str], **kwargs: Any) -> Any:
        return right(change(text), *args, **kwargs)

    for name, cause, change in TEXT_CHANGES:
        variants(exercise, answer)(name, cause, change=change)
