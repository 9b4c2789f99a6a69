"""The public sets' files, pinned by commit and checksum in files.tsv."""

import csv
import os
from functools import cache
from pathlib import Path

from course_utils.errors import CourseError

PUBLIC = "https://raw.githubusercontent.com/"


@cache
def registry() -> dict[str, dict[str, str]]:
    """For each set, its files' paths below the public address, and their SHA-256."""
    sets: dict[str, dict[str, str]] = {}
    with Path(__file__).with_name("files.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            sets.setdefault(row["set"], {})[row["path"]] = row["sha256"]
    return sets


def fetch(name: str) -> list[Path]:
    """A set's files on this machine, each checked against its checksum.

    They are downloaded once: from COURSE_DATA_MIRROR, if that is a URL. A mirror folder is used in place.
    """
    if name not in registry():
        raise CourseError(f"there is no public set {name!r}. The sets are: {', '.join(registry())}.")
    mirror = os.environ.get("COURSE_DATA_MIRROR") or PUBLIC
    get = _download if mirror.startswith(("http://", "https://")) else _from_folder
    return [get(mirror, path, checksum) for path, checksum in registry()[name].items()]


def _from_folder(mirror: str, path: str, checksum: str) -> Path:
    import pooch

    file = Path(mirror).expanduser() / path
    if not file.is_file():
        raise CourseError(
            f"COURSE_DATA_MIRROR is {mirror}, but {path} is not in that folder. "
            "Copy the file there, or unset the variable to download it."
        )
    if pooch.file_hash(str(file)) != checksum:
        raise CourseError(f"{file} does not match its checksum. Copy it again, byte for byte.")
    return file


def _download(address: str, path: str, checksum: str) -> Path:
    import pooch
    import requests

    url = f"{address.rstrip('/')}/{path}"
    file = Path(os.environ.get("COURSE_DATA_CACHE") or pooch.os_cache("tokens-to-text")).expanduser() / path
    pooch.get_logger().setLevel("WARNING")  # or it announces each of a set's hundred files
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", fname=file.name, path=file.parent))
    except requests.RequestException as error:
        reason = "no answer" if error.response is None else f"HTTP {error.response.status_code}"
        raise CourseError(
            f"could not download {url} ({reason}). Connect to the internet and try again, or set "
            "COURSE_DATA_MIRROR to a folder or URL that holds a copy (see docs/data.md). "
            "The sets 'hpo' and 'wikipedia-sample' need no download."
        ) from error
    except ValueError as error:
        raise CourseError(
            f"{url} does not match its checksum, so it was not kept. "
            "A damaged mirror or a network's login page can cause this."
        ) from error
