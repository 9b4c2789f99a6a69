"""Checks for `chat_ids` and `bits_per_byte`."""

import math
from itertools import zip_longest
from numbers import Integral
from typing import Any

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

ENCODE = Typed("lambda text: list(text.encode())")
USER, ASSISTANT, SYSTEM, NEWLINE = list(b"user\n"), list(b"assistant\n"), list(b"system\n"), 10
QUESTION_IDS, ANSWER_IDS = [1, *USER, 72, 105, 2, NEWLINE], [1, *ASSISTANT, 79, 75, 2, NEWLINE]
ANSWER_MASK = [0] * 11 + [1, 1, 1, 0]
# Each text has its length in bytes. The last two are not in Unicode's normal form.
TEXTS = {"Hi": 2, "a b": 3, "é": 2, " x\r\n": 4, "音": 3, "🎻!": 5, "e\u0301": 3, "\ufb01\xa0": 5}


def first_wrong_part(result: Any, role: str, ids: list[int]) -> str:
    """Name the first part of a turn whose ids differ from `ids`, or else a mask of the wrong length.

    The turn's text has two ids. If the result is not a pair of lists of ids and flags, return "".
    """
    is_pair = isinstance(result, tuple) and [type(part) for part in result] == [list, list]
    if not is_pair or result[1] == ids:
        return ""
    if not result[0]:
        return "chat_ids.turns"
    parts = ["special-ids", *["header"] * (len(role) + 1), "body", "body", "special-ids", "footer"]
    for part, found, wanted in zip_longest(parts, result[0], ids):
        if not isinstance(found, Integral) or found != wanted:
            return f"chat_ids.{part or 'footer'}"
    return "chat_ids.mask-length" if len(result[1]) != len(ids) else ""


@checks("chat_ids")
def a_question(probe: Probe) -> None:
    trial = probe([("user", "Hi")], ENCODE, 1, 2)
    trial.gives((QUESTION_IDS, [0] * 10), first_wrong_part(trial.result, "user", QUESTION_IDS))


@checks("chat_ids")
def an_answer(probe: Probe) -> None:
    trial = probe([("assistant", "OK")], ENCODE, 1, 2)
    trial.gives((ANSWER_IDS, ANSWER_MASK), first_wrong_part(trial.result, "assistant", ANSWER_IDS))


@checks("chat_ids")
def several_turns(probe: Probe) -> None:
    turns = [("assistant", "OK"), ("user", "Hi"), ("assistant", "OK")]
    mask = ANSWER_MASK + [0] * 10 + ANSWER_MASK
    probe(turns, ENCODE, 1, 2).gives((ANSWER_IDS + QUESTION_IDS + ANSWER_IDS, mask))


@checks("chat_ids")
def other_roles(probe: Probe) -> None:
    probe([("system", "!")], ENCODE, 7, 0).gives(([7, *SYSTEM, 33, 0, NEWLINE], [0] * 11))


@checks("chat_ids")
def ids_and_characters(probe: Probe) -> None:
    probe([("assistant", "é")], ENCODE, 1, 2).gives(([1, *ASSISTANT, 195, 169, 2, NEWLINE], ANSWER_MASK))


@checks("chat_ids")
def another_tokenizer(probe: Probe) -> None:
    one_id = Typed("lambda text: [len(text)] if text else []")
    probe([("assistant", "Sure")], one_id, 50, 51).gives(([50, 10, 4, 51, 1], [0, 0, 1, 1, 0]))


@checks("chat_ids")
def a_longer_line_break(probe: Probe) -> None:
    twice = Typed("lambda text: [len(line) for line in text.splitlines(True)] * 2")
    ids, mask = [50, 10, 10, 2, 2, 51, 1, 1], [0, 0, 0, 1, 1, 1, 0, 0]
    probe([("assistant", "OK")], twice, 50, 51).gives((ids, mask))


@cases("chat_ids", 50)
def from_turns(draw: Draw) -> Case | None:
    """Write out each turn's bytes, and mark the positions that count in the loss."""
    start, end = draw.one_of([(1, 2), (3, 0), (0, 5), (4, 4)])
    roles = ["user", "system", *["assistant", "assistant"] * draw.maybe("answers")]
    roles += ["Assistant", "assistant_2", ""] * draw.rarely("roles")
    texts = [*TEXTS, "", "assistant\n"] if draw.maybe("texts") else ["Hi", "a b"]
    turns = draw.several(
        lambda: (draw.one_of(roles), draw.one_of(texts)), 0 if draw.rarely("no turns") else 1, 3
    )
    encoded = [bytes([start]) + f"{role}\n{text}".encode() + bytes([end, NEWLINE]) for role, text in turns]
    mask = [
        int(turn[1:11] == bytes(ASSISTANT) and 11 <= place < len(turn) - 1)
        for turn in encoded
        for place in range(len(turn))
    ]
    return lambda probe, hint: probe(turns, ENCODE, start, end).gives((list(b"".join(encoded)), mask), hint)


@checks("bits_per_byte")
def in_bits(probe: Probe) -> None:
    probe([math.log(1 / 8)], "a").gives(3.0)


@checks("bits_per_byte")
def total_over_bytes(probe: Probe) -> None:
    probe([math.log(1 / 4), math.log(1 / 16)], "a cab").gives(1.2)


@checks("bits_per_byte")
def bytes_and_characters(probe: Probe) -> None:
    probe([math.log(1 / 64)], "音").gives(2.0)


@checks("bits_per_byte")
def improbable_text(probe: Probe) -> None:
    probe([-500 * math.log(2)] * 4, "abcd").gives(500.0)
    probe([-2000 * math.log(2)], "ab").gives(1000.0)


@cases("bits_per_byte", 40)
def from_bits(draw: Draw) -> Case:
    parts = draw.several(lambda: draw.one_of(list(TEXTS) if draw.maybe("texts") else ["Hi", "a b"]), 1, 3)
    bits = draw.several(lambda: draw.one_of([1, 2, 3, 7, 20, 0]), 1, 4)
    log_probs, expected = [math.log(0.5**n) for n in bits], sum(bits) / sum(TEXTS[part] for part in parts)
    return lambda probe, hint: probe(log_probs, "".join(parts)).gives(expected, hint)
