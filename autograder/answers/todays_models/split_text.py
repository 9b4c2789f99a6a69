"""Assignment 09: `split_text`."""

import re
import string
from functools import partial

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, same, variants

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


@is_wrong("drops-white-space")
def drops_spaces(text: str, digits: int = 1) -> list[str]:
    return [piece.strip() for piece in cut(text, up_to(digits)) if piece.strip()]


@is_wrong("drops-white-space")
def drops_white_space(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), blank="(?!)")


@is_wrong("space")
def spaces_apart(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), "[A-Za-z]+", r"[^A-Za-z\d\s]+")


@is_wrong("space")
def space_after(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), "[A-Za-z]+ ?", r"[^A-Za-z\d\s]+ ?")


@is_wrong("letters")
def lower_case_only(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), " ?[a-z]+", r" ?[^a-z\d\s]+")


@is_wrong("letters")
def word_characters(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), r" ?\w+", r" ?[^\w\s]+")


@is_wrong("drops-underscore")
def drops_underscore(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), marks=r" ?[^\w\s]+")


@is_wrong("runs")
def single_marks(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), marks=r" ?[^A-Za-z\d\s]")


@is_wrong("space")
def marks_without_space(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), marks=r"[^A-Za-z\d\s]+")


@is_wrong("group-size")
def whole_numbers(text: str, digits: int = 1) -> list[str]:
    return cut(text, r"\d+")


@is_wrong("group-size")
def always_single(text: str, digits: int = 1) -> list[str]:
    return cut(text, r"\d")


@is_wrong("group-size")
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


@is_wrong("any-white-space")
def many_spaces(text: str, digits: int = 1) -> list[str]:
    return cut(text, up_to(digits), " *[A-Za-z]+", r" *[^A-Za-z\d\s]+")


def template(
    text: str,
    digits: int = 1,
    *,
    before: Step = same,
    word: str = " ?[A-Za-z]+",
    number: Step = up_to,
    marks: str = r" ?[^A-Za-z\d\s]+",
    blank: str = r"\s",
    combine: Step = "|".join,
    find: Step = re.findall,
) -> list[str]:
    return find(combine([word, number(digits), marks, blank]), before(text))


