"""Assignment 09: `chat_ids`."""

from collections.abc import Callable
from functools import partial
from typing import Any
from unicodedata import normalize

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, same, variants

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


@is_wrong("footer")
def no_last_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [*p[:3], []])


@is_wrong("header")
def no_role_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [p[0][:-1], *p[1:]])


@is_wrong("special-ids")
def break_before_end(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [p[0], p[1] + p[3], p[2], []])


@is_wrong("end-not-learned")
def end_not_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(0, 1, 0, 0))


@is_wrong("learns-too-much")
def header_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(1, 1, 1, 0))


@is_wrong("learns-too-much")
def whole_turn_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(1, 1, 1, 1))


@is_wrong("learns-too-much")
def break_learned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=only_assistant(0, 1, 1, 1))


@is_wrong("roles")
def all_roles(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=lambda role: [0, 1, 1, 0])


@is_wrong("roles")
def all_but_user(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=lambda r: [0, r != "user", r != "user", 0])


@is_wrong("roles")
def every_end(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, learned=lambda role: [0, role == "assistant", 1, 0])


@is_wrong("turned")
def turned(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = laid_out(turns, encode, start_id, end_id)
    return ids, [1 - counts for counts in mask]


@is_wrong("answers")
def last_answer(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    (before, _), (ids, mask) = (laid_out(some, encode, start_id, end_id) for some in (turns[:-1], turns[-1:]))
    return before + ids, [0] * len(before) + mask


@is_wrong("mask-length")
def counts_characters(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    by_characters = laid_out(turns, lambda text: list(map(ord, text)), start_id, end_id)
    return laid_out(turns, encode, start_id, end_id)[0], by_characters[1]


@is_wrong("footer")
def fixed_line_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    return laid_out(turns, encode, start_id, end_id, parts=lambda p: [*p[:3], [10]])


@is_wrong("shifted")
def shifted(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = laid_out(turns, encode, start_id, end_id)
    return ids, [*mask[1:], 0]


@is_wrong("mask-length")
def one_for_break(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    short = laid_out(turns, encode, start_id, end_id, parts=lambda p: [*p[:3], [0]])
    return laid_out(turns, encode, start_id, end_id)[0], short[1]


def template(
    turns: Turns,
    encode: Encode,
    start_id: int,
    end_id: int,
    *,
    select: Step = same,
    special: Step = lambda start_id, end_id, position: ([start_id], [end_id]),
    header: Step = lambda encode, role: encode(role + "\n"),
    body: Step = lambda encode, text: encode(text),
    footer: Step = lambda encode, is_last: encode("\n"),
    is_learned: Step = lambda role, position, roles: role == "assistant",
    learned: tuple[int, ...] = (0, 0, 1, 1, 0),
    lengths: Step = lambda lengths, role: lengths,
    result: Step = lambda ids, mask: (ids, mask),
) -> Any:
    ids, mask, turns = list[int](), list[int](), select(turns)
    for i, (role, text) in enumerate(turns):
        start, end = special(start_id, end_id, i)
        parts = [start, header(encode, role), body(encode, text), end, footer(encode, i == len(turns) - 1)]
        counts = is_learned(role, i, [role for role, _ in turns])
        for part, length, flag in zip(parts, lengths(list(map(len, parts)), role), learned, strict=True):
            ids, mask = ids + part, mask + [int(flag and counts)] * length
    return result(ids, mask)


def fixed_length(part: int, length: int) -> Step:
    return lambda lengths, role: [*lengths[:part], length, *lengths[part + 1 :]]


variant = variants("chat_ids", template)
variant("only_answers", "turns", select=lambda turns: [turn for turn in turns if turn[0] == "assistant"])
variant("no_system_turns", "turns", select=lambda turns: [turn for turn in turns if turn[0] != "system"])
variant("no_empty_turns", "turns", select=lambda turns: [turn for turn in turns if turn[1]])
variant("one_turn_per_role", "turns", select=lambda turns: list(dict(turns).items()))
variant("first_turn_only", "turns", select=lambda turns: turns[:1])
variant("last_turn_only", "turns", select=lambda turns: turns[-1:])
variant("text_as_role", "header", select=lambda turns: [turn[::-1] for turn in turns])
variant("no_start", "special-ids", special=lambda start, end, i: ([], [end]))
variant("no_end", "special-ids", special=lambda start, end, i: ([start], []))
variant("one_start", "special-ids", special=lambda start, end, i: ([] if i else [start], [end]))
variant("end_first", "special-ids", special=lambda start, end, i: ([end], [start]))
variant("start_twice", "special-ids", special=lambda start, end, i: ([start], [start]))
variant("ids_of_the_example", "special-ids", special=lambda start, end, i: ([98], [99]))
variant("no_id_0", "special-ids", special=lambda start, end, i: ([start] * bool(start), [end] * bool(end)))
variant("no_header", "header", header=lambda encode, role: [])
variant("the_word_role", "header", header=lambda encode, role: encode("role\n"))
variant("break_before_the_role", "header", header=lambda encode, role: encode("\n" + role))
variant("backslash_n", "header", header=lambda encode, role: encode(role + r"\n"))
variant("role_alone", "calls", header=lambda encode, role: encode(role) + encode("\n"))
variant("lower_case_role", "text.changed", header=lambda encode, role: encode(role.lower() + "\n"))
variant("no_text", "body", body=lambda encode, text: [])
variant("break_after_the_text", "special-ids", body=lambda encode, text: encode(text + "\n"))
variant("by_characters", "calls", body=lambda encode, text: [i for c in text for i in encode(c)])
variant("stripped", "text.changed", body=lambda encode, text: encode(text.strip()))
variant("normalized", "text.changed", body=lambda encode, text: encode(normalize("NFC", text)))
variant("breaks_between_turns", "footer", footer=lambda encode, is_last: [] if is_last else encode("\n"))
variant("one_last_break", "footer", footer=lambda encode, is_last: encode("\n") if is_last else [])
variant("one_id_of_the_break", "footer", footer=lambda encode, is_last: encode("\n")[:1])
variant("learns_the_user", "roles", is_learned=lambda role, *_: role == "user")
variant("learns_the_others", "roles", is_learned=lambda role, *_: role != "assistant")
variant("any_case", "roles", is_learned=lambda role, *_: role.lower() == "assistant")
variant("role_contains_it", "roles", is_learned=lambda role, *_: "assistant" in role)
variant("role_is_part_of_it", "roles", is_learned=lambda role, *_: role in "assistant")
variant("every_second_turn", "roles", is_learned=lambda role, i, roles: i % 2)
variant("stays_on", "roles", is_learned=lambda role, i, roles: "assistant" in roles[: i + 1])
variant("first_answer", "answers", is_learned=lambda r, i, roles: r == "assistant" and r not in roles[:i])
variant("final_answer", "answers", is_learned=lambda r, i, own: r == "assistant" and r not in own[i + 1 :])
variant("learns_nothing", "answers", learned=(0, 0, 0, 0, 0))
variant("learns_only_the_end", "answers", learned=(0, 0, 0, 1, 0))
variant("learns_the_role", "learns-too-much", learned=(0, 1, 1, 1, 0))
variant("learns_the_start", "learns-too-much", learned=(1, 0, 1, 1, 0))
variant("learns_all_but_the_start", "learns-too-much", learned=(0, 1, 1, 1, 1))
variant("break_for_end", "end-not-learned", TWO_MISTAKES, learned=(0, 0, 1, 0, 1))
variant("no_entry_for_start", "mask-length", lengths=fixed_length(0, 0))
variant("one_entry_for_role", "mask-length", lengths=fixed_length(1, 1))
variant("no_entries_for_role", "mask-length", lengths=fixed_length(1, 0))
variant("one_entry_for_text", "mask-length", lengths=fixed_length(2, 1))
variant("no_entry_for_end", "mask-length", lengths=fixed_length(3, 0))
variant("no_entry_for_break", "mask-length", lengths=fixed_length(4, 0))
variant("one_entry_per_part", "mask-length", lengths=lambda lengths, role: [1] * 5)
variant("length_of_the_role", "mask-length", lengths=lambda n, role: [1, len(role), *n[2:]])
variant("characters_of_the_header", "mask-length", lengths=lambda n, role: [1, len(role) + 1, *n[2:]])
variant("mask_of_answers", "mask-length", lengths=lambda n, role: n if role == "assistant" else [0] * 5)
variant("no_else", "mask-length", lengths=lambda n, role: n if role == "assistant" else [*n[:2], 0, 0, n[4]])
variant("shifted_right", "shifted", result=lambda ids, mask: (ids, [0, *mask][:-1]))
variant("mask_first", "result", result=lambda ids, mask: (mask, ids))
variant("only_ids", "result", result=lambda ids, mask: ids)
variant("as_pairs", "result", result=lambda ids, mask: list(zip(ids, mask, strict=True)))


@is_wrong("mask-length")
def characters_of_the_text(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    _, mask = template(turns, encode, start_id, end_id, body=lambda encode, text: list(text))
    return laid_out(turns, encode, start_id, end_id)[0], mask


@is_wrong("calls")
def role_and_text_together(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = list[int](), list[int]()
    for role, text in turns:
        both, header = encode(f"{role}\n{text}"), encode(f"{role}\n")
        ids += [start_id, *both, end_id, *encode("\n")]
        learned = [int(role == "assistant")] * (len(both) - len(header) + 1)
        mask += [0] * (1 + len(header)) + learned + [0] * len(encode("\n"))
    return ids, mask


@is_wrong("result", "append-or-extend")
def one_list_per_turn(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Any:
    each = [laid_out([turn], encode, start_id, end_id) for turn in turns]
    return [ids for ids, _ in each], [mask for _, mask in each]


@is_wrong("no-turns")
def needs_a_turn(turns: Turns, encode: Encode, start_id: int, end_id: int) -> Result:
    ids, mask = zip(*zip(*laid_out(turns, encode, start_id, end_id), strict=True), strict=True)
    return list(ids), list(mask)
