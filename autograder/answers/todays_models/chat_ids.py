"""Assignment 09: `chat_ids`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "chat_ids"), valid("chat_ids")
Turns = list[tuple[str, str]]
Encode = Callable[[str], list[int]]
Result = tuple[list[int], list[int]]


def laid_out(turns: Turns, encode: Encode, start_id: int, end_id: int, **changes: Any) -> Result:
    """Encode each turn in four parts. `changes` may replace the parts, or which of them are learned."""
    ids: list[int] = []
    mask: list[int] = []
    for role, text in turns:
        parts = [[start_id, *encode(f"{role}\n")], encode(text), [end_id], encode("\n")]
        learned = changes.get("learned", lambda role: [0, 1, 1, 0] if role == "assistant" else [0] * 4)(role)
        for part, counts in zip(changes.get("parts", list)(parts), learned, strict=True):
            ids, mask = ids + part, mask + [counts] * len(part)
    return ids, mask


def only_assistant(*learned: int) -> Callable[[str], tuple[int, ...]]:
    return lambda role: learned if role == "assistant" else (0, 0, 0, 0)


@is_valid
def with_bools(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = laid_out(turns, encode, start_id, end_id)
    return ids, list(map(bool, mask))


@is_valid
def mask_afterwards(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, learned = [], set[int]()
    for role, text in turns:
        ids += [start_id, *encode(role + "\n")]
        first = len(ids)
        ids += [*encode(text), end_id]
        learned.update(range(first, len(ids)) if role == "assistant" else ())
        ids += encode("\n")
    return ids, [int(place in learned) for place in range(len(ids))]


@is_wrong("no-last-break")
def no_last_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [*p[:3], []])


@is_wrong("no-role-break")
def no_role_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [p[0][:-1], *p[1:]])


@is_wrong("break-before-end")
def break_before_end(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [p[0], p[1] + p[3], p[2], []])


@is_wrong("end-not-learned")
def end_not_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(0, 1, 0, 0))


@is_wrong("header-learned")
def header_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(1, 1, 1, 0))


@is_wrong("header-learned")
def whole_turn_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(1, 1, 1, 1))


@is_wrong("break-learned")
def break_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(0, 1, 1, 1))


@is_wrong("all-roles")
def all_roles(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=lambda role: [0, 1, 1, 0])


@is_wrong("all-but-user")
def all_but_user(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=lambda r: [0, r != "user", r != "user", 0])


@is_wrong("every-end")
def every_end(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=lambda role: [0, role == "assistant", 1, 0])


@is_wrong("turned")
def turned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = laid_out(turns, encode, start_id, end_id)
    return ids, [1 - counts for counts in mask]


@is_wrong("last-answer")
def last_answer(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    (before, _), (ids, mask) = (laid_out(some, encode, start_id, end_id) for some in (turns[:-1], turns[-1:]))
    return before + ids, [0] * len(before) + mask


@is_wrong("counts-characters")
def counts_characters(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    by_characters = laid_out(turns, lambda text: list(map(ord, text)), start_id, end_id)
    return laid_out(turns, encode, start_id, end_id)[0], by_characters[1]


@is_wrong("fixed-ids")
def fixed_line_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [*p[:3], [10]])


@is_wrong("shifted")
def shifted(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = laid_out(turns, encode, start_id, end_id)
    return ids, [*mask[1:], 0]


@is_wrong("one-for-break")
def one_for_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    short = laid_out(turns, encode, start_id, end_id, parts=lambda p: [*p[:3], [0]])
    return laid_out(turns, encode, start_id, end_id)[0], short[1]
