"""Assignment 06b: `paired_interval`."""

import math
from collections.abc import Iterable
from functools import partial
from statistics import fmean, stdev
from typing import Any

import numpy as np

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.variants import Step, variants

is_wrong, is_valid = partial(wrong, "paired_interval"), valid("paired_interval")
Scores = dict[int, float]


def gaps(arm: Scores, baseline: Scores) -> list[float]:
    return [arm[seed] - baseline[seed] for seed in arm if seed in baseline]


def around(values: list[float], t: float, spread: Any = stdev, power: float = 0.5) -> tuple[float, float]:
    if len(values) < 2:
        raise ValueError("too few seeds")
    reach = t * spread(values) / len(values) ** power
    return fmean(values) - reach, fmean(values) + reach


@is_valid
def by_statistics(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t)


@is_valid
def by_numpy(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, lambda values: np.std(values, ddof=1))


@is_wrong("differences", "swapped")
def turned(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(baseline, arm), t)


@is_wrong("population")
def population(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, np.std)


@is_wrong("root-n")
def no_root_n(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, power=0)


@is_wrong("root-n")
def over_n(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, power=1)


@is_wrong("variance")
def variance(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, lambda values: stdev(values) ** 2)


@is_wrong("fixed-t", "hard-coded")
def fixed_t(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), 1.96)


@is_wrong("unpaired")
def unpaired(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, lambda _: math.hypot(stdev(arm.values()), stdev(baseline.values())))


