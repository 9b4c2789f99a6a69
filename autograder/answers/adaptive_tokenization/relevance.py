"""Assignment 06: `relevance`."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, takewhile
from typing import Any

import numpy as np

from autograder.answers import valid, wrong
from autograder.answers.adaptive_tokenization import Ids, for_each

Scores = dict[Ids, float]

is_wrong, is_valid = partial(wrong, "relevance"), valid("relevance")


def scored(p_domain: Scores, p_base: Scores, formula: Callable[[float, float], float]) -> Scores:
    return {s: formula(p_domain[s], p_base[s]) for s in p_domain.keys() & p_base.keys()}


@is_valid
def by_a_difference(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * (math.log(d) - math.log(b)))


@is_valid
def in_numpy(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * np.log(np.float32(d / b)))


def over(keys: Iterable[Ids], p_domain: Scores, p_base: Scores) -> Scores:
    return {s: p_domain[s] * math.log(p_domain[s] / p_base[s]) for s in keys}


@is_wrong("swapped")
def swapped(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: b * math.log(b / d))


@is_wrong("sign")
def upside_down(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(b / d))


@is_wrong("no-factor")
def no_factor(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: math.log(d / b))


@is_wrong("base")
def base_two(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log2(d / b))


@is_wrong("changes-negative")
def absolute(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: abs(d * math.log(d / b)))


@is_wrong("changes-negative")
def clamped(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: max(0.0, d * math.log(d / b)))


@is_wrong("wrong-formula")
def binary_divergence(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(
        p_domain,
        p_base,
        lambda d, b: d * math.log(d / b) + ((1 - d) * math.log((1 - d) / (1 - b)) if max(d, b) < 1 else 0),
    )


@is_wrong("drops-scores")
def drops_negative_scores(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: r for s, r in by_a_difference(p_domain, p_base).items() if r >= 0}


@is_wrong("drops-scores")
def drops_zero_scores(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: r for s, r in by_a_difference(p_domain, p_base).items() if r}


@is_wrong("keeps-unshared")
def zero_for_base_only(p_domain: Scores, p_base: Scores) -> Scores:
    return dict.fromkeys(p_base, 0.0) | by_a_difference(p_domain, p_base)


@is_wrong("fails-on-unshared")
def fails_on_unseen(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: p * math.log(p / p_base[s]) for s, p in p_domain.items()}


@is_wrong("base")
def base_ten(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log10(d / b))


@is_wrong("wrong-factor")
def times_the_base(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: b * math.log(d / b))


@is_wrong("wrong-factor")
def times_the_difference(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: (d - b) * math.log(d / b))


@is_wrong("wrong-factor")
def plus_the_factor(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d + math.log(d / b))


@is_wrong("no-log")
def without_the_log(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * d / b)


@is_wrong("no-log")
def ratio_alone(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d / b)


@is_wrong("wrong-log")
def closes_the_log_early(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d) / b)


@is_wrong("quotient-of-logs")
def divides_the_logs(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d) / math.log(b))


@is_wrong("wrong-factor")
def no_brackets(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d) - math.log(b))


@is_wrong("wrong-factor")
def all_in_the_log(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: math.log(d * d / b))


@is_wrong("wrong-log")
def log_of_the_product(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d * b))


@for_each("relevance", "epsilon", epsilon=(1e-12, 1e-10, 1e-9, 1e-8, 1e-6))
def epsilon_below(p_domain: Scores, p_base: Scores, *, epsilon: float) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d / (b + epsilon)))


@for_each("relevance", "epsilon", epsilon=(1e-12, 1e-10, 1e-9, 1e-8))
def epsilon_on_both(p_domain: Scores, p_base: Scores, *, epsilon: float) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log((d + epsilon) / (b + epsilon)))


@for_each("relevance", "epsilon", epsilon=(1e-12, 1e-10, 1e-9))
def floor_below(p_domain: Scores, p_base: Scores, *, epsilon: float) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d / max(b, epsilon)))


@for_each("relevance", "entries.rounded", digits=(2, 3, 4, 6))
def rounded_scores(p_domain: Scores, p_base: Scores, *, digits: int) -> Scores:
    return scored(p_domain, p_base, lambda d, b: round(d * math.log(d / b), digits))


@for_each("relevance", "keeps-unshared", default=(1e-9, 1))
def smooths_unseen(p_domain: Scores, p_base: Scores, *, default: float) -> Scores:
    return by_a_difference(p_domain, dict.fromkeys(p_domain, default) | p_base)


@is_wrong("keeps-unshared")
def zero_for_domain_only(p_domain: Scores, p_base: Scores) -> Scores:
    return dict.fromkeys(p_domain, 0.0) | by_a_difference(p_domain, p_base)


@is_wrong("keeps-unshared")
def zero_for_all_unshared(p_domain: Scores, p_base: Scores) -> Scores:
    return dict.fromkeys(p_domain | p_base, 0.0) | by_a_difference(p_domain, p_base)


@is_wrong("keeps-unshared")
def overwrites_a_copy(p_domain: Scores, p_base: Scores) -> Scores:
    return p_domain | by_a_difference(p_domain, p_base)


@is_wrong("drops-scores")
def positive_scores_only(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: r for s, r in by_a_difference(p_domain, p_base).items() if r > 0}


@is_wrong("fails-on-unshared")
def over_the_base(p_domain: Scores, p_base: Scores) -> Scores:
    return over(p_base, p_domain, p_base)


@is_wrong("fails-on-unshared")
def and_for_intersection(p_domain: Scores, p_base: Scores) -> Scores:
    return over(p_domain.keys() and p_base.keys(), p_domain, p_base)


@is_wrong("fails-on-unshared", "and-or")
def over_the_union(p_domain: Scores, p_base: Scores) -> Scores:
    return over(p_domain.keys() | p_base.keys(), p_domain, p_base)


@is_wrong("by-position")
def zipped(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: d * math.log(d / b) for (s, d), b in zip(p_domain.items(), p_base.values(), strict=False)}


@is_wrong("by-position")
def zipped_where_equal(p_domain: Scores, p_base: Scores) -> Scores:
    return over((s for s, t in zip(p_domain, p_base, strict=False) if s == t), p_domain, p_base)


@is_wrong("entries.first-only")
def first_shared(p_domain: Scores, p_base: Scores) -> Scores:
    return over([s for s in p_domain if s in p_base][:1], p_domain, p_base)


@is_wrong("entries.first-only")
def first_key(p_domain: Scores, p_base: Scores) -> Scores:
    return by_a_difference(dict(islice(p_domain.items(), 1)), p_base)


@is_wrong("entries.last-only")
def last_shared(p_domain: Scores, p_base: Scores) -> Scores:
    return over([s for s in p_domain if s in p_base][-1:], p_domain, p_base)


@is_wrong("entries.stops-early")
def breaks_at_the_unshared(p_domain: Scores, p_base: Scores) -> Scores:
    return over(takewhile(p_base.__contains__, p_domain), p_domain, p_base)


@is_wrong("entries.not-a-dict")
def summed(p_domain: Scores, p_base: Scores) -> Any:
    return sum(by_a_difference(p_domain, p_base).values())


@is_wrong("entries.not-a-dict")
def values_alone(p_domain: Scores, p_base: Scores) -> Any:
    return [d * math.log(d / p_base[s]) for s, d in p_domain.items() if s in p_base]


@is_wrong("whole-dict")
def divides_the_dicts(p_domain: Scores, p_base: Scores) -> Any:
    domain: Any = p_domain
    return domain * math.log(domain / p_base)


@is_wrong("swapped")
def smaller_dict_first(p_domain: Scores, p_base: Scores) -> Scores:
    return swapped(p_domain, p_base) if len(p_base) < len(p_domain) else by_a_difference(p_domain, p_base)


@is_wrong("changes-argument")
def deletes_negative_sequences(p_domain: Scores, p_base: Scores) -> Scores:
    scores = by_a_difference(p_domain, p_base)
    for s in [s for s in scores if scores[s] < 0]:
        del p_domain[s]
    return scores


@is_wrong("wrong-log", "wrong-operator")
def difference_for_quotient(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d - b))


@is_wrong("no-log")
def difference_alone(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d - b)


@is_wrong("wrong-formula", "wrong-operator")
def divides_by_the_log(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d / math.log(d / b))


@is_wrong("wrong-log")
def log_of_the_base_alone(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: -d * math.log(b))


@is_wrong("no-log", "wrong-function")
def exp_for_log(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.exp(d / b))


@is_wrong("wrong-log")
def one_log_of_two(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * (math.log(d) - b))
