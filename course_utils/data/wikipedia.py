"""The English Wikipedia articles that come with the course. CC BY-SA 3.0, by its contributors."""

import lzma
from functools import cache
from pathlib import Path


@cache
def _read_sample() -> str:
    return lzma.decompress(Path(__file__).with_name("wikipedia-sample.txt.xz").read_bytes()).decode()


def wikipedia_articles() -> list[str]:
    """Return about a hundred articles of general English, each with one paragraph on a line."""
    return _read_sample().split("\n\n")