@is_wrong("by-position")
def by_position(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around([a - b for a, b in zip(arm.values(), baseline.values(), strict=False)], t)


@is_wrong("every-seed", "symptom.key")
def every_seed(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around([arm[seed] - baseline[seed] for seed in arm], t)


@is_wrong("ends")
def mean_and_reach(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    low, high = by_statistics(arm, baseline, t)
    return (low + high) / 2, (high - low) / 2


@is_wrong("no-error")
def no_error(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return by_statistics(arm, baseline, t) if len(gaps(arm, baseline)) > 1 else (math.nan, math.nan)


@is_wrong("every-seed", "symptom.key")
def every_seed_of_the_baseline(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around([arm[seed] - baseline[seed] for seed in baseline], t)


@is_wrong("every-seed", "symptom.key")
def seeds_of_either(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around([arm[seed] - baseline[seed] for seed in arm | baseline], t)


@is_wrong("no-error", "symptom.zero-division")
def divides_by_zero(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    values = gaps(arm, baseline)
    mean = sum(values) / len(values)
    margin = t * math.sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values))
    return mean - margin, mean + margin


@is_wrong("no-error", "symptom.zero-division")
def tests_the_lengths(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    if min(len(arm), len(baseline)) < 2:
        raise ValueError("too few seeds")
    return divides_by_zero(arm, baseline, t)


@is_wrong("no-error", "symptom.zero-division")
def mean_before_the_test(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return (by_statistics if gaps(arm, baseline) else divides_by_zero)(arm, baseline, t)


def template(
    arm: Scores,
    baseline: Scores,
    t: float,
    *,
    differences: Step = gaps,
    least: int = 2,
    too_few: Step | None = None,
    mean: Step = lambda values, arm, baseline: fmean(values),
    deviation: Step = lambda values, arm, baseline: stdev(values),
    size: Step = lambda values, arm, baseline: len(values),
    margin: Step = lambda t, s, n: t * s / n**0.5,
    ends: Step = lambda m, margin: (m - margin, m + margin),
) -> Any:
    values = differences(arm, baseline)
    if len(values) < least:
        if too_few:
            return too_few(values)
        raise ValueError("too few seeds")
    m, s, n = (step(values, arm, baseline) for step in (mean, deviation, size))
    return ends(m, margin(t, s, n))


def shared(scores: Scores, other: Scores) -> list[float]:
    return [score for seed, score in scores.items() if seed in other]


def subtract(first: Iterable[float], second: Iterable[float]) -> list[float]:
    return [a - b for a, b in zip(first, second, strict=False)]


def by_key(scores: Scores) -> list[float]:
    return [scores[seed] for seed in sorted(scores)]


def deviations(values: list[float]) -> float:
    return sum(abs(value - fmean(values)) for value in values)


def squares(values: list[float]) -> float:
    return (len(values) - 1) * stdev(values) ** 2


variant = variants("paired_interval", template)
variant("absolute", "differences", differences=lambda a, b: [abs(gap) for gap in gaps(a, b)])
variant("no_baseline", "differences", differences=shared)
variant("sums", "differences", differences=lambda a, b: [a[seed] + b[seed] for seed in a if seed in b])
variant("distinct_differences", "drops-seeds", differences=lambda a, b: list(set(gaps(a, b))))
variant("no_zero_differences", "drops-seeds", differences=lambda a, b: [gap for gap in gaps(a, b) if gap])
variant("no_zero_scores", "drops-seeds", differences=lambda a, b: [a[s] - b[s] for s in a if b.get(s)])
variant("no_seed_0", "drops-seeds", differences=lambda a, b: [a[s] - b[s] for s in a if s and s in b])
variant("by_rank", "by-position", differences=lambda a, b: subtract(sorted(a.values()), sorted(b.values())))
variant("by_sorted_seeds", "by-position", differences=lambda a, b: subtract(by_key(a), by_key(b)))
variant("shared_by_position", "by-position", differences=lambda a, b: subtract(shared(a, b), shared(b, a)))
variant("missing_is_0", "every-seed", differences=lambda a, b: [a[s] - b.get(s, 0) for s in a])
variant("either_is_0", "every-seed", differences=lambda a, b: [a.get(s, 0) - b.get(s, 0) for s in a | b])
variant("n_of_arm", "every-seed", size=lambda values, a, b: len(a))
variant("n_of_baseline", "every-seed", size=lambda values, a, b: len(b))
variant("n_of_the_shorter", "every-seed", size=lambda values, a, b: min(len(a), len(b)))
variant("means_of_all", "every-seed", mean=lambda values, a, b: fmean(a.values()) - fmean(b.values()))
variant("total", "centre", mean=lambda values, a, b: sum(values))
variant("median_difference", "centre", mean=lambda values, a, b: float(np.median(values)))
variant("around_0", "centre", mean=lambda values, a, b: 0.0)
variant("around_the_score", "centre", mean=lambda values, a, b: fmean(shared(a, b)))
variant("absolute_mean", "centre", mean=lambda values, a, b: abs(fmean(values)))
variant("spread_of_arm", "unpaired", deviation=lambda values, a, b: stdev(shared(a, b)))
variant("spread_of_all_scores", "unpaired", deviation=lambda values, a, b: stdev(a.values()))
variant("two_spreads", "unpaired", deviation=lambda _, a, b: stdev(shared(a, b)) - stdev(shared(b, a)))
variant("both", "unpaired", deviation=lambda _, a, b: math.hypot(stdev(shared(a, b)), stdev(shared(b, a))))
variant("sum_of_squares", "root-n", deviation=lambda values, a, b: squares(values) ** 0.5)
variant("root_before_division", "deviation", deviation=lambda v, a, b: squares(v) ** 0.5 / (len(v) - 1))
variant("uncentred", "deviation", deviation=lambda v, a, b: math.hypot(*v) / (len(v) - 1) ** 0.5)
variant("two_roots", "deviation", deviation=lambda values, a, b: stdev(values) ** 0.5)
variant("population_variance", "variance", TWO_MISTAKES, deviation=lambda values, a, b: np.var(values))
variant("root_of_n_minus_1", "root-n", margin=lambda t, s, n: t * s / (n - 1) ** 0.5)
variant("times_root_n", "root-n", margin=lambda t, s, n: t * s * n**0.5)
variant("over_n_squared", "root-n", margin=lambda t, s, n: t * s / n**2)
variant("over_half_n", "root-n", margin=lambda t, s, n: t * s / (n / 2))
variant("no_t", "fixed-t", margin=lambda t, s, n: s / n**0.5)
variant("default_for_t_0", "fixed-t", margin=lambda t, s, n: (t or 1.96) * s / n**0.5)
variant("half_margin", "margin", margin=lambda t, s, n: t * s / n**0.5 / 2)
variant("no_s", "margin", margin=lambda t, s, n: t / n**0.5)
variant("high_first", "ends", ends=lambda m, margin: (m + margin, m - margin))
variant("with_the_mean", "ends", ends=lambda m, margin: (m, m - margin, m + margin))
variant("only_the_margin", "ends", ends=lambda m, margin: margin)
variant("refuses_two", "refuses-two", least=3)
variant("one_seed_is_a_point", "no-error", too_few=lambda values: (sum(values), sum(values)))
variant("zeros_for_too_few", "no-error", too_few=lambda values: (0.0, 0.0))
variant("none_for_too_few", "no-error", too_few=lambda values: None)
variant("mean_over_n_minus_1", "centre", "off-by-one", mean=lambda v, a, b: sum(v) / (len(v) - 1))
variant("no_squares", "deviation", deviation=lambda values, a, b: 0.0)
variant("absolute_deviations", "deviation", deviation=lambda v, a, b: (deviations(v) / (len(v) - 1)) ** 0.5)
variant("mean_deviation", "deviation", deviation=lambda values, a, b: deviations(values) / len(values))
variant("t_under_the_root", "margin", margin=lambda t, s, n: (t / n) ** 0.5 * s)
variant("over_t", "margin", margin=lambda t, s, n: s / t / n**0.5)
variant("whole_margin_twice", "margin", margin=lambda t, s, n: 2 * t * s / n**0.5)
variant("only_t", "margin", margin=lambda t, s, n: t)
variant("population_without_root_n", "root-n", deviation=lambda v, a, b: np.std(v), size=lambda *_: 1)
variant("population_over_n", "root-n", deviation=lambda v, a, b: np.std(v), margin=lambda t, s, n: t * s / n)
variant("rounded", "result.rounded", ends=lambda m, margin: (round(m - margin, 1), round(m + margin, 1)))


@is_wrong("by-position", "symptom.key")
def seeds_from_0(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around([arm[seed] - baseline[seed] for seed in range(len(arm))], t)


@is_wrong("every-seed")
def refuses_other_seeds(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline) if arm.keys() == baseline.keys() else [], t)


@is_wrong("every-seed", "wrong-variable")
def n_of_arm_throughout(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    values, n = gaps(arm, baseline), len(arm)
    if n < 2:
        raise ValueError("too few seeds")
    mean = sum(values) / n
    margin = t * math.sqrt(sum((value - mean) ** 2 for value in values) / (n - 1) / n)
    return mean - margin, mean + margin


@is_wrong("margin", "precedence")
def brackets_around_m_and_t(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    values = gaps(arm, baseline)
    error = stdev(values) / len(values) ** 0.5
    return (fmean(values) - t) * error, (fmean(values) + t) * error
