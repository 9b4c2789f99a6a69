"""The text in one column of a table, or in one field of JSON records."""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from course_utils.errors import CourseError

MAX_RECORD = 200_000_000  # characters in a row, or in a JSON array: either is held whole
SAMPLE = 200  # records from which the column is chosen


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_RECORD):
        if len(line) == MAX_RECORD:
            raise CourseError(f"a line has over {MAX_RECORD:,} characters. Split it, or use plain text.")
        yield line


def _choose(names: Sequence[str], rows: Sequence[Sequence[Any]], column: str | None) -> int:
    """The index of the column asked for; else of the one called "text"; else of the only one with words."""
    wanted = (column or "text").strip()
    found = [i for i, name in enumerate(names) if name.strip() == wanted]
    found = found or [i for i, name in enumerate(names) if name.strip().lower() == wanted.lower()]
    if not found and not column:
        cells = ((i, cell) for row in rows for i, cell in enumerate(row[: len(names)]))
        found = list({i for i, cell in cells if isinstance(cell, str) and re.search(r"[^\W\d_]", cell)})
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


def table_texts(stream: TextIO, column: str | None, usual_separator: str) -> Iterator[str]:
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
        yield row[index].strip()


def _parse(text: str, line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        raise CourseError(
            f"line {line + error.lineno - 1} is not valid JSON ({error.msg}). "
            "The file must hold one record a line, or one array of records."
        ) from error


def _records(stream: TextIO) -> Iterator[tuple[str, Any]]:
    """Each record, with the words that say where it is."""
    is_array = stream.read(1000).lstrip().startswith("[")
    stream.seek(0)
    if is_array:
        if len(text := stream.read(MAX_RECORD)) == MAX_RECORD:
            raise CourseError(f"the JSON array has over {MAX_RECORD:,} characters. Save it as JSON Lines.")
        yield from ((f"record {n}", record) for n, record in enumerate(_parse(text, 1), 1))
    else:
        yield from (
            (f"line {n}", _parse(text, n)) for n, text in enumerate(_lines(stream), 1) if text.strip()
        )


def json_texts(stream: TextIO, column: str | None) -> Iterator[str]:
    """One field of JSON Lines or of a JSON array. Records where it is missing or null are passed over."""
    records = _records(stream)
    sample = list(islice(records, SAMPLE))
    objects = [record for _, record in sample if isinstance(record, dict)]
    names = list(dict.fromkeys(name for record in objects for name in record))
    rows = [[record.get(name) for name in names] for record in objects]
    field = (column or "text").strip()
    awaited = bool(column) and field.lower() not in (name.strip().lower() for name in names)
    if names and not awaited:
        field = names[_choose(names, rows, column)]
    for place, record in chain(sample, records):
        awaited = awaited and not (isinstance(record, dict) and field in record)
        value = record.get(field) if isinstance(record, dict) else record
        if isinstance(value, list | dict):
            raise CourseError(f"{place} has a list or an object where the text of {field!r} should be.")
        if isinstance(value, str):
            yield value.encode(errors="replace").decode()  # JSON can spell half a character: "\ud83d"
    if awaited and names:
        _choose(names, rows, column)  # no record had it, so this raises and lists the fields
