"""The English Wikipedia articles that come with the course. CC BY-SA 3.0, by its contributors."""

import lzma
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("wikipedia-sample.txt.xz")  # a paragraph per line, a blank line per article


@cache
def _text() -> str:
    return lzma.decompress(FILE.read_bytes()).decode()


def wikipedia_articles() -> list[str]:
    """About a hundred articles of general English, from "Anarchism" on. Needs no network."""
    return _text().split("\n\n")
