"""The text in one column of a table, or in one field of JSON records."""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TextIO

from course_utils.data.chats import chat_text, is_chat, unpacked
from course_utils.errors import CourseError

MAX_RECORD = 200_000_000  # characters in a row, or in a JSON array: either is held whole
SAMPLE = 200  # records from which the column is chosen
LETTER = re.compile(r"[^\W\d_]")
ID_NAME = re.compile(
    r"(?i:(.*[_ .-])?(id|idx|uid|uuid|guid|key|hash|url|doi))|.*[a-z]I[dD]|__index_level_\d+__"
)
ID_VALUE = re.compile(r"(?=.*[\d_/])[!-~]+")  # one word in ASCII, and not a plain one


@dataclass
class Found:
    """What reading a file showed."""

    column: str = ""
    textless: int = 0  # records


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_RECORD):
        if len(line) == MAX_RECORD:
            raise CourseError(f"a line has over {MAX_RECORD:,} characters. Split it, or use plain text.")
        yield line


def _holds_words(name: str, cells: Sequence[Any]) -> bool:
    """Ids do not, whatever letters they have. Words may lie deep in a list or an object."""
    texts = [cell for cell in cells if isinstance(cell, str) and LETTER.search(cell)]
    if ID_NAME.fullmatch(name.strip()):
        return False
    return not all(map(ID_VALUE.fullmatch, texts)) or any(map(_has_prose, cells))


def _has_prose(value: Any) -> bool:
    if isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return any(_has_prose(part) or (isinstance(part, str) and len(part.split()) > 3) for part in parts)
    return False


def _choose(names: Sequence[str], rows: Sequence[Sequence[Any]], column: str | None) -> int:
    """The column asked for; else the one called "text"; else the only chat; else the only one with words."""
    wanted = (column or "text").strip()
    found = [i for i, name in enumerate(names) if name.strip() == wanted]
    found = found or [i for i, name in enumerate(names) if name.strip().lower() == wanted.lower()]
    if not found and not column:
        cells = [[unpacked(row[i]) for row in rows if i < len(row)] for i in range(len(names))]
        found = [i for i, own in enumerate(cells) if any(is_chat(cell) and cell for cell in own)]
        found = found or [i for i, own in enumerate(cells) if _holds_words(names[i], own)]
    if len(found) == 1:
        return found[0]
    problem = f"there is no column {column!r}" if column and not found else "the text column is ambiguous"
    listed = ", ".join(repr(name[:40]) for name in names[:20])
    raise CourseError(
        f"{problem}. The columns are {listed}. Name one with --column (--base-column for the base corpus)."
    )


def _header(opening: str, column: str | None, usual: str) -> tuple[str, int]:
    """The separator, and the number of rows above the header, such as a title."""
    wanted = (column or "text").strip().lower()
    layouts = []
    for separator in (usual, "\t", ";", ","):
        rows = islice(csv.reader(io.StringIO(opening), delimiter=separator, skipinitialspace=True), 10)
        filled = [(i, row) for i, row in enumerate(rows) if "".join(row).strip()] or [(0, [])]
        named = [(i, row) for i, row in filled if wanted in (cell.strip().lower() for cell in row)]
        above, header = (named or filled)[0]
        layouts.append(((bool(named), len(header)), separator, above))
    return max(layouts, key=lambda layout: layout[0])[1:]


def _rows(stream: TextIO, separator: str, above: int, quoted: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    stream.seek(0)
    quote = '"' if quoted else None
    reader = csv.reader(
        _lines(stream), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for number, row in enumerate(reader):
            if number >= above and "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise CourseError(
            f"the row on line {line} has a stray or unclosed quote ({error}). "
            'Put such a field in quotes, and write the quotes inside it as "".'
        ) from error


def table_texts(stream: TextIO, column: str | None, usual_separator: str, found: Found) -> Iterator[str]:
    """One column of a CSV or TSV file. A `column` such as "3" is a position, for a table with no header."""
    csv.field_size_limit(MAX_RECORD)
    position = int(column) if column and column.isdecimal() else None
    separator, above = _header(stream.read(100_000), column if position is None else None, usual_separator)
    quoted = True
    if separator == "\t":  # some programs quote TSV fields; for others, a quote is just a character
        try:
            deque(_rows(stream, separator, above), maxlen=0)
        except CourseError:
            quoted = False
    rows = _rows(stream, separator, above, quoted)
    sample = list(islice(rows, SAMPLE))
    if not sample:
        return
    names = sample[0][1]
    if position is None:
        index = _choose(names, [row for _, row in sample[1:] or sample], column)
        if column or len(names[index].split()) <= 3:  # longer than that, it is text and not a name
            found.column = names[index].strip()
            del sample[0]
    elif 1 <= position <= len(names):
        index = position - 1
    else:
        raise CourseError(f"there is no column {position}: they are numbered from 1 to {len(names)}.")
    for line, row in chain(sample, rows):
        if len(row) <= index or "".join(row[len(names) :]).strip():
            raise CourseError(
                f"the row on line {line} has {len(row)} fields, but the first has {len(names)}. "
                f"Put quotes around text that holds {separator!r} or a line break."
            )
        cell = row[index].strip()
        yield chat_text(turns) if is_chat(turns := unpacked(cell)) else cell


def _parse(text: str, line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        raise CourseError(
            f"line {line + error.lineno - 1} is not valid JSON ({error.msg}). "
            "The file must hold one record per line, or one array of records."
        ) from error


def _records(stream: TextIO) -> Iterator[tuple[str, Any]]:
    """Each record, with the words that say where it is."""
    is_array = re.match(r"\s*\[(?![^\n]*\]\s*\n\s*\[)", stream.read(100_000))  # and not a chat on each line
    stream.seek(0)
    if is_array:
        if len(text := stream.read(MAX_RECORD)) == MAX_RECORD:
            raise CourseError(f"the JSON array has over {MAX_RECORD:,} characters. Save it as JSON Lines.")
        yield from ((f"record {n}", record) for n, record in enumerate(_parse(text, 1), 1))
    else:
        yield from (
            (f"line {n}", _parse(text, n)) for n, text in enumerate(_lines(stream), 1) if text.strip()
        )


def json_texts(stream: TextIO, column: str | None, found: Found) -> Iterator[str]:
    """One field of JSON Lines or of a JSON array."""
    return record_texts(_records(stream), column, found)


def record_texts(records: Iterator[tuple[str, Any]], column: str | None, found: Found) -> Iterator[str]:
    """One field, which holds a string or a chat. Records where it is missing or null are passed over."""
    sample = list(islice(records, SAMPLE))
    objects = [record for _, record in sample if isinstance(record, dict)]
    names = list(dict.fromkeys(name for record in objects for name in record))
    rows = [[record.get(name) for name in names] for record in objects]
    field = (column or "text").strip()
    awaited = bool(column) and field.lower() not in (name.strip().lower() for name in names)
    if names and not awaited:
        field = names[_choose(names, rows, column)]
    found.column = field if names else ""
    for place, record in chain(sample, records):
        awaited = awaited and not (isinstance(record, dict) and field in record)
        value = record.get(field) if isinstance(record, dict) else record
        if is_chat(turns := unpacked(value)):
            value = chat_text(turns)
        if isinstance(value, list | dict):
            raise CourseError(f"{place} has a list or an object where the text of {field!r} should be.")
        if isinstance(value, str):
            yield value.encode(errors="replace").decode()  # JSON can spell half a character: "\ud83d"
        else:
            found.textless += 1
    if awaited and names:
        _choose(names, rows, column)  # no record had it, so this raises and lists the fields
