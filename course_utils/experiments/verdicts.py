"""The paper's tasks at its own scale. A method is judged only where the baseline is sound."""

import math

import pandas as pd

from course_utils.errors import CourseError
from course_utils.experiments import OURS
from course_utils.experiments.metrics import score
from course_utils.experiments.plan import PRESETS, SEEDS
from course_utils.experiments.statistics import examples_margin, paired
from course_utils.experiments.store import ADAPTATIONS, KEYS, settings_of
from course_utils.experiments.tables import (
    BASELINE,
    Results,
    predictions,
    predictions_file,
    quoted_table,
    studies,
    true_labels,
)

# The row of quoted.csv, and the least that matches its RoBERTa score: within two of its standard deviations.
QUOTED = {"chemprot": ("ChemProt", 79.9), "scierc": ("SciERC", 74.3)}
MARGINS, MARGIN_KEY = OURS / "margins.csv", ["task", "preset", "method", "seeds"]
ROUNDING = 0.051  # A spreadsheet may have saved a score with one decimal.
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


def _guesses(run: pd.Series, truth: list[str]) -> list[str]:
    guesses = predictions(run)
    if len(guesses) == len(truth):
        found = score(run.metric, [[label] for label in truth], [[label] for label in guesses])
        if abs(found - run.score) <= ROUNDING:
            return guesses
    raise CourseError(
        f"{predictions_file(run)} does not give its row's score of {run.score:g}: it should have "
        f"{len(truth):,} lines, in UTF-8, from that same run. Restore it, or move it away."
    )


def measured_margin(rows: pd.DataFrame, method: str) -> float:
    """What the test examples add to a difference from the baseline, within one study. It reads the task."""
    runs = {(run.method, run.seed): run for _, run in rows.iterrows()}
    scores, first = _shared(rows, method), rows.iloc[0]
    truth = true_labels(first.task)[: settings_of(first).test_size or None]
    arm, baseline = ([_guesses(runs[name, seed], truth) for seed in scores.index] for name in scores)
    return examples_margin(first.metric, truth, arm, baseline)


def margins_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Of one folder's runs. Ours is kept as margins.csv, so that our verdicts need no download."""
    found = []
    for _, rows, scores in studies(runs[at_scale(runs)]):
        for method in scores.columns.drop(BASELINE) if BASELINE in scores else []:
            if len(_shared(rows, method)) >= len(SEEDS):
                found.append((*_margin_key(rows, method), round(measured_margin(rows, method), 4)))
    return pd.DataFrame(found, columns=[*MARGIN_KEY, "margin"])


def _margin_key(rows: pd.DataFrame, method: str) -> tuple[str, str | None, str, int]:
    first = rows.iloc[0]
    return first.task, preset_of(first), method, len(_shared(rows, method))


def _margin(rows: pd.DataFrame, method: str) -> float:
    first, key = rows.iloc[0], _margin_key(rows, method)
    kept = pd.read_csv(MARGINS, index_col=MARGIN_KEY).margin.to_dict() if first.source == "ours" else {}
    return kept[key] if key in kept else measured_margin(rows, method)


def _shared(rows: pd.DataFrame, method: str) -> pd.DataFrame:
    """The arm's scores and the baseline's, for the seeds that both have."""
    return rows.pivot(index="seed", columns="method", values="score")[[method, BASELINE]].dropna()


def verdict_table(results: Results) -> pd.DataFrame:
    """A row for each arm at the paper's scale."""
    added = results.adaptations.set_index(["source", *KEYS[ADAPTATIONS]]).get("tokens_added", pd.Series())
    table = {}
    for _, rows, scores in studies(results.runs[at_scale(results.runs)]):
        first = rows.iloc[0]
        is_sound, standing = _standing(first.task, rows.score[rows.method == BASELINE])
        for method in scores:
            if method == BASELINE:
                difference, verdict = "", standing
            elif is_sound:
                difference, verdict = _judged(rows, method)
            else:
                difference, verdict = "", "inconclusive: no sound baseline"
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
    quoted, least = published(task)
    if len(baseline) < len(SEEDS):
        return False, "too few seeds"
    if (lack := round(least - baseline.mean(), 6)) > 0:
        return False, f"too weak: {lack:.2g} under {least}"
    return True, f"sound: reaches {least} (published {quoted})"


def _judged(rows: pd.DataFrame, method: str) -> tuple[str, str]:
    if len(shared := _shared(rows, method)) < len(SEEDS):
        return "", "too few shared seeds"
    rows, caveats = rows[rows.method.isin(shared.columns) & rows.seed.isin(shared.index)], []
    difference = paired(shared[method], shared[BASELINE])
    if all(predictions_file(run).exists() for _, run in rows.iterrows()):
        difference = difference.widened(_margin(rows, method))
    else:
        caveats.append("over seeds alone")
    if "precision" in rows and rows.precision.nunique() > 1:
        caveats.append("with unlike precisions")
    return str(difference), ", ".join([difference.verdict, *caveats])