variant = variants("split_text", template)
variant("strips_the_text", "text.changed", before=str.strip)
variant("strips_the_end", "text.changed", before=str.rstrip)
variant("lower_case", "text.changed", before=str.lower)
variant("single_spaces", "text.changed", before=lambda text: " ".join(text.split()))
variant("small_letters_in_words", "letters", word=" ?[a-z]+")
variant("capitals_in_words", "letters", word=" ?[A-Z]+")
variant("range_across_cases", "letters", word=" ?[A-z]+")
variant("digits_in_words", "letters", word=" ?[A-Za-z0-9]+")
variant("underscore_in_words", "letters", word=r" ?[^\W\d]+")
variant("single_letters", "runs", word=" ?[A-Za-z]")
variant("no_runs", "runs", word=" ?[A-Za-z]", marks=r" ?[^A-Za-z\d\s]")
variant("words_without_space", "space", word="[A-Za-z]+")
variant("words_need_a_space", "needs-space", word=" [A-Za-z]+")
variant("marks_need_a_space", "needs-space", marks=r" [^A-Za-z\d\s]+")
variant("both_need_a_space", "needs-space", word=" [A-Za-z]+", marks=r" [^A-Za-z\d\s]+")
variant("white_space_first", "space", combine=lambda parts: "|".join([parts[3], *parts[:3]]))
variant("any_white_space_before_words", "any-white-space", word=r"\s?[A-Za-z]+")
variant("any_white_space_before_marks", "any-white-space", marks=r"\s?[^A-Za-z\d\s]+")
variant("all_white_space_before", "any-white-space", word=r"\s*[A-Za-z]+", marks=r"\s*[^A-Za-z\d\s]+")
variant("many_spaces_before_words", "any-white-space", word=" *[A-Za-z]+")
variant("digits_as_marks", "marks", marks=r" ?[^A-Za-z\s]+")
variant("letters_as_marks", "marks", marks=r" ?[^\d\s]+")
variant("capitals_as_marks", "marks", marks=r" ?[^a-z\d\s]+")
variant("white_space_as_marks", "marks", marks=r" ?[^A-Za-z\d]+")
variant("line_breaks_as_marks", "marks", marks=r" ?[^A-Za-z\d ]+")
variant("tabs_as_marks", "marks", marks=r" ?[^A-Za-z\d \n]+")
variant("non_word_characters", "marks", marks=r" ?\W+")
variant("anything_visible", "marks", marks=r" ?\S+")
variant("class_not_negated", "marks", marks=r" ?[A-Za-z\d\s]+")
variant("a_few_marks", "drops-marks", marks=r" ?[.,!?;:]+")
variant("no_marks", "drops-marks", marks="(?!)")
variant("unescaped_punctuation", "drops-marks", marks=f" ?[{string.punctuation}]+")
variant("only_spaces", "drops-white-space", blank=" ")
variant("no_tabs", "drops-white-space", blank="[ \n]")
variant("dot_for_white_space", "drops-white-space", blank=".")
variant("runs_of_spaces", "runs-of-white-space", blank=r" +|\s")
variant("name_in_the_pattern", "drops-digits", number=lambda digits: r"\d{1,digits}")
variant("no_zero", "drops-digits", number=lambda digits: f"[1-9]{{1,{digits}}}")
variant("braces_not_doubled", "braces", number=lambda digits: rf"\d{1, digits}")
variant("always_three", "group-size", number=lambda digits: up_to(3))
variant("one_digit_more", "group-size", number=lambda digits: up_to(digits + 1))
variant("at_least_digits", "group-size", number=lambda digits: rf"\d{{{digits},}}")
variant("white_space_with_digits", "space-with-digits", number=lambda digits: rf"\s?{up_to(digits)}")
variant("no_digits_will_do", "empty-pieces", number=lambda digits: rf"\d{{0,{digits}}}")
variant("no_letters_will_do", "empty-pieces", word=" ?[A-Za-z]*")
variant("no_marks_will_do", "empty-pieces", marks=r" ?[^A-Za-z\d\s]*")
variant("optional_white_space", "empty-pieces", blank=r"\s?")
variant("four_groups", "groups", combine=lambda parts: "|".join(f"({part})" for part in parts))
variant("spaces_in_groups", "groups", word="( ?)[A-Za-z]+", marks=r"( ?)[^A-Za-z\d\s]+")
variant("group_of_words", "groups", word="( ?[A-Za-z]+)")
variant("spaces_around_bars", "spaces-in-pattern", combine=" | ".join)
variant("splits_at_the_pieces", "splits", find=re.split)
variant("splits_and_keeps", "splits", find=lambda pattern, text: re.split(f"({pattern})", text))
variant("splits_at_white_space", "splits", find=lambda pattern, text: text.split())
variant("one_piece_for_no_text", "empty-pieces", find=lambda pattern, text: re.findall(pattern, text) or [""])
variant("letters_in_a_group", "groups", word=" ?([A-Za-z]+)")
variant("space_in_a_group", "groups", word="( ?)[A-Za-z]+")
variant("many_spaces_before_marks", "any-white-space", marks=r" *[^A-Za-z\d\s]+")
variant("words_need_white_space", "needs-space", TWO_MISTAKES, word=r"\s[A-Za-z]+", marks=r"\s[^A-Za-z\d\s]+")
variant("words_need_spaces", "needs-space", word=" +[A-Za-z]+", marks=r" +[^A-Za-z\d\s]+")
variant("space_after_words", "space", word="[A-Za-z]+ ?")
variant("any_character_as_a_mark", "marks", marks=" ?.+")
variant("one_digit_less", "group-size", number=lambda digits: up_to(max(digits - 1, 1)))
variant("always_two", "group-size", number=lambda digits: up_to(2))
variant("digits_not_repeated", "drops-digits", number=lambda digits: rf"\d{digits}")
