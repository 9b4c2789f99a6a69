"""Assignment 06: `phrase_probabilities`."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice, takewhile
from typing import Any

from autograder.answers import valid, wrong
from autograder.answers.adaptive_tokenization import Ids, for_each

is_wrong, is_valid = partial(wrong, "phrase_probabilities"), valid("phrase_probabilities")


def divided(counts: dict[Ids, int], min_count: int, by: Callable[[Ids], float]) -> dict[Ids, float]:
    return {s: n / by(s) for s, n in counts.items() if len(s) > 1 and n >= min_count}


@is_valid
def by_prefix(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:-1]])


@is_valid
def filters_first(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    common = {s: n for s, n in counts.items() if n >= min_count}
    return defaultdict(float, divided(common, 0, lambda s: common[s[:-1]]))


@is_wrong("other-default")
def default_of_two(counts: dict[Ids, int], min_count: int = 2) -> dict[Ids, float]:
    return by_prefix(counts, min_count)


@is_wrong("by-a-total")
def by_the_total(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: sum(counts.values()))


@is_wrong("by-the-first-id")
def by_the_first_id(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:1]])


@is_wrong("by-the-end")
def by_the_last_id(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts.get(s[-1:], 1))


@is_wrong("by-the-siblings")
def by_the_siblings(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: sum(n for t, n in counts.items() if t[:-1] == s[:-1]))


@is_wrong("wrong-formula")
def smoothed(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:-1]] + 1)


@is_wrong("inverted")
def inverted(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: 1 / p for s, p in by_prefix(counts, min_count).items()}


@is_wrong("keeps-single-ids")
def keeps_length_one(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: n / counts.get(s[:-1], n) for s, n in counts.items() if n >= min_count}


@is_wrong("wrong-lengths")
def pairs_only(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts, min_count).items() if len(s) == 2}


@is_wrong("strictly-above")
def strictly_above(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return by_prefix(counts, min_count + 1)


@is_wrong("no-threshold")
def ignores_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return by_prefix(counts, 1)


@is_wrong("threshold-on-the-prefix")
def min_count_on_the_prefix(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts, 1).items() if counts[s[:-1]] >= min_count}


@for_each("phrase_probabilities", "entries.rounded", digits=(1, 2, 3, 4, 6))
def rounded(counts: dict[Ids, int], min_count: int = 1, *, digits: int) -> dict[Ids, float]:
    return {s: round(p, digits) for s, p in by_prefix(counts, min_count).items()}


@is_wrong("by-a-total")
def by_the_number_of_words(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: sum(n for t, n in counts.items() if len(t) == 1))


@is_wrong("by-a-total")
def by_the_same_length(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: sum(n for t, n in counts.items() if len(t) == len(s)))


@is_wrong("wrong-divisor")
def by_the_number_of_keys(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: len(counts))


@is_wrong("wrong-divisor")
def by_the_length(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, len)


@is_wrong("wrong-divisor")
def by_the_length_of_the_prefix(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: len(s) - 1)


@is_wrong("by-the-end")
def looks_up_the_last_id(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[-1:]])


@is_wrong("by-the-end")
def drops_the_first_id(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[1:]])


@is_wrong("by-the-end")
def drops_the_first_id_if_it_can(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: n / counts[s[1:]] for s, n in counts.items() if s[1:] in counts and n >= min_count}


@is_wrong("wrong-divisor")
def by_itself(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s])


@is_wrong("wrong-formula")
def undivided(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: 1)


@is_wrong("entries.rounded")
def floor_division(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: int(p) for s, p in by_prefix(counts, min_count).items()}


@is_wrong("wrong-formula")
def in_percent(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: 100 * p for s, p in by_prefix(counts, min_count).items()}


@is_wrong("empty-prefix")
def no_test_of_length(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: n / counts[s[:-1]] for s, n in counts.items() if n >= min_count}


@is_wrong("id-as-key")
def index_for_slice(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    table: dict[Any, int] = dict(counts)
    return divided(counts, min_count, lambda s: table[s[-1]])


@is_wrong("keeps-single-ids")
def counts_for_single_ids(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: n / counts.get(s[:-1], 1) for s, n in counts.items() if n >= min_count}


@is_wrong("keeps-single-ids")
def zero_for_single_ids(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: n / counts.get(s[:-1], math.inf) for s, n in counts.items() if n >= min_count}


@is_wrong("keeps-single-ids")
def overwrites_a_copy(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {**counts, **by_prefix(counts, min_count)}


@is_wrong("wrong-lengths")
def three_ids_or_more(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts, min_count).items() if len(s) > 2}


@is_wrong("wrong-threshold")
def min_count_on_the_probability(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if p >= min_count}


@is_wrong("wrong-threshold")
def min_count_on_the_length(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if len(s) >= min_count}


@is_wrong("wrong-threshold")
def at_most_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if counts[s] <= min_count}


@is_wrong("wrong-threshold")
def below_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if counts[s] < min_count}


@is_wrong("wrong-threshold")
def exactly_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if counts[s] == min_count}


@is_wrong("no-threshold")
def zero_for_the_rare(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return dict.fromkeys(by_prefix(counts, 1), 0.0) | by_prefix(counts, min_count)


@is_wrong("wrong-key")
def keyed_by_the_prefix(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s[:-1]: p for s, p in by_prefix(counts, min_count).items()}


@is_wrong("wrong-key")
def keyed_by_the_last_id(counts: dict[Ids, int], min_count: int = 1) -> Any:
    return {s[-1]: p for s, p in by_prefix(counts, min_count).items()}


@is_wrong("entries.first-only")
def first_result(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return dict(islice(by_prefix(counts, min_count).items(), 1))


@is_wrong("entries.first-only")
def first_key(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts, min_count).items() if s == next(iter(counts))}


@is_wrong("entries.last-only")
def last_result(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return dict(list(by_prefix(counts, min_count).items())[-1:])


@is_wrong("entries.stops-early")
def breaks_at_the_unfit(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    fit = by_prefix(counts, min_count)
    return {s: fit[s] for s in takewhile(fit.__contains__, counts)}


@is_wrong("entries.stops-early")
def breaks_at_the_rare(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    reached = set(takewhile(lambda s: counts[s] >= min_count, counts))
    return {s: p for s, p in by_prefix(counts).items() if s in reached}


@is_wrong("entries.not-a-dict")
def values_alone(counts: dict[Ids, int], min_count: int = 1) -> Any:
    return list(by_prefix(counts, min_count).values())


@is_wrong("symptom.empty")
def needs_some_counts(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    longest = max(map(len, counts))
    return {s: p for s, p in by_prefix(counts, min_count).items() if len(s) <= longest}


@is_wrong("wrong-threshold", "truthiness")
def zero_keeps_nothing(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return by_prefix(counts, min_count) if min_count else {}


@is_wrong("wrong-threshold", "not-passed-on")
def min_count_for_pairs_only(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: p for s, p in by_prefix(counts).items() if len(s) > 2 or counts[s] >= min_count}


@is_wrong("wrong-divisor")
def removes_the_last_id_by_value(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[: s.index(s[-1], 1)]])


@is_wrong("wrong-divisor", "off-by-one")
def drops_two_ids(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s[:-2]])


@is_wrong("wrong-divisor", "wrong-variable")
def by_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: min_count)


@is_wrong("wrong-divisor")
def by_the_sum_of_both(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return divided(counts, min_count, lambda s: counts[s] + counts[s[:-1]])


@is_wrong("wrong-formula", "needless-call")
def logarithms(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return {s: math.log(p) for s, p in by_prefix(counts, min_count).items()}


@is_wrong("other-default", "hard-coded")
def fixed_min_count(counts: dict[Ids, int], min_count: int = 1) -> dict[Ids, float]:
    return by_prefix(counts, 2)
