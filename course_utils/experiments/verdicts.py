"""The paper's tasks at its own scale. A method is judged only where the baseline is sound."""

import math
from itertools import combinations

import pandas as pd

from course_utils.experiments.guesses import MARGIN_KEY, Pair
from course_utils.experiments.plan import PRESETS, SEEDS
from course_utils.experiments.store import ADAPTATIONS, KEYS, settings_of
from course_utils.experiments.tables import BASELINE, Results, quoted_table, studies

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


def margins_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Of one folder's runs. Ours is kept as margins.csv, so that our verdicts need no download."""
    pairs = [
        Pair(rows, method, against)
        for _, rows, scores in studies(runs[at_scale(runs)])
        for against, method in combinations(scores, 2)
    ]
    found = [
        (*pair.key, round(pair.measured_margin(), 4)) for pair in pairs if len(pair.scores) >= len(SEEDS)
    ]
    return pd.DataFrame(found, columns=[*MARGIN_KEY, "margin"])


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
                difference, verdict = _judged(Pair(rows, method, BASELINE))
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


def _judged(pair: Pair) -> tuple[str, str]:
    if len(pair.scores) < len(SEEDS):
        return "", "too few shared seeds"
    difference, caveats = pair.difference(examples=True)
    return str(difference), ", ".join([difference.verdict, *caveats])
