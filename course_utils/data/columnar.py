"""The text in one column of a Parquet or Arrow file."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from course_utils.data.records import SAMPLE, Found, record_texts
from course_utils.errors import CourseError

ROWS = 256  # that are held at once
# A file's first bytes. The datasets library saves Arrow's stream format, which starts with its marker.
OPENINGS = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff\xff\xff\xff": "arrow"}


def _batches(file: Path, columns: list[str] | None) -> Iterator[Any]:
    import pyarrow.ipc
    import pyarrow.parquet

    with pyarrow.memory_map(str(file)) as source:
        opening = source.read_at(6, 0)
        if opening.startswith(b"PAR1"):
            yield from pyarrow.parquet.ParquetFile(source).iter_batches(ROWS, columns=columns)
            return
        if opening == b"ARROW1":
            reader = pyarrow.ipc.open_file(source)
            whole = map(reader.get_batch, range(reader.num_record_batches))
        else:
            whole = pyarrow.ipc.open_stream(source)
        for batch in whole:
            wanted = batch.select(columns or batch.schema.names)
            yield from (wanted.slice(start, ROWS) for start in range(0, len(batch), ROWS))


def _records(file: Path, columns: list[str] | None = None) -> Iterator[tuple[str, Any]]:
    rows = (row for batch in _batches(file, columns) for row in batch.to_pylist())
    return ((f"row {number}", row) for number, row in enumerate(rows, 1))


def columnar_texts(file: Path, column: str | None, found: Found) -> Iterator[str]:
    """The first rows settle the column. After that the others, which may hold pictures, are not read."""
    import pyarrow

    try:
        trial = Found()
        for _ in record_texts(islice(_records(file), SAMPLE), column, trial):
            pass
        if trial.column:
            yield from record_texts(_records(file, [trial.column]), trial.column, found)
    except (pyarrow.ArrowException, OSError) as error:
        raise CourseError(f"it is not a whole Parquet or Arrow file ({error}).") from error
