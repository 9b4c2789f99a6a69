"""Assignment 06: `relevance` and `select_tokens`."""

import heapq
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.answers import valid, wrong

Ids = tuple[int, ...]
Scores = dict[Ids, float]


def scored(p_domain: Scores, p_base: Scores, formula: Callable[[float, float], float]) -> Scores:
    return {s: formula(p_domain[s], p_base[s]) for s in p_domain.keys() & p_base.keys()}


def ranked(scores: Scores, n: int, key: Callable[[Ids], Any]) -> list[Ids]:
    return sorted((s for s in scores if scores[s] > 0), key=key)[:n]


@valid("relevance")
def by_a_difference(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * (math.log(d) - math.log(b)))


@valid("relevance")
def in_numpy(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * np.log(np.float32(d / b)))


@wrong("relevance")
def swapped(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: b * math.log(b / d))


@wrong("relevance")
def upside_down(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(b / d))


@wrong("relevance")
def no_factor(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: math.log(d / b))


@wrong("relevance")
def base_two(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log2(d / b))


@wrong("relevance")
def absolute(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: abs(d * math.log(d / b)))


@wrong("relevance")
def clamped(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: max(0.0, d * math.log(d / b)))


@wrong("relevance")
def epsilon(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: d * math.log(d / (b + 1e-12)))


@wrong("relevance")
def rounded_scores(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(p_domain, p_base, lambda d, b: round(d * math.log(d / b), 6))


@wrong("relevance")
def binary_divergence(p_domain: Scores, p_base: Scores) -> Scores:
    return scored(
        p_domain,
        p_base,
        lambda d, b: d * math.log(d / b) + ((1 - d) * math.log((1 - d) / (1 - b)) if max(d, b) < 1 else 0),
    )


@wrong("relevance")
def drops_negative_scores(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: r for s, r in by_a_difference(p_domain, p_base).items() if r >= 0}


@wrong("relevance")
def drops_zero_scores(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: r for s, r in by_a_difference(p_domain, p_base).items() if r}


@wrong("relevance")
def smooths_unseen(p_domain: Scores, p_base: Scores) -> Scores:
    return by_a_difference(p_domain, dict.fromkeys(p_domain, 1e-9) | p_base)


@wrong("relevance")
def zero_for_base_only(p_domain: Scores, p_base: Scores) -> Scores:
    return dict.fromkeys(p_base, 0.0) | by_a_difference(p_domain, p_base)


@wrong("relevance")
def fails_on_unseen(p_domain: Scores, p_base: Scores) -> Scores:
    return {s: p * math.log(p / p_base[s]) for s, p in p_domain.items()}


@valid("select_tokens")
def by_a_heap(scores: Scores, n: int) -> list[Ids]:
    return [s for _, s in heapq.nsmallest(n, [(-r, s) for s, r in scores.items() if r > 0])]


@valid("select_tokens")
def by_two_stable_sorts(scores: Scores, n: int) -> list[Ids]:
    return [s for s in sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:n] if scores[s] > 0]


@wrong("select_tokens")
def lowest_first(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (scores[s], s))


@wrong("select_tokens")
def ties_by_insertion(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: -scores[s])


@wrong("select_tokens")
def ties_to_the_shorter(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], len(s), s))


@wrong("select_tokens")
def ties_as_text(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], str(s)))


@wrong("select_tokens")
def ties_by_the_first_id(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], s[0]))


@wrong("select_tokens")
def ranks_rounded_scores(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-round(scores[s], 9), s))


@wrong("select_tokens")
def ties_to_the_larger(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, len(scores), lambda s: (scores[s], s))[::-1][:n]


@wrong("select_tokens")
def keeps_all_scores(scores: Scores, n: int) -> list[Ids]:
    return sorted(scores, key=lambda s: (-scores[s], s))[:n]


@wrong("select_tokens")
def keeps_zero(scores: Scores, n: int) -> list[Ids]:
    return [s for s in keeps_all_scores(scores, n) if scores[s] >= 0]


@wrong("select_tokens")
def drops_tiny_scores(scores: Scores, n: int) -> list[Ids]:
    return [s for s in keeps_all_scores(scores, n) if scores[s] > 1e-12]


@wrong("select_tokens")
def by_magnitude(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap({s: abs(r) for s, r in scores.items()}, n)


@wrong("select_tokens")
def ignores_n(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, len(scores))


@wrong("select_tokens")
def all_for_zero(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, n or len(scores))


@wrong("select_tokens")
def right_set_in_id_order(scores: Scores, n: int) -> list[Ids]:
    return sorted(by_a_heap(scores, n))
