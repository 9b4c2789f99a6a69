"""Comparing names that people and platforms spell differently."""

import re
import unicodedata

PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae"})
# Accents, and the vowel points of Hebrew and Arabic, are often left out. Other scripts' marks are letters.
OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")


def fold(text: str) -> str:
    """
    >>> fold("Núñez-O'Brien, Zoë"), fold("राम") == fold("रमा")
    ('nunezobrienzoe', False)
    """
    plain = OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(PLAIN_LETTERS)
    return "".join(letter for letter in plain if unicodedata.category(letter)[0] in "LNM")


def spellings(name: str) -> set[str]:
    """Canvas puts the family name first, and it may be more than one word.

    >>> sorted(spellings("Ada de Cruz"))
    ['adadecruz', 'cruzadade', 'decruzada']
    """
    words = name.split()
    return {fold("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}
