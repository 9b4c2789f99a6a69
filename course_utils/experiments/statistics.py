"""Differences between arms, paired by seed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from course_utils.experiments.metrics import resampled_scores

DRAWS = 200


class Difference(NamedTuple):
    """A mean and its 95% interval, which is NaN with fewer than two seeds."""

    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        if math.isnan(self.low):
            return "too few seeds"
        return "better" if self.low > 0 else "worse" if self.high < 0 else "can't be told from 0"

    def widened(self, margin: float) -> "Difference":
        """With another 95% margin, from luck that is independent of its own."""
        half = math.hypot(self.high - self.mean, margin)
        return Difference(self.mean, self.mean - half, self.mean + half)

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return ""
        return f"{self.mean:+.1f}" + ("" if math.isnan(self.low) else f" [{self.low:+.1f}, {self.high:+.1f}]")


def paired(arm: pd.Series, baseline: pd.Series) -> Difference:
    """Student's interval for scores that are indexed by seed. A seed that either lacks is left out."""
    gaps = (arm - baseline).dropna()
    half = stats.t.ppf(0.975, len(gaps) - 1) * gaps.sem() if len(gaps) > 1 else math.nan
    return Difference(gaps.mean(), gaps.mean() - half, gaps.mean() + half)


def examples_margin(
    metric: str, truth: Sequence[str], arm: Sequence[Sequence[str]], baseline: Sequence[Sequence[str]]
) -> float:
    """The 95% margin that the choice of test examples gives a difference, by the bootstrap.

    `arm` and `baseline` hold each seed's guesses. All are scored on the same draws.
    """
    draws = np.random.default_rng(0).integers(len(truth), size=(DRAWS, len(truth)))
    own, other = (
        np.mean([resampled_scores(metric, truth, guesses, draws) for guesses in runs], axis=0)
        for runs in (arm, baseline)
    )
    return float(1.96 * np.std(own - other))


def readings(arm: pd.Series, baseline: pd.Series, rival: pd.Series) -> tuple[float, float]:
    """Two readings of "share of the benefit": the ratio of scores, and the share of the rival's gain.

    The second is NaN unless the rival clearly gains, since a share of noise means nothing.
    """
    shared = pd.DataFrame({"arm": arm, "baseline": baseline, "rival": rival}).dropna()
    own, gain = paired(shared.arm, shared.baseline), paired(shared.rival, shared.baseline)
    share = own.mean / gain.mean if gain.verdict == "better" else math.nan
    return shared.arm.mean() / shared.rival.mean(), share
