"""Assignment 01: `longest_match`."""

import re
from collections.abc import Callable
from itertools import groupby

from autograder.answers import valid, wrong
from autograder.answers.tokens import with_changed_text
from autograder.answers.tokens.segmentations import by_a_table
from autograder.answers.variants import variants


@valid("longest_match")
def by_slices(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    if not word:
        return []
    end = next((n for n in range(len(word), 0, -1) if word[:n] in vocab), 0)
    return [word[:end] or unk, *by_slices(word[end or 1 :], vocab, unk)]


@valid("longest_match")
def by_a_pattern(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    pattern = "|".join(map(re.escape, sorted(vocab, key=len, reverse=True)))
    return [token or unk for token in re.findall(f"({pattern})|.", word, re.DOTALL)]


@wrong("longest_match", "by-vocab-order")
def first_in_the_list(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return [token or unk for token in re.findall(f"({'|'.join(map(re.escape, vocab))})|.", word)]


@wrong("longest_match", "pattern")
def unescaped_pattern(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    pattern = "|".join(sorted(vocab, key=len, reverse=True))
    return [token or unk for token in re.findall(f"({pattern})|.", word)]


@wrong("longest_match", "tokenizing.needs-prefixes")
def grows_while_it_matches(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    closed = [t for t in vocab if all(t[:n] in vocab for n in range(1, len(t)))]
    return by_slices(word, closed, unk)


@wrong("longest_match", "tokenizing.length-limit")
def sixteen_characters_at_most(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return by_slices(word, [token for token in vocab if len(token) <= 16], unk)


@wrong("longest_match", "one-unk-for-many")
def one_unk_for_the_word(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = by_slices(word, vocab, unk)
    return [unk] if unk in tokens else tokens


@wrong("longest_match", "one-unk-for-many")
def one_unk_for_a_run(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    runs = groupby(by_slices(word, vocab, unk))
    return [token for key, run in runs for token in ([unk] if key == unk else run)]


@wrong("longest_match", "drops-unknown")
def drops_unknown_characters(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return [token for token in by_slices(word, vocab, unk) if token != unk]


@wrong("longest_match", "not-unk", "not-passed-on")
def ignores_unk(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return by_slices(word, vocab)


@wrong("longest_match", "from-the-right")
def from_the_right(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = by_slices(word[::-1], [token[::-1] for token in vocab], unk[::-1])
    return [token[::-1] for token in reversed(tokens)]


@wrong("longest_match", "not-longest")
def fewest_tokens(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return min(by_a_table(word, vocab)[:500], key=len, default=by_slices(word, vocab, unk))


@wrong("longest_match", "not-longest")
def backtracks(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = by_slices(word, vocab, unk)
    return next(iter(by_a_table(word, vocab)), tokens) if unk in tokens else tokens


@wrong("longest_match", "changes-argument")
def sorts_the_vocabulary(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    vocab.sort(key=len, reverse=True)
    return first_in_the_list(word, vocab, unk)


@wrong("longest_match", "not-unk", "not-passed-on")
def forgets_unk_after_a_match(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return by_slices(word, vocab, unk)[:1] + by_slices(word, vocab)[1:]


def matching(word: str, at: int, vocab: list[str]) -> list[str]:
    return [token for token in vocab if word.startswith(token, at)]


def scan(
    word: str,
    vocab: list[str],
    unk: str = "<UNK>",
    matches: Callable[[str, int, list[str]], list[str]] = matching,
    pick: Callable[[list[str]], str] = lambda found: max(found, key=len),
    known: Callable[[str, str], list[str]] = lambda token, unk: [token],
    unknown: Callable[[str, str], list[str]] = lambda character, unk: [unk],
    step: Callable[[str], int] = len,
    skip: Callable[[str], int] = lambda unk: 1,
    margin: int = 0,
) -> list[str]:
    tokens, at = [], 0
    while at < len(word) - margin:
        if found := matches(word, at, vocab):
            tokens += known(pick(found), unk)
            at += step(pick(found))
        else:
            tokens += unknown(word[at], unk)
            at += skip(unk)
    return tokens


def unbroken(word: str, at: int, vocab: list[str]) -> list[str]:
    found = sorted(set(matching(word, at, vocab)))
    return [token for length, token in enumerate(found, 1) if len(token) == length]


mistake = variants("longest_match", scan)
mistake("last_in_the_list", "by-vocab-order", pick=lambda found: found[-1])
mistake("first_that_matches", "by-vocab-order", pick=lambda found: found[0])
mistake("shortest_that_matches", "shortest", pick=min)
mistake(
    "two_characters_at_most", "tokenizing.length-limit", matches=lambda w, at, v: matching(w[: at + 2], at, v)
)
mistake(
    "three_characters_at_most",
    "tokenizing.length-limit",
    matches=lambda w, at, v: matching(w[: at + 3], at, v),
)
mistake(
    "part_of_a_token",
    "not-in-vocab",
    matches=lambda w, at, v: [w[at:end] for end in range(at + 1, len(w) + 1) if w[at:end] in "".join(v)],
)
mistake("none_for_unk", "not-unk", unknown=lambda character, unk: [None])
mistake("breaks_at_a_miss", "tokenizing.needs-prefixes", matches=unbroken)
mistake(
    "first_entry_only",
    "tokenizing.first-entry",
    matches=lambda word, at, vocab: matching(word, at, vocab[:1]),
)
mistake("one_character_at_a_time", "tokenizing.length-limit", matches=lambda w, at, v: matching(w[at], 0, v))
mistake("never_to_the_end", "misses-the-end", matches=lambda word, at, vocab: matching(word[:-1], at, vocab))
mistake("always_from_the_start", "from-the-start", matches=lambda word, at, vocab: matching(word, 0, vocab))
mistake("anywhere_in_the_rest", "tokenizing.anywhere", matches=lambda w, at, v: [t for t in v if t in w[at:]])
mistake("anywhere_in_the_word", "tokenizing.anywhere", matches=lambda w, at, v: [t for t in v if t in w])
mistake(
    "length_for_the_end", "only-at-the-start", matches=lambda w, at, v: [t for t in v if w[at : len(t)] == t]
)
mistake(
    "no_single_characters",
    "tokenizing.length-limit",
    matches=lambda w, at, v: [t for t in matching(w, at, v) if t[1:]],
)
mistake(
    "never_the_longest_entry",
    "tokenizing.length-limit",
    matches=lambda w, at, v: [t for t in matching(w, at, v) if len(t) < max(map(len, v))],
)
mistake("moves_on_by_one", "tokenizing.moves-by-one", step=lambda token: 1)
mistake("moves_on_too_far", "tokenizing.skips-characters", step=lambda token: len(token) + 1)
mistake("moves_on_by_unk", "skips-after-unk", skip=len)
mistake("two_after_unk", "skips-after-unk", skip=lambda unk: 2)
mistake("stops_with_unk", "skips-after-unk", skip=lambda unk: 1000)
mistake("stops_without_unk", "skips-after-unk", skip=lambda unk: 1000, unknown=lambda character, unk: [])
mistake("stops_one_early", "loses-last", margin=1)
mistake("keeps_the_character", "not-unk", unknown=lambda character, unk: [character])
mistake("empty_for_unk", "not-unk", unknown=lambda character, unk: [""])
mistake("the_word_unk", "not-unk", unknown=lambda character, unk: ["unk"])
mistake("unk_with_no_brackets", "not-unk", unknown=lambda character, unk: ["UNK"])
mistake("unk_in_characters", "tokenizing.characters", unknown=lambda character, unk: list(unk))
mistake("token_in_characters", "tokenizing.characters", known=lambda token, unk: list(token))
mistake(
    "all_in_characters",
    "tokenizing.characters",
    known=lambda t, unk: list(t),
    unknown=lambda c, unk: list(unk),
)
mistake("unk_after_each_token", "unk-after-match", known=lambda token, unk: [token, unk])
mistake("unk_and_a_step_too", "unk-after-match", known=lambda t, unk: [t, unk], step=lambda t: len(t) + 1)


def consume(word: str, vocab: list[str], unk: str = "<UNK>", *, rest: Callable[[str, str], str]) -> list[str]:
    tokens = []
    while word:
        token = max(matching(word, 0, vocab), key=len, default="")
        tokens.append(token or unk)
        word = rest(word, token) if token else word[1:]
    return tokens


mistake = variants("longest_match", consume)
mistake("rest_by_replace", "tokenizing.skips-characters", rest=lambda word, token: word.replace(token, ""))
mistake("rest_by_lstrip", "tokenizing.skips-characters", rest=str.lstrip)
mistake("rest_by_strip", "tokenizing.skips-characters", rest=str.strip)
mistake("one_token_only", "first-token-only", rest=lambda word, token: "")


@wrong("longest_match", "first-token-only")
def returns_in_the_loop(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return scan(word, vocab, unk)[:1]


@wrong("longest_match", "not-longest")
def goes_on_through_the_vocabulary(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = []
    while word:
        before = word
        for token in sorted(vocab, key=len, reverse=True):
            if word.startswith(token):
                tokens.append(token)
                word = word[len(token) :]
        if word == before:
            tokens.append(unk)
            word = word[1:]
    return tokens


@wrong("longest_match", "fails-on-unknown")
def no_default_for_max(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    if not word:
        return []
    token = max(matching(word, 0, vocab), key=len)
    return [token, *no_default_for_max(word[len(token) :], vocab, unk)]


@wrong("longest_match", "stale-match")
def keeps_the_best_so_far(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens, best = [], ""
    while word:
        best = max([best, *matching(word, 0, vocab)], key=len)
        tokens.append(best or unk)
        word = word[len(best) or 1 :]
    return tokens


@wrong("longest_match", "tokenizing.empty-input")
def unk_for_an_empty_word(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return scan(word, vocab, unk) or [unk]


@wrong("longest_match", "tokenizing.joined")
def joined(word: str, vocab: list[str], unk: str = "<UNK>") -> str:
    return "".join(scan(word, vocab, unk))


@wrong("longest_match", "tokenizing.backwards")
def token_put_last(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return scan(word, vocab, unk)[::-1]


@wrong("longest_match", "tokenizing.empty-input")
def reads_the_first_character(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return scan(word[0] + word[1:], vocab, unk)


@wrong("longest_match", "not-unk", "truthiness")
def default_for_an_empty_unk(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return scan(word, vocab, unk or "<UNK>")


@wrong("longest_match", "unk-as-token")
def unk_in_the_vocabulary(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return scan(word, [*vocab, unk] if unk else vocab, unk)


@wrong("longest_match", "ids")
def positions_in_the_vocabulary(word: str, vocab: list[str], unk: str = "<UNK>") -> list[int | str]:
    return [vocab.index(token) if token in vocab else unk for token in scan(word, vocab, unk)]


with_changed_text("longest_match", scan)


@wrong("longest_match", "tokenizing.joined")
def joined_by_spaces(word: str, vocab: list[str], unk: str = "<UNK>") -> str:
    return " ".join(scan(word, vocab, unk))
