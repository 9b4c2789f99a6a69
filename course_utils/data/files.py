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
    r"|(md5|sha\d+)sums(\.txt)?|sample_submission\.csv"
    r"|cache-\w+\.arrow|_success|_(committed|started)_\d+|_(common_)?metadata",  # left by datasets and Spark
    re.IGNORECASE,
)
SCRIPTS = (".py", ".sh", ".ipynb", ".yaml", ".yml")
PACKED = (".zip", ".tar", ".tgz", ".zst", ".bz2", ".xz", ".7z", ".rar")
POINTER = b"version https://git-lfs"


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
    if opening.startswith(POINTER):
        raise CourseError(f"{file} is only Git's pointer to the real file. Run `git lfs pull` in its folder.")
    marked = [form for start, form in OPENINGS.items() if opening.startswith(start) and b"\0" in opening]
    return marked[0] if marked else FORMATS.get(Path(file.name.lower().removesuffix(".gz")).suffix)


def not_data(files: list[Path]) -> dict[Path, str]:
    """Those of a folder's files that are no part of its corpus, each with the reason."""
    reasons = {file: _why_not_data(file) for file in files}
    forms = {format_of(file) for file in files if not reasons[file] and file.suffix != ".json"}
    if forms - {None, "text"}:  # Beside records, a script loads them. Elsewhere, code may be the corpus.
        reasons |= {file: "about the data" for file in files if file.suffix in SCRIPTS}
    return {file: why for file, why in reasons.items() if why}


def _why_not_data(file: Path) -> str:
    """Text in another encoding is data, so that it is refused and not left out."""
    kind, packing = mimetypes.guess_type(file.name)
    if ABOUT.fullmatch(file.name):
        return "about the data"
    if file.suffix.lower() in PACKED or kind == "application/x-tar":
        return "packed, to be unpacked first"
    if re.match(r"image/|audio/|video/|font/|application/pdf", kind or ""):
        return "not text"
    if format_of(file):
        return ""
    opening = _opening(file)
    is_binary = b"\0" in opening and not opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "not text" if is_binary and packing != "gzip" else ""
