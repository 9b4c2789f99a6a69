"""Assignment 09: `split_text`."""

import re
from functools import partial

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "split_text"), valid("split_text")


def cut(
    text: str, number: str, word: str = " ?[A-Za-z]+", marks: str = r" ?[^A-Za-z\d\s]+", blank: str = r"\s"
) -> list[str]:
    return re.findall("|".join([word, number, marks, blank]), text)


def up_to(digits: int) -> str:
    return rf"\d{{1,{digits}}}"


@is_valid
def in_another_order(text: str, digits: int = 1) -> list[str]:
    return re.findall(rf"[0-9]{{1,{digits}}}| ?(?:[^\W\d_]+|(?:[^\w\s]|_)+)|[\s\S]", text)


@is_valid
def with_no_pattern(text: str, digits: int = 1) -> list[str]:
    def kind(character: str) -> tuple[bool, ...]:
        return character.isalpha(), character.isdigit(), character.isspace()

    pieces = [""]
    for c in text:
        last = pieces[-1]
        goes_on = bool(last) and kind(last[-1]) == kind(c) and not (c.isdigit() and len(last) == digits)
        if not c.isspace() and (goes_on or (last == " " and not c.isdigit())):
            pieces[-1] += c
        else:
            pieces.append(c)
    return pieces[1:]


@is_wrong("drops-spaces")
def drops_spaces(text: str, digits: int = 1) -> list[str]:
    return [piece.strip() for piece in cut(text, up_to(digits)) if piece.strip()]


@is_wrong("drops-white-space")
def drops_white_space(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), blank="(?!)")


@is_wrong("spaces-apart")
def spaces_apart(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), "[A-Za-z]+", r"[^A-Za-z\d\s]+")


@is_wrong("space-after")
def space_after(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), "[A-Za-z]+ ?", r"[^A-Za-z\d\s]+ ?")


@is_wrong("lower-case-only")
def lower_case_only(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), " ?[a-z]+", r" ?[^a-z\d\s]+")


@is_wrong("word-characters")
def word_characters(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), r" ?\w+", r" ?[^\w\s]+")


@is_wrong("drops-underscore")
def drops_underscore(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), marks=r" ?[^\w\s]+")


@is_wrong("single-marks")
def single_marks(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), marks=r" ?[^A-Za-z\d\s]")


@is_wrong("marks-without-space")
def marks_without_space(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), marks=r"[^A-Za-z\d\s]+")


@is_wrong("whole-numbers")
def whole_numbers(text: str, digits: int = 1) -> list[str]:
    return cut(text, r"\d+")


@is_wrong("always-single")
def always_single(text: str, digits: int = 1) -> list[str]:
    return cut(text, r"\d")


@is_wrong("exact-groups")
def exact_groups(text: str, digits: int = 1) -> list[str]:
    return cut(text, rf"\d{{{digits}}}")


@is_wrong("from-the-right")
def from_the_right(text: str, digits: int = 1) -> list[str]:
    return cut(text, rf"{up_to(digits)}(?=(?:\d{{{digits}}})*(?!\d))")


@is_wrong("space-with-digits")
def space_with_digits(text: str, digits: int = 1) -> list[str]:
    return cut(text, f" ?{up_to(digits)}")


@is_wrong("runs-of-white-space")
def runs_of_white_space(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), blank=r"\s+")


@is_wrong("any-white-space")
def any_white_space(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), r"\s?[A-Za-z]+", r"\s?[^A-Za-z\d\s]+")


@is_wrong("many-spaces")
def many_spaces(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), " *[A-Za-z]+", r" *[^A-Za-z\d\s]+")
