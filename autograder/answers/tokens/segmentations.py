"""Assignment 01: `segmentations`."""

from collections.abc import Callable, Iterable
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.tokens import with_changed_text
from autograder.answers.variants import variants


@valid("segmentations")
def by_a_table(word: str, vocab: list[str]) -> list[list[str]]:
    table: list[list[list[str]]] = [[[]]]
    for end in range(1, len(word) + 1):
        last = [(start, word[start:end]) for start in range(end) if word[start:end] in vocab]
        table.append([[*head, token] for start, token in last for head in table[start]])
    return table[-1]


@valid("segmentations")
def by_a_stack(word: str, vocab: list[str]) -> list[list[str]]:
    found, stack = set(), [(0, tuple[str, ...]())]
    while stack:
        at, tokens = stack.pop()
        if at == len(word):
            found.add(tokens)
        stack += [(at + len(t), (*tokens, t)) for t in vocab if word.startswith(t, at)]
    return [list(tokens) for tokens in found]


@wrong("segmentations", "one-at-most")
def first_only(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, vocab)[:1]


@wrong("segmentations", "cut-short")
def first_hundred(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, vocab)[:100]


@wrong("segmentations", "one-at-most")
def greedy_only(word: str, vocab: list[str]) -> list[list[str]]:
    return search(word, vocab, starts=lambda word, vocab: prefixes(word, vocab)[-1:])


@wrong("segmentations", "repeats")
def repeats_with_the_vocabulary(word: str, vocab: list[str]) -> list[list[str]]:
    starts = [token for token in vocab if word.startswith(token)]
    return (
        [[t, *rest] for t in starts for rest in repeats_with_the_vocabulary(word[len(t) :], vocab)]
        if word
        else [[]]
    )


@wrong("segmentations", "partial")
def accepts_a_partial_cover(word: str, vocab: list[str]) -> list[list[str]]:
    starts = {token for token in vocab if word.startswith(token)}
    return [[t, *rest] for t in starts for rest in accepts_a_partial_cover(word[len(t) :], vocab)] or [[]]


@wrong("segmentations", "token-once")
def uses_each_token_once(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in by_a_table(word, vocab) if len(set(s)) == len(s)]


@wrong("segmentations", "no-whole-word")
def never_the_whole_word(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in by_a_table(word, vocab) if len(s) > 1]


@wrong("segmentations", "tokenizing.length-limit")
def short_tokens_only(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, [token for token in vocab if len(token) <= 20])


@wrong("segmentations", "not-in-vocab")
def any_character_is_a_token(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, [*vocab, *word])


@wrong("segmentations", "order-ignored")
def one_for_each_set_of_tokens(word: str, vocab: list[str]) -> list[list[str]]:
    return list({tuple(sorted(s)): s for s in by_a_table(word, vocab)}.values())


@wrong("segmentations", "no-segmentation")
def empty_spelling_for_none(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, vocab) or [[]]


def prefixes(word: str, vocab: list[str]) -> list[str]:
    return [word[:end] for end in range(1, len(word) + 1) if word[:end] in vocab]


def listed(word: str, vocab: list[str]) -> list[str]:
    return [token for token in dict.fromkeys(vocab) if word.startswith(token)]


def inside(word: str, vocab: list[str]) -> list[str]:
    return [token for token in dict.fromkeys(vocab) if token in word]


def search(
    word: str,
    vocab: list[str],
    starts: Callable[[str, list[str]], list[str]] = prefixes,
    rest: Callable[[str, str], str] = lambda word, token: word[len(token) :],
    join: Callable[[str, Any], Any] = lambda token, tail: [token, *tail],
    keep: Callable[[list[Any]], list[Any]] = list,
    at_the_end: Iterable[Any] = ([],),
    stops_at_a_token: bool = False,
) -> list[Any]:
    def spell(left: str) -> list[Any]:
        if not left:
            return list(at_the_end)
        if stops_at_a_token and left in vocab:
            return [[left]]
        return keep([join(token, tail) for token in starts(left, vocab) for tail in spell(rest(left, token))])

    return spell(word)


