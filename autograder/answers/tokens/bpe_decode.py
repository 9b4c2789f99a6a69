"""Assignment 01: `bpe_decode`."""

from collections.abc import Callable, Iterable
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.tokens import TEXT_CHANGES
from autograder.answers.tokens.merge_pair import Pair
from autograder.answers.variants import variants


def spelled(ids: list[int], merges: list[Pair]) -> bytes:
    return b"".join(bytes([i]) if i < 256 else spelled(list(merges[i - 256]), merges) for i in ids)


@valid("bpe_decode")
def by_recursion(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode("utf-8", "replace")


@wrong("bpe_decode", "piece-by-piece")
def token_by_token(ids: list[int], merges: list[Pair]) -> str:
    return "".join(by_recursion([token], merges) for token in ids)


@wrong("bpe_decode", "piece-by-piece")
def as_latin_1(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode("latin-1")


@wrong("bpe_decode", "invalid-bytes")
def fails_on_broken_bytes(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode()


@wrong("bpe_decode", "invalid-bytes")
def drops_broken_bytes(ids: list[int], merges: list[Pair]) -> str:
    return spelled(ids, merges).decode(errors="ignore")


@wrong("bpe_decode", "nested")
def one_level_only(ids: list[int], merges: list[Pair]) -> str:
    return bytes(b for i in ids for b in (merges[i - 256] if i > 255 else [i])).decode(errors="replace")


@wrong("bpe_decode", "swapped-halves")
def swaps_the_pair(ids: list[int], merges: list[Pair]) -> str:
    return by_recursion(ids, [(right, left) for left, right in merges])


def by_a_table(
    ids: list[int],
    merges: list[Pair],
    byte: Callable[[int], bytes] = lambda value: bytes([value]),
    size: int = 256,
    join: Callable[[bytes, bytes], bytes] = bytes.__add__,
    glue: Callable[[list[bytes]], bytes] = b"".join,
    read: Callable[[bytes], Any] = lambda data: data.decode(errors="replace"),
) -> Any:
    table = [byte(value) for value in range(size)]
    for left, right in merges:
        table.append(join(table[left], table[right]))
    return read(glue([table[token] for token in ids]))


def all_or_nothing(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return "\ufffd"


def byte_by_byte(data: bytes) -> str:
    return "".join(bytes([value]).decode(errors="replace") for value in data)


mistake = variants("bpe_decode", by_a_table)
mistake("zero_bytes", "zero-bytes", byte=bytes)
mistake("digits", "digits", byte=lambda value: str(value).encode())
mistake("table_of_characters", "piece-by-piece", byte=lambda value: chr(value).encode())
mistake("table_of_255", "tokenizing.numbering", size=255)
mistake("table_of_257", "tokenizing.numbering", size=257, byte=lambda value: bytes([value % 256]))
mistake("left_half_only", "one-half", join=lambda left, right: left)
mistake("right_half_only", "one-half", join=lambda left, right: right)
mistake("left_half_twice", "one-half", join=lambda left, right: left + left)
mistake("space_in_each_merge", "spaces", join=lambda left, right: left + b" " + right)
mistake("as_utf_16", "piece-by-piece", read=lambda data: data.decode("utf-16", "replace"))
mistake("merges_skipped", "not-expanded", join=lambda left, right: b"")
mistake("with_spaces", "spaces", glue=b" ".join)
mistake("first_token_only", "one-token", glue=lambda pieces: b"".join(pieces[:1]))
mistake("last_token_only", "one-token", glue=lambda pieces: b"".join(pieces[-1:]))
mistake("tokens_backwards", "backwards", glue=lambda pieces: b"".join(pieces[::-1]))
mistake("bytes_backwards", "backwards", read=lambda data: data[::-1].decode(errors="replace"))
mistake("not_decoded", "not-decoded", read=bytes)
mistake("list_of_bytes", "not-decoded", read=list)
mistake("str_of_bytes", "not-decoded", read=str)
mistake("list_of_characters", "not-joined", read=lambda data: list(data.decode(errors="replace")))
mistake("each_byte_alone", "piece-by-piece", read=byte_by_byte)
mistake("as_ascii", "piece-by-piece", read=lambda data: data.decode("ascii", "replace"))
mistake("drops_the_mark", "drops-characters", read=lambda data: data.decode("utf-8-sig", "replace"))
mistake("backslashes", "invalid-bytes", read=lambda data: data.decode(errors="backslashreplace"))
mistake("question_marks", "invalid-bytes", read=lambda x: x.decode(errors="replace").replace("\ufffd", "?"))
mistake("surrogates", "invalid-bytes", read=lambda data: data.decode(errors="surrogateescape"))
mistake("one_mark_for_the_text", "invalid-bytes", read=all_or_nothing)
mistake("zeros_dropped", "drops-characters", glue=lambda pieces: b"".join(pieces).replace(b"\0", b""))


def expand(
    ids: list[int],
    merges: list[Pair],
    is_byte: Callable[[int], bool] = lambda token: token < 256,
    levels: int = 100,
) -> str:
    for _ in range(min(levels, len(merges) + 1)):
        ids = [part for token in ids for part in ([token] if is_byte(token) else merges[token - 256])]
    return bytes(ids).decode(errors="replace")


mistake = variants("bpe_decode", expand)
mistake("two_levels_only", "nested", levels=2)
mistake("merges_unused", "not-expanded", levels=0)
mistake("byte_256", "last-byte", is_byte=lambda token: token <= 256)
mistake("merge_255", "last-byte", is_byte=lambda token: token < 255)


@wrong("bpe_decode", "nested")
def oldest_merge_first(ids: list[int], merges: list[Pair]) -> str:
    for new_id, pair in enumerate(merges, 256):
        ids = [part for token in ids for part in (pair if token == new_id else [token])]
    return bytes(ids).decode(errors="replace")


@wrong("bpe_decode", "not-expanded", TWO_MISTAKES)
def chr_of_each_id(ids: list[int], merges: list[Pair]) -> str:
    return "".join(map(chr, ids))


@wrong("bpe_decode", "piece-by-piece", TWO_MISTAKES)
def each_token_strictly(ids: list[int], merges: list[Pair]) -> str:
    return "".join(spelled([token], merges).decode() for token in ids)


@wrong("bpe_decode", "piece-by-piece", TWO_MISTAKES)
def each_token_or_a_mark(ids: list[int], merges: list[Pair]) -> str:
    return "".join(all_or_nothing(spelled([token], merges)) for token in ids)


@wrong("bpe_decode", "tokenizing.empty-input")
def fails_when_empty(ids: list[int], merges: list[Pair]) -> str:
    return by_recursion([ids[0], *ids[1:]], merges)


def look_up(ids: list[int], merges: list[Pair], first_id: int) -> str:
    def bytes_of(token: int) -> bytes:
        return bytes([token]) if token < 256 else b"".join(map(bytes_of, merges[token - first_id]))

    return b"".join(map(bytes_of, ids)).decode(errors="replace")


mistake = variants("bpe_decode", look_up)
mistake("id_as_the_position", "not-expanded", first_id=0)
mistake("merges_from_255", "tokenizing.numbering", "off-by-one", first_id=255)


@wrong("bpe_decode", "not-expanded")
def merged_ids_as_invalid_bytes(ids: list[int], merges: list[Pair]) -> str:
    return by_recursion([min(token, 255) for token in ids], [])


@wrong("bpe_decode", "nested", TWO_MISTAKES)
def one_level_as_characters(ids: list[int], merges: list[Pair]) -> str:
    return "".join(chr(part) for i in ids for part in (merges[i - 256] if i > 255 else [i]))


def change_the_text(ids: list[int], merges: list[Pair], change: Callable[[str], str]) -> str:
    return change(by_recursion(ids, merges))


for name, cause, change in TEXT_CHANGES:
    variants("bpe_decode", change_the_text)(name, cause, change=change)


def by_a_dict(
    ids: list[int],
    merges: list[Pair],
    key: Callable[[int], int] = lambda number: 256 + number,
    order: Callable[[list[Pair]], Iterable[Pair]] = list,
    value: Callable[[dict[int, bytes], Pair], bytes] = lambda table, pair: table[pair[0]] + table[pair[1]],
) -> str:
    table = {byte: bytes([byte]) for byte in range(256)}
    for number, pair in enumerate(order(merges)):
        table[key(number)] = value(table, pair)
    return b"".join(table[token] for token in ids).decode(errors="replace")


mistake = variants("bpe_decode", by_a_dict)
mistake("keys_from_0", "tokenizing.numbering", key=lambda number: number)
mistake("always_key_256", "tokenizing.numbering", key=lambda number: 256)
mistake("merges_backwards", "tokenizing.numbering", order=reversed)
mistake("ids_as_bytes", "nested", value=lambda table, pair: bytes(pair))
mistake("ids_added", "not-expanded", value=lambda table, pair: bytes([sum(pair)]))
