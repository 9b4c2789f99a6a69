"""Assignment 06: `count_prefixes` and `phrase_probabilities`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from autograder.answers import valid, wrong

Ids = tuple[int, ...]
Words = Iterable[Sequence[int]]


@valid("count_prefixes")
def growing_prefix(words: Words, max_len: int) -> dict[Ids, int]:
    counts: dict[Ids, int] = defaultdict(int)
    for word in words:
        prefix: Ids = ()
        for token in word[:max_len]:
            prefix += (token,)
            counts[prefix] += 1
    return counts


@valid("count_prefixes")
def length_by_length(words: Words, max_len: int) -> dict[Ids, int]:
    kept = [tuple(word) for word in words]
    return dict(Counter(w[:n] for n in range(1, max_len + 1) for w in kept if len(w) >= n))


@wrong("count_prefixes")
def all_ngrams(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word[start:] for word in words for start in range(len(word))), max_len)


@wrong("count_prefixes")
def across_words(words: Words, max_len: int) -> dict[Ids, int]:
    kept = list(words)
    return growing_prefix((list(chain(*kept[start:])) for start in range(len(kept))), max_len)


@wrong("count_prefixes")
def whole_words_only(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(word[:max_len]) for word in words)


@wrong("count_prefixes")
def omits_length_one(words: Words, max_len: int) -> dict[Ids, int]:
    return {s: n for s, n in growing_prefix(words, max_len).items() if len(s) > 1}


@wrong("count_prefixes")
def omits_the_whole_word(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word[:-1] for word in words), max_len)


@wrong("count_prefixes")
def with_the_empty_prefix(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(w[:n]) for w in words for n in range(min(len(w), max_len) + 1))


@wrong("count_prefixes")
def one_too_long(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, max_len + 1)


@wrong("count_prefixes")
def one_too_short(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, max_len - 1)


@wrong("count_prefixes")
def ten_at_most(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, min(max_len, 10))


@wrong("count_prefixes")
def skips_long_words(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word for word in words if len(word) <= max_len), max_len)


@wrong("count_prefixes")
def slices_past_the_end(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(word[:n]) for word in words for n in range(1, max_len + 1))


@wrong("count_prefixes")
def distinct_words_once(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(set(map(tuple, words)), max_len)


@wrong("count_prefixes")
def presence_only(words: Words, max_len: int) -> dict[Ids, int]:
    return dict.fromkeys(growing_prefix(words, max_len), 1)


@wrong("count_prefixes")
def reads_words_twice(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(w[:n]) for n in range(1, max_len + 1) for w in words if len(w) >= n)


@wrong("count_prefixes")
def suffixes(words: Words, max_len: int) -> dict[Ids, int]:
    return {s[::-1]: n for s, n in growing_prefix((w[::-1] for w in words), max_len).items()}


def divided(counts: dict[Ids, int], min_count: int, by: Callable[[Ids], float]) -> dict[Ids, float]:
    return {s: n / by(s) for s, n in counts.items() if len(s) > 1 and n >= min_count}


@valid("phrase_probabilities")
def by_prefix(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:-1]])


@valid("phrase_probabilities")
def filters_first(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    common = {s: n for s, n in counts.items() if n >= min_count}
    return defaultdict(float, divided(common, 0, lambda s: common[s[:-1]]))


@wrong("phrase_probabilities")
def by_the_total(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: sum(counts.values()))


@wrong("phrase_probabilities")
def by_the_first_id(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:1]])


@wrong("phrase_probabilities")
def by_the_last_id(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts.get(s[-1:], 1))


@wrong("phrase_probabilities")
def by_the_siblings(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: sum(n for t, n in counts.items() if t[:-1] == s[:-1]))


@wrong("phrase_probabilities")
def smoothed(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:-1]] + 1)


@wrong("phrase_probabilities")
def inverted(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: 1 / p for s, p in by_prefix(counts, min_count).items()}


@wrong("phrase_probabilities")
def rounded(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: round(p, 6) for s, p in by_prefix(counts, min_count).items()}


@wrong("phrase_probabilities")
def keeps_length_one(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: n / counts.get(s[:-1], n) for s, n in counts.items() if n >= min_count}


@wrong("phrase_probabilities")
def pairs_only(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts, min_count).items() if len(s) == 2}


@wrong("phrase_probabilities")
def strictly_above(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return by_prefix(counts, min_count + 1)


@wrong("phrase_probabilities")
def ignores_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return by_prefix(counts)


@wrong("phrase_probabilities")
def min_count_on_the_prefix(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if counts[s[:-1]] >= min_count}
