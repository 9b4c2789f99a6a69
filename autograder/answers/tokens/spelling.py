"""Assignment 01: `segmentations` and `longest_match`."""

import re
from itertools import groupby

from autograder.answers import valid, wrong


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


@wrong("segmentations")
def first_only(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, vocab)[:1]


@wrong("segmentations")
def first_hundred(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, vocab)[:100]


@wrong("segmentations")
def greedy_only(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in by_a_table(word, vocab) if s == by_slices(word, vocab)]


@wrong("segmentations")
def repeats_with_the_vocabulary(word: str, vocab: list[str]) -> list[list[str]]:
    starts = [token for token in vocab if word.startswith(token)]
    return (
        [[t, *rest] for t in starts for rest in repeats_with_the_vocabulary(word[len(t) :], vocab)]
        if word
        else [[]]
    )


@wrong("segmentations")
def accepts_a_partial_cover(word: str, vocab: list[str]) -> list[list[str]]:
    starts = {token for token in vocab if word.startswith(token)}
    return [[t, *rest] for t in starts for rest in accepts_a_partial_cover(word[len(t) :], vocab)] or [[]]


@wrong("segmentations")
def uses_each_token_once(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in by_a_table(word, vocab) if len(set(s)) == len(s)]


@wrong("segmentations")
def never_the_whole_word(word: str, vocab: list[str]) -> list[list[str]]:
    return [s for s in by_a_table(word, vocab) if len(s) > 1]


@wrong("segmentations")
def short_tokens_only(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, [token for token in vocab if len(token) <= 20])


@wrong("segmentations")
def any_character_is_a_token(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, [*vocab, *word])


@wrong("segmentations")
def lowercases(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word.lower(), vocab)


@wrong("segmentations")
def one_for_each_set_of_tokens(word: str, vocab: list[str]) -> list[list[str]]:
    return list({tuple(sorted(s)): s for s in by_a_table(word, vocab)}.values())


@wrong("segmentations")
def empty_spelling_for_none(word: str, vocab: list[str]) -> list[list[str]]:
    return by_a_table(word, vocab) or [[]]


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


@wrong("longest_match")
def first_in_the_list(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return [token or unk for token in re.findall(f"({'|'.join(map(re.escape, vocab))})|.", word)]


@wrong("longest_match")
def shortest_match(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return first_in_the_list(word, sorted(vocab, key=len), unk)


@wrong("longest_match")
def unescaped_pattern(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    pattern = "|".join(sorted(vocab, key=len, reverse=True))
    return [token or unk for token in re.findall(f"({pattern})|.", word)]


@wrong("longest_match")
def grows_while_it_matches(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    closed = [t for t in vocab if all(t[:n] in vocab for n in range(1, len(t)))]
    return by_slices(word, closed, unk)


@wrong("longest_match")
def sixteen_characters_at_most(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return by_slices(word, [token for token in vocab if len(token) <= 16], unk)


@wrong("longest_match")
def one_unk_for_the_word(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = by_slices(word, vocab, unk)
    return [unk] if unk in tokens else tokens


@wrong("longest_match")
def one_unk_for_a_run(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    runs = groupby(by_slices(word, vocab, unk))
    return [token for key, run in runs for token in ([unk] if key == unk else run)]


@wrong("longest_match")
def drops_unknown_characters(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return [token for token in by_slices(word, vocab, unk) if token != unk]


@wrong("longest_match")
def ignores_unk(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return by_slices(word, vocab)


@wrong("longest_match")
def from_the_right(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = by_slices(word[::-1], [token[::-1] for token in vocab], unk[::-1])
    return [token[::-1] for token in reversed(tokens)]


@wrong("longest_match")
def fewest_tokens(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return min(by_a_table(word, vocab)[:500], key=len, default=by_slices(word, vocab, unk))


@wrong("longest_match")
def backtracks(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    tokens = by_slices(word, vocab, unk)
    return next(iter(by_a_table(word, vocab)), tokens) if unk in tokens else tokens


@wrong("longest_match")
def sorts_the_vocabulary(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    vocab.sort(key=len, reverse=True)
    return first_in_the_list(word, vocab, unk)


@wrong("longest_match")
def forgets_unk_after_a_match(word: str, vocab: list[str], unk: str = "<UNK>") -> list[str]:
    return by_slices(word, vocab, unk)[:1] + by_slices(word, vocab)[1:]