def unbroken(word: str, vocab: list[str]) -> list[str]:
    return [token for length, token in enumerate(prefixes(word, vocab), 1) if len(token) == length]


mistake = variants("segmentations", search)
mistake("no_base_spelling", "finds-none", at_the_end=[])
mistake("empty_token_at_the_end", "empty-token", at_the_end=[[""]])
mistake("returns_a_token_at_once", "stops-at-a-token", stops_at_a_token=True)
mistake("first_found", "one-at-most", keep=lambda found: found[:1])
mistake("last_found", "one-at-most", keep=lambda found: found[-1:])
mistake("first_found_in_the_list", "one-at-most", starts=listed, keep=lambda found: found[:1])
mistake("shortest_start_only", "one-at-most", starts=lambda word, vocab: prefixes(word, vocab)[:1])
mistake("first_listed_start_only", "one-at-most", starts=lambda word, vocab: listed(word, vocab)[:1])
mistake("last_listed_start_only", "one-at-most", starts=lambda word, vocab: listed(word, vocab)[-1:])
mistake("first_entry_only", "tokenizing.first-entry", starts=lambda word, vocab: listed(word, vocab[:1]))
mistake(
    "single_characters_only", "tokenizing.length-limit", starts=lambda word, vocab: prefixes(word[0], vocab)
)
mistake(
    "one_tail_each", "one-for-each-start", keep=lambda found: list({s[0]: s for s in found[::-1]}.values())
)
mistake("last_tail_each", "one-for-each-start", keep=lambda found: list({s[0]: s for s in found}.values()))
mistake("two_characters_at_most", "tokenizing.length-limit", starts=lambda w, v: prefixes(w[:2], v))
mistake(
    "never_the_longest_entry",
    "tokenizing.length-limit",
    starts=lambda w, v: prefixes(w[: max(map(len, v), default=1) - 1], v),
)
mistake("breaks_at_a_miss", "tokenizing.needs-prefixes", starts=unbroken)
mistake("two_tokens_at_most", "two-at-most", keep=lambda found: [s for s in found if len(s) <= 2])
mistake("token_anywhere", "tokenizing.anywhere", starts=inside)
mistake(
    "token_anywhere_cut_out",
    "tokenizing.anywhere",
    starts=inside,
    rest=lambda word, t: word.replace(t, "", 1),
)
mistake("rest_by_lstrip", "tokenizing.skips-characters", rest=str.lstrip)
mistake("rest_by_strip", "tokenizing.skips-characters", rest=str.strip)
mistake("rest_by_replace", "tokenizing.skips-characters", rest=lambda word, token: word.replace(token, ""))
mistake("rest_one_too_short", "tokenizing.skips-characters", rest=lambda word, token: word[len(token) + 1 :])
mistake("rest_after_one_character", "tokenizing.moves-by-one", rest=lambda word, token: word[1:])
mistake("rest_from_the_wrong_end", "wrong-rest", rest=lambda word, token: word[: -len(token)])
mistake("rest_by_split", "wrong-rest", rest=lambda word, token: word.split(token)[1])
mistake(
    "first_character_is_enough",
    "tokenizing.anywhere",
    starts=lambda w, v: [t for t in set(v) if t[0] == w[0]],
)
mistake(
    "word_starts_the_token",
    "starts-the-token",
    "swapped",
    starts=lambda w, v: [t for t in set(v) if t.startswith(w)],
)
mistake("token_put_last", "tokenizing.backwards", join=lambda token, tail: [*tail, token])
mistake("token_left_out", "empty-lists", join=lambda token, tail: tail)
mistake("tail_as_one_item", "nested", join=lambda token, tail: [token, tail])
mistake("token_in_characters", "tokenizing.characters", join=lambda token, tail: [*token, *tail])
mistake("joined_strings", "tokenizing.joined", join=lambda token, tail: token + "".join(tail))
mistake("tuples", "symptom.list-or-tuple", "needs-list", join=lambda token, tail: (token, *tail))


