"""A corpus in the user's own files: text, JSON Lines, CSV or TSV, gzipped or not; Parquet or Arrow."""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from course_utils.data.columnar import columnar_texts
from course_utils.data.files import files_in, format_of, not_data
from course_utils.data.passages import PASSAGE, passages
from course_utils.data.records import Found, json_texts, table_texts
from course_utils.errors import CourseError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

COLUMNAR = ("parquet", "arrow")
JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
NOT_TEXT = (
    "it is binary or packed, or in another encoding such as UTF-16 or Windows-1252. Save it as UTF-8 text."
)


class Corpus:
    """The text in files and folders. Iterating reads them afresh, a row or a passage at a time.

    `column` names the column or JSON field that holds the text. Plain text files beside them ignore it.
    `passed_over` has the files in folders that are no data, each with the reason. `found` has what the last
    reading found in each of the others.
    """

    def __init__(self, paths: Paths, column: str | None = None) -> None:
        roots = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.roots = [Path(root).expanduser() for root in roots]
        files = [file for root in self.roots for file in files_in(root)]
        self.passed_over = not_data([file for file in files if file not in self.roots])
        self.files = [file for file in files if file not in self.passed_over]
        self.found: dict[Path, Found] = {}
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
            self.found[file] = Found()
            for text in _texts(file, self.column, self.found[file]):
                empty = empty and not text.strip()
                yield text
        if empty:
            roots = ", ".join(map(str, self.roots))
            raise CourseError(f"the corpus is empty: there is no text in {roots}.{self._passed()}")

    def report(self) -> str:
        """What has been read, and what was passed over."""
        columns = [
            repr(name) for name in dict.fromkeys(found.column for found in self.found.values()) if name
        ]
        said = (
            f"{len(self.files):,} files ({self._some(self.files)})"
            if self.files[1:]
            else self._some(self.files)
        )
        if columns:
            said += f", column {', '.join(columns)}"
        if textless := sum(found.textless for found in self.found.values()):
            said += f". Records without text: {textless:,}"
        return f"{said}.{self._passed()}"

    def _passed(self) -> str:
        reasons = dict.fromkeys(self.passed_over.values())
        files = {why: [file for file, own in self.passed_over.items() if own == why] for why in reasons}
        return "".join(f" Passed over as {why}: {self._some(files[why])}." for why in reasons)

    def _some(self, files: list[Path]) -> str:
        def within(file: Path) -> str:
            root = next((root for root in self.roots if root in file.parents), file.parent)
            return file.relative_to(root).as_posix()

        names = ", ".join(map(within, files[:5]))
        return f"{names} and {len(files) - 5:,} more" if files[5:] else names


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
def _reading(file: Path) -> Iterator[str]:
    """The file's format. Whatever goes wrong in the block is reported with the file's name."""
    form = format_of(file) or "text"
    try:
        if form not in COLUMNAR:
            with _open(file) as stream:
                if JSON_OBJECT.match(next(_blocks(stream, 4096), "")):  # JSON Lines is often named .txt
                    form = "json"
        yield form
    except UnicodeError as error:
        raise CourseError(f"{file} is not UTF-8 text: {NOT_TEXT}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise CourseError(f"{file} is not a whole gzip file: {error}.") from error
    except CourseError as error:
        raise CourseError(f"{file}: {error}") from error


def _has_columns(file: Path) -> bool:
    with _reading(file) as form:
        return form != "text"


def _texts(file: Path, column: str | None, found: Found) -> Iterator[str]:
    with _reading(file) as form:
        if form in COLUMNAR:
            yield from columnar_texts(file, column, found)
            return
        with _open(file) as stream:
            if form == "text":
                yield from passages(_blocks(stream))
            elif form == "json":
                yield from json_texts(stream, column, found)
            else:
                yield from table_texts(stream, column, "," if form == "csv" else "\t", found)
