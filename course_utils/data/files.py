"""Which files in a folder are a corpus, and which only came with it."""

import codecs
import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path

from course_utils.data.columnar import OPENINGS
from course_utils.errors import CourseError

FORMATS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "json", ".ndjson": "json", ".json": "json"}
FORMATS |= {".parquet": "parquet", ".pq": "parquet", ".arrow": "arrow", ".feather": "arrow"}
FORMATS |= {".txt": "text", ".text": "text", ".md": "text"}
# What operating systems and editors leave in folders.
CLUTTER = re.compile(r"\..*|~\$.*|.*~|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)
ABOUT = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation|changelog|authors)([-_.][\w-]{1,8})?(\.(md|txt|rst|cff|bib))?"
    r"|(dataset_infos?|dataset_dict|state|dataset-metadata|datapackage|croissant)\.json"
    r"|(md5|sha\d+)sums(\.txt)?",
    re.IGNORECASE,
)


def files_in(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif not path.is_dir():
        raise CourseError(f"{path} {'is no ordinary file or folder' if path.exists() else 'does not exist'}.")
    elif path.resolve() not in above:  # a link may lead back up
        for child in sorted(path.iterdir()):
            if not CLUTTER.fullmatch(child.name):
                yield from files_in(child, (*above, path.resolve()))


def _opening(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4096)


def format_of(file: Path) -> str | None:
    """By its first bytes or its name; None if neither tells."""
    opening = _opening(file)
    marked = [form for start, form in OPENINGS.items() if opening.startswith(start) and b"\0" in opening]
    return marked[0] if marked else FORMATS.get(Path(file.name.lower().removesuffix(".gz")).suffix)


def why_not_data(file: Path) -> str:
    """For a file in a folder. Text in another encoding is data, so that it is refused and not left out."""
    if ABOUT.fullmatch(file.name):
        return "about the data"
    if format_of(file):
        return ""
    kind, packing = mimetypes.guess_type(file.name)
    is_media = bool(re.match(r"image/|audio/|video/|font/|application/(pdf|x-tar)", kind or ""))
    opening = _opening(file)
    is_binary = b"\0" in opening and not opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "not text" if is_media or (is_binary and packing != "gzip") else ""
