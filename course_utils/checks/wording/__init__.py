"""The text of every message of the checks, by id. Code uses only ids, so a translation is one more folder.

| ids                | are                                                                       |
|--------------------|---------------------------------------------------------------------------|
| `slip.*`           | causes that any exercise can have (a "slip")                              |
| `EXERCISE.*`       | that exercise's own causes; those of several have a section of their own  |
| `EXERCISE.asks.*`  | what a check tests, as a question                                         |
| `symptom.*`        | what an error or a result means, with no claim about its cause            |
| `state.*`, `row.*` | headlines, and the labelled lines of a message                            |
"""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

LANGUAGE = "en"


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, str):
            yield prefix + key, value
        else:
            yield from _flatten(value, f"{prefix}{key}.")


WORDING = {
    key: text
    for path in sorted(Path(__file__).parent.glob(f"{LANGUAGE}/*.toml"))
    for key, text in _flatten(tomllib.loads(path.read_text(encoding="utf-8")))
}


def say(key: str, **values: object) -> str:
    """Return the text of an id, with `values` filled in. Any other text, such as a hint, is used as it is.

    >>> say("state.passes"), say("Mind the {sign}.")
    ('passes', 'Mind the {sign}.')
    """
    text = WORDING.get(key, key)
    return text.format(**values) if values else text


def is_cause(key: str) -> bool:
    """Tell whether an id claims to know what the student did wrong.

    >>> [is_cause(key) for key in ("slip.sign", "entropy.bits", "symptom.shape", "entropy.asks.zeros", "")]
    [True, True, False, False, False]
    """
    return bool(key) and not key.startswith("symptom.") and "asks" not in key.split(".")


def is_exercise_cause(key: str) -> bool:
    """Tell whether an id is a cause that belongs to particular exercises, and not a general slip."""
    return key in WORDING and is_cause(key) and not key.startswith("slip.")