@wrong("segmentations", "flat")
def flat(word: str, vocab: list[str]) -> list[str]:
    return [token for tokens in search(word, vocab) for token in tokens]


@wrong("segmentations", "flat", TWO_MISTAKES)
def one_bare_spelling(word: str, vocab: list[str]) -> list[str]:
    return next(iter(search(word, vocab)), [])


@wrong("segmentations", "nested")
def all_tails_at_once(word: str, vocab: list[str]) -> list[Any]:
    return [[t, *all_tails_at_once(word[len(t) :], vocab)] for t in prefixes(word, vocab)] if word else [[]]


@wrong("segmentations", "nested", TWO_MISTAKES)
def all_tails_with_no_base(word: str, vocab: list[str]) -> list[Any]:
    return [[t, *all_tails_with_no_base(word[len(t) :], vocab)] for t in prefixes(word, vocab)]


@wrong("segmentations", "two-at-most")
def cuts_once(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in search(word, vocab) if len(s) == 2]


@wrong("segmentations", "no-segmentation")
def none_for_no_spelling(word: str, vocab: list[str]) -> list[list[str]] | None:
    return search(word, vocab) or None


def backtrack(
    word: str,
    vocab: list[str],
    starts: Callable[[str, list[str]], list[str]] = prefixes,
    stored: Callable[[list[str]], list[str]] = list,
    pops: bool = True,
) -> list[list[str]]:
    found: list[list[str]] = []
    path: list[str] = []

    def visit(left: str) -> None:
        if not left:
            found.append(stored(path))
        for token in starts(left, vocab):
            path.append(token)
            visit(left[len(token) :])
            if pops:
                path.pop()

    visit(word)
    return found


mistake = variants("segmentations", backtrack)
mistake("stores_the_path_itself", "empty-lists", "shared-list", stored=lambda path: path)
mistake("never_pops", "leftovers", pops=False)
mistake("never_pops_by_the_list", "leftovers", starts=listed, pops=False)
mistake("never_pops_or_copies", "leftovers", stored=lambda path: path, pops=False)


@wrong("segmentations", "empty-vocab")
def needs_a_longest_token(word: str, vocab: list[str]) -> list[list[str]]:
    longest = max(map(len, vocab))
    return search(word, vocab, starts=lambda word, vocab: prefixes(word[:longest], vocab))


@wrong("segmentations", "one-at-most")
def fewest_tokens_only(word: str, vocab: list[str]) -> list[list[str]]:
    return sorted(search(word, vocab), key=len)[:1]


@wrong("segmentations", "not-in-vocab", TWO_MISTAKES)
def rest_as_one_piece(word: str, vocab: list[str]) -> list[list[str]]:
    return [[t, word[len(t) :]] if t != word else [t] for t in prefixes(word, vocab)]


@wrong("segmentations", "not-in-vocab")
def uncovered_rest_kept(word: str, vocab: list[str]) -> list[list[str]]:
    found = [[t, *rest] for t in prefixes(word, vocab) for rest in uncovered_rest_kept(word[len(t) :], vocab)]
    return found or [[word]] if word else [[]]


@wrong("segmentations", "partial")
def first_tokens_alone(word: str, vocab: list[str]) -> list[list[str]]:
    return [[token] for token in prefixes(word, vocab)]


@wrong("segmentations", "stops-at-dead-end", "break-for-continue")
def breaks_at_a_dead_end(word: str, vocab: list[str]) -> list[list[str]]:
    found: list[list[str]] = [] if word else [[]]
    for token in prefixes(word, vocab):
        if not (tails := breaks_at_a_dead_end(word[len(token) :], vocab)):
            break
        found += [[token, *tail] for tail in tails]
    return found


with_changed_text("segmentations", search)


@wrong("segmentations", "wrong-base-case")
def ends_at_one_character(word: str, vocab: list[str]) -> list[list[str]]:
    return [[*head, word[-1]] for head in search(word[:-1], vocab)]


@wrong("segmentations", "wrong-base-case")
def ends_at_one_known_character(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in search(word, vocab) if len(s[-1]) == 1]
