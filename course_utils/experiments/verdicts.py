"""The paper's tasks at its own scale. A method is judged only where the baseline is sound."""

import math
from pathlib import Path

import pandas as pd

from course_utils.experiments.plan import PRESETS, SEEDS
from course_utils.experiments.statistics import Difference, examples_margin, paired
from course_utils.experiments.store import ADAPTATIONS, KEYS, settings_of
from course_utils.experiments.tables import (
    BASELINE,
    MissingPredictions,
    Results,
    predictions,
    quoted_table,
    studies,
    true_labels,
)

# The row of quoted.csv, and the least that matches its RoBERTa score: within two of its standard deviations.
QUOTED = {"chemprot": ("ChemProt", 79.9), "scierc": ("SciERC", 74.3)}
AT_SCALE = {
    (arm.task, arm.model, arm.settings): preset
    for preset in ("base", "full", "paper")
    for arm in PRESETS[preset]
    if arm.task in QUOTED
}


def published(task: str) -> tuple[float, float]:
    """The published baseline, and the least that matches it."""
    name, least = QUOTED[task]
    return float(quoted_table().RoBERTa[name]), least


def preset_of(run: pd.Series) -> str | None:
    """None unless the run is at the paper's scale, and on a task whose published score it can match."""
    return AT_SCALE.get((run.task, run.model, settings_of(run)))


def at_scale(runs: pd.DataFrame) -> pd.Series:
    return pd.Series([bool(preset_of(run)) for _, run in runs.iterrows()], runs.index, bool)


def full_difference(rows: pd.DataFrame, method: str, yours: str | Path | None = None) -> Difference:
    """Within one study, from the baseline. Its interval covers the test examples as well as the seeds."""
    runs = {(run.method, run.seed): run for _, run in rows.iterrows()}
    scores = rows.pivot(index="seed", columns="method", values="score")[[method, BASELINE]].dropna()
    arm, baseline = ([predictions(runs[name, seed], yours) for seed in scores.index] for name in scores)
    first = rows.iloc[0]
    truth = true_labels(first.task)[: settings_of(first).test_size or None]
    margin = examples_margin(first.metric, truth, arm, baseline)
    return paired(scores[method], scores[BASELINE]).widened(margin)


def verdict_table(results: Results, yours: str | Path | None = None) -> pd.DataFrame:
    """A row an arm. `yours` is the folder that `load_results` was given."""
    added = results.adaptations.set_index(["source", *KEYS[ADAPTATIONS]]).get("tokens_added", pd.Series())
    table = {}
    for _, rows, scores in studies(results.runs[at_scale(results.runs)]):
        first = rows.iloc[0]
        matches, standing = _standing(first.task, scores.get(BASELINE, pd.Series(dtype=float)).dropna())
        for method in scores:
            if method == BASELINE:
                difference, verdict = "", standing
            elif matches:
                difference, verdict = _judged(rows, scores, method, yours)
            else:
                difference, verdict = "", "inconclusive: no matched baseline"
            tokens = added.get((first.source, first.task, first.model, method), math.nan)
            table[f"{first.task}, {first.source}, {preset_of(first)}", method] = {
                "seeds": scores[method].count(),
                "tokens added": "" if math.isnan(tokens) else f"{tokens:,.0f}",
                "score": f"{scores[method].mean():.1f}",
                "difference": difference,
                "verdict": verdict,
            }
    return pd.DataFrame.from_dict(table, orient="index")


def _standing(task: str, baseline: pd.Series) -> tuple[bool, str]:
    score, least = published(task)
    if len(baseline) < len(SEEDS):
        return False, "too few seeds"
    if baseline.mean() < least:
        return False, f"too weak: under {least}"
    return True, f"matches the published {score}"


def _judged(
    rows: pd.DataFrame, scores: pd.DataFrame, method: str, yours: str | Path | None
) -> tuple[str, str]:
    if len(scores[[method, BASELINE]].dropna()) < len(SEEDS):
        return "", "too few seeds"
    try:
        difference = full_difference(rows, method, yours)
    except MissingPredictions:
        difference = paired(scores[method], scores[BASELINE])
        return str(difference), f"{difference.verdict}, over seeds alone"
    return str(difference), difference.verdict
