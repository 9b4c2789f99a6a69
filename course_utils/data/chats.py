"""The text of a chat record, as the usual formats for fine-tuning keep it."""

import ast
import json
import re
from contextlib import suppress
from typing import Any, TypeGuard

SAID = (
    "content",
    "value",
    "text",
    "parts",
)  # the field of a turn, or of one of its parts, that holds its words
SPEAKER = ("role", "from", "speaker")
WRITTEN_OUT = re.compile(r"""\[\s*\{\s*["'](role|from|speaker|content|value|parts)["']\s*:""")


def _is_turn(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in SPEAKER)


def _said(value: Any) -> list[str]:
    if isinstance(value, dict):
        return next((_said(value[key]) for key in SAID if value.get(key) is not None), [])
    if isinstance(value, list):
        return [text for part in value for text in _said(part)]
    return [value] if isinstance(value, str) else []


def is_chat(value: Any) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and all(map(_is_turn, value))


def unpacked(value: Any) -> Any:
    """A chat that a table holds as one string, in JSON or as pandas prints it; anything else as it is."""
    if isinstance(value, str) and WRITTEN_OUT.match(value):
        for parse in (json.loads, lambda text: ast.literal_eval(text.replace("}\n {", "}, {"))):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return turns if is_chat(turns := parse(value)) else value
    return value


def chat_text(turns: list[Any]) -> str:
    """What was said, a turn a line, without roles, pictures or calls of tools.

    >>> chat_text([{"role": "user", "content": [{"text": "Hi"}]}, {"from": "gpt", "value": "Yes?"}])
    'Hi\\nYes?'
    """
    return "\n".join(_said(turns))
