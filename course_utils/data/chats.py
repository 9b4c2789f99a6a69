"""Turning a chat record into text. A chat is a list of turns, as in the usual formats for fine-tuning."""

import ast
import json
import re
from contextlib import suppress
from typing import TypeGuard

CONTENT_FIELDS = ("content", "value", "text", "parts")
SPEAKER_FIELDS = ("role", "from", "speaker")
SERIALIZED_CHAT = re.compile(r"""\[\s*\{\s*["'](role|from|speaker|content|value|parts)["']\s*:""")


def is_chat(value: object) -> TypeGuard[list[dict]]:
    """Tell whether a value is a list of turns, each of which names its speaker."""
    return isinstance(value, list) and all(isinstance(t, dict) and t.keys() & SPEAKER_FIELDS for t in value)


def parse_if_chat(value: object) -> object:
    """Parse a string that holds a chat, in JSON or as pandas prints it. Return any other value unchanged."""
    if isinstance(value, str) and SERIALIZED_CHAT.match(value):
        for parse in (json.loads, lambda text: ast.literal_eval(text.replace("}\n {", "}, {"))):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return turns if is_chat(turns := parse(value)) else value
    return value


def _collect_texts(value: object) -> list[str]:
    """Collect the text in a turn, in one part of a turn, or in a list of either."""
    if isinstance(value, dict):
        return next((_collect_texts(value[key]) for key in CONTENT_FIELDS if value.get(key) is not None), [])
    if isinstance(value, list):
        return [text for part in value for text in _collect_texts(part)]
    return [value] if isinstance(value, str) else []


def chat_text(turns: list[dict]) -> str:
    r"""Join the text of the turns with line breaks. Roles, pictures and tool calls are left out.

    >>> chat_text([{"role": "user", "content": [{"text": "Hi"}]}, {"from": "gpt", "value": "Yes?"}])
    'Hi\nYes?'
    """
    return "\n".join(_collect_texts(turns))
