"""Turn students' ids and file names into names that Linux, macOS and Windows can all store.

The rules are the same on every system, since a course folder may be moved, synced or mounted in Docker.
"""

import re
import unicodedata
from collections.abc import Sequence

# Windows refuses these characters, except the brackets, which nbgrader's globs would read as a pattern.
UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\*?\[\]<>:"|]')
# Windows takes these names for devices, whatever their extension.
DEVICE = re.compile(r"^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(?= *(?:\.|$))", re.IGNORECASE)
MAX_NAME_BYTES, MAX_ID_CHARACTERS = 120, 64
SHORTEST_CUT, MAX_DEPTH = 24, 8


def safe_name(name: str) -> str:
    """Change a name just enough to make it safe as the name of one file or folder.

    >>> [safe_name(name) for name in ("../Zoë [2]", "a:b. ", "NUL.ipynb", "conrad")]
    ['_Zoë _2_', 'a_b', 'NUL_.ipynb', 'conrad']
    """
    plain = UNSAFE.sub("_", unicodedata.normalize("NFC", name)).strip().lstrip(".").strip()
    return DEVICE.sub(r"\g<0>_", plain.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").strip(" .")) or "_"


def safe_id(name: str) -> str:
    """Make a student's id from a name. It is short, since it is part of the path of all their files."""
    return safe_name(safe_name(name)[-MAX_ID_CHARACTERS:])


def id_key(student: str) -> str:
    """Return a key that ids share if they would name the same folder on a Mac or on Windows.

    >>> id_key("ZOË") == id_key("zoe\u0308")
    True
    """
    return unicodedata.normalize("NFC", safe_id(student).casefold())


def safe_path(parts: Sequence[str], max_length: int) -> list[str]:
    """Make each part of a relative path safe, and shorten the path to `max_length` as far as possible.

    Names lose their middles, since their starts and ends say which version is the latest.

    >>> safe_path(["old", "a notebook with a very long name, v2.ipynb"], 30)
    ['old', 'a notebook w~ame, v2.ipynb']
    """
    names = [safe_name(part) for part in parts[-MAX_DEPTH:]]
    while _length("/".join(names)) > max_length:
        if len(longest := max(names, key=len)) > SHORTEST_CUT:
            kept = len(longest) - 2
            names[names.index(longest)] = f"{longest[: kept // 2]}~{longest[kept // 2 - kept :]}"
        elif len(names) > 1:
            del names[-2]
        else:
            break
    return names


def _length(text: str) -> int:
    """Measure text as Windows does, for which an emoji is two characters."""
    return len(text.encode("utf-16-le")) // 2
