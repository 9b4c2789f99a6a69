"""Differences between arms, paired by seed."""

import math
from typing import NamedTuple

import pandas as pd
from scipy import stats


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

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return ""
        return f"{self.mean:+.1f}" + ("" if math.isnan(self.low) else f" [{self.low:+.1f}, {self.high:+.1f}]")


def paired(arm: pd.Series, baseline: pd.Series) -> Difference:
    """Student's interval for scores that are indexed by seed. A seed that either lacks is left out."""
    gaps = (arm - baseline).dropna()
    half = stats.t.ppf(0.975, len(gaps) - 1) * gaps.sem() if len(gaps) > 1 else math.nan
    return Difference(gaps.mean(), gaps.mean() - half, gaps.mean() + half)


def readings(arm: pd.Series, baseline: pd.Series, rival: pd.Series) -> tuple[float, float]:
    """Two readings of "share of the benefit": the ratio of scores, and the share of the rival's gain.

    The second is NaN unless the rival clearly gains, since a share of noise means nothing.
    """
    shared = pd.DataFrame({"arm": arm, "baseline": baseline, "rival": rival}).dropna()
    own, gain = paired(shared.arm, shared.baseline), paired(shared.rival, shared.baseline)
    share = own.mean / gain.mean if gain.verdict == "better" else math.nan
    return shared.arm.mean() / shared.rival.mean(), share
