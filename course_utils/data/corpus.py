"""A corpus in the user's own files: text, JSON Lines, CSV or TSV, gzipped or not."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from course_utils.data.passages import PASSAGE, passages
from course_utils.data.records import json_texts, table_texts
from course_utils.errors import CourseError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

FORMATS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "json", ".ndjson": "json", ".json": "json"}
# What operating systems and editors leave in folders.
CLUTTER = re.compile(r"\..*|~\$.*|.*~|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)
JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
NOT_TEXT = "it is binary, or in another encoding such as UTF-16 or Windows-1252. Save it as UTF-8 text."


class Corpus:
    """The text in files and folders. Iterating reads them afresh, a row or a passage at a time.

    `column` names the column or JSON field that holds the text. Plain text files beside them ignore it.
    """

    def __init__(self, paths: Paths, column: str | None = None) -> None:
        roots = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.roots = [Path(root).expanduser() for root in roots]
        self.files = [file for root in self.roots for file in _files(root)]
        self.column = column
        if column and self.files and not self.has_columns():
            raise CourseError(
                f"{self.files[0]} is read as plain text, which has no column {column!r}. "
                "If it is a table, end its name in .csv or .tsv."
            )

    def has_columns(self) -> bool:
        return any(map(_has_columns, self.files))

    def __iter__(self) -> Iterator[str]:
        empty = True
        for file in self.files:
            for text in _texts(file, self.column):
                empty = empty and not text.strip()
                yield text
        if empty:
            raise CourseError(f"the corpus is empty: there is no text in {', '.join(map(str, self.roots))}.")


def _files(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif not path.is_dir():
        raise CourseError(f"{path} {'is no ordinary file or folder' if path.exists() else 'does not exist'}.")
    elif path.resolve() not in above:  # a link may lead back up
        for child in sorted(path.iterdir()):
            if not CLUTTER.fullmatch(child.name):
                yield from _files(child, (*above, path.resolve()))


def _open(file: Path) -> TextIO:
    if file.suffix.lower() == ".gz":
        return gzip.open(file, "rt", encoding="utf-8-sig")
    return file.open(encoding="utf-8-sig")


def _blocks(stream: TextIO, size: int = PASSAGE) -> Iterator[str]:
    while block := stream.read(size):
        if "\0" in block:
            raise UnicodeError
        yield block


@contextmanager
def _reading(file: Path) -> Iterator[tuple[TextIO, str]]:
    """The file's stream and its format. Whatever goes wrong in the block is reported with the file's name."""
    form = FORMATS.get(Path(file.name.lower().removesuffix(".gz")).suffix, "text")
    try:
        with _open(file) as stream:
            opening = next(_blocks(stream, 4096), "")
            stream.seek(0)
            yield stream, "json" if JSON_OBJECT.match(opening) else form  # JSON Lines is often named .txt
    except UnicodeError as error:
        raise CourseError(f"{file} is not UTF-8 text: {NOT_TEXT}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise CourseError(f"{file} is not a whole gzip file: {error}.") from error
    except CourseError as error:
        raise CourseError(f"{file}: {error}") from error


def _has_columns(file: Path) -> bool:
    with _reading(file) as (_, form):
        return form != "text"


def _texts(file: Path, column: str | None) -> Iterator[str]:
    with _reading(file) as (stream, form):
        if form == "text":
            yield from passages(_blocks(stream))
        elif form == "json":
            yield from json_texts(stream, column)
        else:
            yield from table_texts(stream, column, "," if form == "csv" else "\t")
