"""Assignment 06: `count_prefixes`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.adaptive_tokenization import Ids

Words = Iterable[Sequence[int]]

is_wrong, is_valid = partial(wrong, "count_prefixes"), valid("count_prefixes")


@is_valid
def growing_prefix(words: Words, max_len: int) -> dict[Ids, int]:
    counts: dict[Ids, int] = defaultdict(int)
    for word in words:
        prefix: Ids = ()
        for token in word[:max_len]:
            prefix += (token,)
            counts[prefix] += 1
    return counts


@is_valid
def length_by_length(words: Words, max_len: int) -> dict[Ids, int]:
    kept = [tuple(word) for word in words]
    return dict(Counter(w[:n] for n in range(1, max_len + 1) for w in kept if len(w) >= n))


def sliced(words: Words, lengths: Callable[[int], Iterable[int]]) -> dict[Ids, int]:
    return Counter(tuple(word[:n]) for word in words for n in lengths(len(word)))


@is_wrong("all-ngrams")
def all_ngrams(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word[start:] for word in words for start in range(len(word))), max_len)


@is_wrong("across-words")
def across_words(words: Words, max_len: int) -> dict[Ids, int]:
    kept = list(words)
    return growing_prefix((list(chain(*kept[start:])) for start in range(len(kept))), max_len)


@is_wrong("longest-only")
def whole_words_only(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(word[:max_len]) for word in words)


@is_wrong("no-length-one")
def omits_length_one(words: Words, max_len: int) -> dict[Ids, int]:
    return {s: n for s, n in growing_prefix(words, max_len).items() if len(s) > 1}


@is_wrong("no-longest")
def omits_the_whole_word(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word[:-1] for word in words), max_len)


@is_wrong("empty-prefix")
def with_the_empty_prefix(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(w[:n]) for w in words for n in range(min(len(w), max_len) + 1))


@is_wrong("too-long")
def one_too_long(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, max_len + 1)


@is_wrong("no-longest")
def one_too_short(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, max_len - 1)


@is_wrong("missing-lengths")
def ten_at_most(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, min(max_len, 10))


@is_wrong("skips-words")
def skips_long_words(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word for word in words if len(word) <= max_len), max_len)


@is_wrong("past-the-end")
def slices_past_the_end(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(word[:n]) for word in words for n in range(1, max_len + 1))


@is_wrong("once-per-word")
def distinct_words_once(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(set(map(tuple, words)), max_len)


@is_wrong("always-one")
def presence_only(words: Words, max_len: int) -> dict[Ids, int]:
    return dict.fromkeys(growing_prefix(words, max_len), 1)


@is_wrong("iterator")
def reads_words_twice(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(w[:n]) for n in range(1, max_len + 1) for w in words if len(w) >= n)


@is_wrong("suffixes")
def suffixes(words: Words, max_len: int) -> dict[Ids, int]:
    return {s[::-1]: n for s, n in growing_prefix((w[::-1] for w in words), max_len).items()}


@is_wrong("longest-only", TWO_MISTAKES)
def uncut_words(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(map(tuple, words))


@is_wrong("missing-lengths")
def first_ids(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(word[:1]) for word in words)


@is_wrong("no-longest")
def stops_before_the_longest(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(1, min(size, max_len)))


@is_wrong("empty-prefix")
def lengths_from_zero(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(min(size, max_len)))


@is_wrong("empty-prefix")
def lengths_from_zero_to_the_limit(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(min(size, max_len + 1)))


@is_wrong("no-length-one")
def lengths_from_two(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(2, min(size, max_len) + 2))


@is_wrong("too-long")
def ignores_max_len(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(1, size + 1))


@is_wrong("past-the-end")
def max_for_min(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(1, max(size, max_len) + 1))


@is_wrong("past-the-end")
def past_the_end_and_short(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(1, max_len))


@is_wrong("past-the-end", TWO_MISTAKES)
def past_the_end_from_zero(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(max_len))


@is_wrong("past-the-end", TWO_MISTAKES)
def past_the_end_with_the_empty(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(max_len + 1))


@is_wrong("past-the-end")
def once_past_the_end(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: range(1, min(size + 1, max_len) + 1))


@is_wrong("past-the-end")
def caps_each_length(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(words, lambda size: [min(n, max_len) for n in range(1, size + 1)])


@is_wrong("skips-words")
def skips_short_words(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix((word for word in words if len(word) >= max_len), max_len)


@is_wrong("index-past-the-end")
def indexes_past_the_end(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(([word[i] for i in range(max_len)] for word in words), max_len)


@is_wrong("across-words", "not-reset")
def keeps_the_prefix(words: Words, max_len: int) -> dict[Ids, int]:
    counts: Counter[Ids] = Counter()
    prefix: Ids = ()
    for word in words:
        for token in word[:max_len]:
            prefix += (token,)
            counts[prefix] += 1
    return counts


@is_wrong("wrong-counts")
def first_sight_is_zero(words: Words, max_len: int) -> dict[Ids, int]:
    return {s: n - 1 for s, n in growing_prefix(words, max_len).items()}


@is_wrong("wrong-counts")
def starts_from_one(words: Words, max_len: int) -> dict[Ids, int]:
    return {s: n + 1 for s, n in growing_prefix(words, max_len).items()}


@is_wrong("entries.first-only")
def first_word(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(islice(words, 1), max_len)


@is_wrong("entries.last-only")
def last_word(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(list(words)[-1:], max_len)


@is_wrong("entries.first-only")
def first_prefix(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(islice(words, 1), 1)


@is_wrong("too-long")
def cuts_the_list_of_words(words: Words, max_len: int) -> dict[Ids, int]:
    return sliced(islice(words, max_len), lambda size: range(1, size + 1))


@is_wrong("iterator")
def measures_the_words_first(words: Words, max_len: int) -> dict[Ids, int]:
    return growing_prefix(words, max_len) if list(words) else {}


@is_wrong("iterator")
def indexes_the_words(words: Words, max_len: int) -> dict[Ids, int]:
    listed: Any = words
    return growing_prefix([listed[i] for i in range(len(listed))], max_len)


@is_wrong("suffixes")
def tails(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(w[n:]) for w in words for n in range(1, min(len(w), max_len) + 1))


@is_wrong("suffixes")
def tails_from_zero(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter(tuple(w[n:]) for w in words for n in range(min(len(w), max_len)))


@is_wrong("not-prefixes")
def each_id_alone(words: Words, max_len: int) -> dict[Ids, int]:
    return Counter((token,) for word in words for token in word[:max_len])


@is_wrong("ids-as-keys")
def plain_ids(words: Words, max_len: int) -> Any:
    return Counter(token for word in words for token in word[:max_len])


@is_wrong("ids-as-keys")
def updates_with_the_tuple(words: Words, max_len: int) -> Any:
    return Counter(chain(*Counter(growing_prefix(words, max_len)).elements()))


@is_wrong("entries.not-a-dict")
def lists_the_prefixes(words: Words, max_len: int) -> Any:
    return [tuple(w[:n]) for w in words for n in range(1, min(len(w), max_len) + 1)]


@is_wrong("list-as-key")
def lists_as_keys(words: Words, max_len: int) -> Any:
    return Counter(w[:n] for w in words for n in range(1, min(len(w), max_len) + 1))


@is_wrong("empty-prefix")
def counts_an_empty_word(words: Words, max_len: int) -> Any:
    return sliced(words, lambda size: range(min(size, 1), min(size, max_len) + 1))


@is_wrong("empty-word")
def needs_a_first_id(words: Words, max_len: int) -> Any:
    return growing_prefix(([word[0], *word[1:]] for word in words), max_len)


@is_wrong("empty-word")
def stops_at_an_empty_word(words: Words, max_len: int) -> Any:
    return growing_prefix(takewhile(len, words), max_len)


@is_wrong("entries.id-zero")
def zero_is_padding(words: Words, max_len: int) -> Any:
    return growing_prefix((list(filter(None, word)) for word in words), max_len)


@is_wrong("too-long")
def no_limit_for_lists(words: Words, max_len: int) -> Any:
    return growing_prefix((w if isinstance(w, list) else w[:max_len] for w in words), 1000)


@is_wrong("missing-lengths")
def exactly_max_len(words: Words, max_len: int) -> Any:
    return Counter(tuple(word[:max_len]) for word in words if len(word) >= max_len)


@is_wrong("wrong-counts")
def shares_for_counts(words: Words, max_len: int) -> Any:
    counts = growing_prefix(words, max_len)
    return {s: n / sum(counts.values()) for s, n in counts.items()}


@is_wrong("missing-lengths")
def position_by_value(words: Words, max_len: int) -> Any:
    return Counter(tuple(w[: w.index(token) + 1]) for w in words for token in w[:max_len])


@is_wrong("not-prefixes", "needless-call")
def sorted_prefixes(words: Words, max_len: int) -> Any:
    return Counter(tuple(sorted(w[:n])) for w in words for n in range(1, min(len(w), max_len) + 1))


@is_wrong("no-longest")
def lengths_below_the_word(words: Words, max_len: int) -> Any:
    return sliced(words, lambda size: range(1, size))


@is_wrong("empty-prefix")
def positions_for_lengths(words: Words, max_len: int) -> Any:
    return sliced(words, range)


@is_wrong("empty-prefix")
def every_length_from_zero(words: Words, max_len: int) -> Any:
    return sliced(words, lambda size: range(size + 1))


@is_wrong("not-prefixes", "off-by-one")
def starts_at_the_second_id(words: Words, max_len: int) -> Any:
    return Counter(tuple(w[1 : n + 1]) for w in words for n in range(1, min(len(w), max_len) + 1))


@is_wrong("longest-only")
def whole_word_for_each_length(words: Words, max_len: int) -> Any:
    return sliced(words, lambda size: [size] * min(size, max_len))
