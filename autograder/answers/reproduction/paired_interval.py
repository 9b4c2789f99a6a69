"""Assignment 06b: `paired_interval`."""

import math
from functools import partial
from statistics import fmean, stdev
from typing import Any

import numpy as np

from autograder.answers import valid, wrong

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


@is_wrong("turned", "swapped")
def turned(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(baseline, arm), t)


@is_wrong("population")
def population(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, np.std)


@is_wrong("no-root-n")
def no_root_n(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return around(gaps(arm, baseline), t, power=0)


@is_wrong("over-n")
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


@is_wrong("mean-and-reach")
def mean_and_reach(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    low, high = by_statistics(arm, baseline, t)
    return (low + high) / 2, (high - low) / 2


@is_wrong("no-error")
def no_error(arm: Scores, baseline: Scores, t: float) -> tuple[float, float]:
    return by_statistics(arm, baseline, t) if len(gaps(arm, baseline)) > 1 else (math.nan, math.nan)
