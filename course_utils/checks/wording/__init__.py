"""All that a check says, by id. The logic deals in ids alone, so a translation is one more folder here.

| ids                | are                                                                       |
|--------------------|---------------------------------------------------------------------------|
| `slip.*`           | causes that any exercise can have                                         |
| `EXERCISE.*`       | that exercise's own causes; those of several have a section of their own  |
| `EXERCISE.asks.*`  | what a check tests, as a question                                         |
| `symptom.*`        | what an error or a result means, with no claim about its cause            |
| `state.*`, `row.*` | where an answer stands, and the parts of a message                        |
"""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

LANGUAGE = "en"


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, str):
            yield prefix + key, value
        else:
            yield from _flat(value, f"{prefix}{key}.")


WORDING = {
    key: text
    for path in sorted(Path(__file__).parent.glob(f"{LANGUAGE}/*.toml"))
    for key, text in _flat(tomllib.loads(path.read_text(encoding="utf-8")))
}


def say(key: str, **values: object) -> str:
    """The wording of an id. Any other text, such as a hint in an instructor's own check, stands for itself.

    >>> say("state.passes"), say("Mind the {sign}.")
    ('passes', 'Mind the {sign}.')
    """
    text = WORDING.get(key, key)
    return text.format(**values) if values else text


def is_cause(key: str) -> bool:
    """Whether it claims to know what the student did wrong.

    >>> [is_cause(key) for key in ("slip.sign", "entropy.bits", "symptom.shape", "entropy.asks.zeros", "")]
    [True, True, False, False, False]
    """
    return bool(key) and not key.startswith("symptom.") and "asks" not in key.split(".")
