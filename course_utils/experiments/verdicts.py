"""Conclusions at the paper's scale. A method is judged only if our baseline matches the published one."""

import math

import pandas as pd

from course_utils.experiments.comparison import Comparison
from course_utils.experiments.plan import PRESETS
from course_utils.experiments.store import CONDITION_COLUMNS, settings_of
from course_utils.experiments.tables import BASELINE, Results, group_into_studies, quoted_table

MIN_SEEDS = 3
# Each task has its name in quoted.csv, and a least score, within two standard deviations of the quoted one.
BASELINE_TARGETS = {"chemprot": ("ChemProt", 79.9), "scierc": ("SciERC", 74.3)}
PAPER_SCALE_PRESETS = {
    (condition.task, condition.model, condition.settings): preset
    for preset in ("base", "full", "paper")
    for condition in PRESETS[preset]
    if condition.task in BASELINE_TARGETS
}


def _paper_scale_preset(run: pd.Series) -> str | None:
    return PAPER_SCALE_PRESETS.get((run.task, run.model, settings_of(run)))


def is_at_paper_scale(runs: pd.DataFrame) -> pd.Series:
    """Tell for each run whether its task, model and settings let it be compared with a published score."""
    return pd.Series([bool(_paper_scale_preset(run)) for _, run in runs.iterrows()], runs.index, bool)


def verdict_table(results: Results) -> pd.DataFrame:
    """Return a row for each condition at the paper's scale, with its score and the conclusion."""
    added = results.adaptations.set_index(["source", *CONDITION_COLUMNS]).get("tokens_added", pd.Series())
    cells = {}
    for _, study, methods in group_into_studies(results.runs[is_at_paper_scale(results.runs)]):
        first = study.iloc[0]
        baseline = study.score[study.method == BASELINE]
        baseline_matches, baseline_verdict = _check_baseline(first.task, baseline)
        for method in methods:
            if method == BASELINE:
                difference, verdict = "", baseline_verdict
            elif baseline_matches:
                difference, verdict = _describe_difference(Comparison(study, method, BASELINE))
            else:
                difference, verdict = "", "inconclusive: no sound baseline"
            scores = study.score[study.method == method]
            tokens = added.get((first.source, first.task, first.model, method), math.nan)
            cells[f"{first.task}, {first.source}, {_paper_scale_preset(first)}", method] = {
                "seeds": scores.count(),
                "tokens added": "" if math.isnan(tokens) else f"{tokens:,.0f}",
                "score": f"{scores.mean():.1f}",
                "difference": difference,
                "verdict": verdict,
            }
    return pd.DataFrame.from_dict(cells, orient="index")


def _check_baseline(task: str, scores: pd.Series) -> tuple[bool, str]:
    """Tell whether the unadapted model matches the published score, which the table calls being "sound"."""
    name, least = BASELINE_TARGETS[task]
    if len(scores) < MIN_SEEDS:
        return False, "too few seeds"
    if (shortfall := round(least - scores.mean(), 6)) > 0:
        return False, f"too weak: {shortfall:.2g} under {least}"
    return True, f"sound: reaches {least} (published {float(quoted_table().RoBERTa[name])})"


def _describe_difference(comparison: Comparison) -> tuple[str, str]:
    """Return the table's cells for the difference and the verdict."""
    if len(comparison.scores) < MIN_SEEDS:
        return "", "too few shared seeds"
    difference, caveats = comparison.difference(examples=True)
    return str(difference), ", ".join([difference.verdict, *caveats])
