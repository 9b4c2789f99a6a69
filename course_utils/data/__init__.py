"""Text to learn from: the corpora that come with pip, the public sets, and readers for your own files."""

from course_utils.data.wikipedia import wikipedia_articles

__all__ = ["wikipedia_articles"]
