"""The tables of lessons 06b and 07, drawn from the rows in a results folder."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from course_utils.errors import CourseError
from course_utils.experiments import COURSE_RESULTS, USER_RESULTS
from course_utils.experiments.guesses import Pair
from course_utils.experiments.guesses import predictions as predictions
from course_utils.experiments.guesses import true_labels as true_labels
from course_utils.experiments.plan import METHODS, PRESETS, TASK_SETTINGS, Settings
from course_utils.experiments.statistics import readings
from course_utils.experiments.store import ADAPTATIONS, KEYS, RUNS, SETTINGS, read_table, unfinished
from course_utils.experiments.tasks import DEFAULT
from course_utils.models import DISTILROBERTA

BASELINE = "unadapted"


@dataclass(frozen=True)
class Results:
    """`source` says whose a row is: "ours" for the course's, or "yours". `folder` says where it is kept."""

    runs: pd.DataFrame
    adaptations: pd.DataFrame

    def only(self, tasks: str, methods: str, models: Sequence[str] = (DISTILROBERTA,)) -> "Results":
        """Some tasks and methods, in the order given. Names are separated by spaces."""
        wanted = pd.MultiIndex.from_product([tasks.split(), models, methods.split()], names=KEYS[ADAPTATIONS])
        return Results(*(wanted.to_frame(index=False).merge(t) for t in (self.runs, self.adaptations)))

    def measured(self, task: str, method: str, model: str = DISTILROBERTA) -> pd.Series:
        """Our row of adaptations.csv for one arm."""
        return self.adaptations.set_index(["source", *KEYS[ADAPTATIONS]]).loc["ours", task, model, method]


def load_results(yours: str | Path | None = None) -> Results:
    """The course's rows and those in your folder: by default my-results, here or one folder up."""
    mine = Path(yours) if yours else USER_RESULTS if USER_RESULTS.is_dir() else ".." / USER_RESULTS
    if yours and not any((mine / name).exists() for name in KEYS):
        warnings.warn(f"there is no {RUNS} in {mine.absolute()}, so you get only our rows.", stacklevel=2)
    folders = {"ours": COURSE_RESULTS} | (
        {} if mine.resolve() == COURSE_RESULTS.resolve() else {"yours": mine}
    )

    def both(name: str) -> pd.DataFrame:
        tables = [
            read_table(folder, name).assign(source=source, folder=str(folder.absolute()))
            for source, folder in folders.items()
        ]
        return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)

    return Results(both(RUNS), both(ADAPTATIONS))


def studies(runs: pd.DataFrame, column: str = "score") -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Runs that may be compared: their name, their rows, and their scores with a column a method."""
    for _, rows in runs.groupby(["task", "model", "source", *SETTINGS], sort=False):
        first = rows.iloc[0]
        usual = TASK_SETTINGS.get(first.task, Settings())
        unusual = [f"{n} {first[n]:g}" for n in SETTINGS if first[n] != getattr(usual, n)]
        name = ", ".join([first.task, Path(first.model).name, first.source, *unusual])
        scores = rows.pivot(index="seed", columns="method", values=column)
        known = [method for method in METHODS if method in scores]
        yield name, rows, scores[list(dict.fromkeys([*known, *scores]))]


def differences(
    runs: pd.DataFrame, column: str = "score", against: str = BASELINE, *, examples: bool = False
) -> pd.DataFrame:
    """A row an arm, with its mean score and its `Difference` from the method `against`.

    With `examples`, a test score's interval covers the test examples too, or its `caveats` say that it can't.
    """
    if examples and column != "score":
        raise CourseError("examples=True is for test scores: only the test split's predictions are kept.")
    found = []
    for name, rows, scores in studies(runs, column):
        for method in scores:
            pair = Pair(rows, method, against, column)
            difference, caveats = pair.difference(examples and method != against)
            found.append(
                {
                    "study": name,
                    "method": method,
                    "seeds": int(scores[method].count()),
                    "metric": rows.metric.iloc[0],
                    "score": scores[method].mean(),
                    "majority": rows.majority.iloc[0],
                    "tokens_saved": rows.tokens_saved[rows.method == method].iloc[0],
                    "difference": difference,
                    "caveats": caveats,
                }
            )
    return pd.DataFrame(found)


def accuracy_table(
    runs: pd.DataFrame, column: str = "score", against: str = BASELINE, *, examples: bool = False
) -> pd.DataFrame:
    """`differences`, to be read. With `column="dev_score"`, on development data."""
    arms = list(differences(runs, column, against, examples=examples).itertuples())
    table, comparable = {}, {arm.study for arm in arms if arm.method == against}
    for arm in arms:
        is_baseline = arm.method == against
        verdict = arm.difference.verdict if arm.study in comparable else f"no run of {against!r}"
        table[f"{arm.study} ({arm.metric})", arm.method] = {
            "seeds": arm.seeds,
            "fewer tokens": f"{arm.tokens_saved:.1f}%",
            "majority class": f"{arm.majority:.1f}",
            "score": f"{arm.score:.1f}",
            "difference": "" if is_baseline else str(arm.difference),
            "verdict": "(the reference)" if is_baseline else ", ".join([verdict, *arm.caveats]),
        }
    shown = pd.DataFrame.from_dict(table, orient="index")
    if column == "score":
        return shown
    of_the_test_split = ["fewer tokens", "majority class"]
    return shown.drop(columns=of_the_test_split, errors="ignore").rename(
        columns={"score": "development score"}
    )


def best_recipe(results: Results, saving: float = 20) -> str:
    """Of our methods that save this percentage of the default task's tokens, the best on development data."""
    ours = results.only(DEFAULT, " ".join(METHODS))
    short = ours.adaptations[(ours.adaptations.source == "ours") & (ours.adaptations.tokens_saved >= saving)]
    runs = ours.runs[(ours.runs.source == "ours") & ours.runs.method.isin(short.method)]
    return str(runs.groupby("method").dev_score.mean().idxmax())


def share_table(
    runs: pd.DataFrame, methods: Sequence[str] = (BASELINE, "mean", "projection")
) -> pd.DataFrame:
    """Both readings of "97% of the benefit", against whichever of DAPT and TAPT was run."""
    table = {}
    for name, _, scores in studies(runs):
        rivals = [rival for rival in ("dapt", "tapt") if rival in scores and BASELINE in scores]
        for rival, method in ((rival, method) for rival in rivals for method in methods if method in scores):
            ratio, share = readings(scores[method], scores[BASELINE], scores[rival])
            table[name, f"against {rival}", method] = {
                "ratio of scores": f"{ratio:.1%}",
                "share of the gain": f"none: {rival} has no clear gain"
                if math.isnan(share)
                else f"{share:.0%}",
            }
    return pd.DataFrame.from_dict(table, orient="index")


def cost_table(adaptations: pd.DataFrame) -> pd.DataFrame:
    table = {
        (f"{row.task}, {Path(row.model).name}, {row.source}", row.method): {
            "CPU seconds to adapt": f"{row.cpu_seconds:,.0f}",
            "tokens added": f"{row.tokens_added:,.0f}",
            "more parameters": f"{row.parameters_added / row.parameters:.1%}",
            "fewer tokens": f"{row.tokens_saved:.1f}%",
            "time of inference": f"×{row.inference_time:.2f}",
            "drift": f"{row.drift:.2f}",
        }
        for row in adaptations.sort_values(["task", "model", "source"], kind="stable").itertuples()
        if row.method != BASELINE
    }
    return pd.DataFrame.from_dict(table, orient="index")


def quoted_table() -> pd.DataFrame:
    """Gururangan et al. (2020), Table 5. These are quoted: we did not run them."""
    return pd.read_csv(COURSE_RESULTS / "quoted.csv", index_col="task").drop(columns="source")


def languages_table() -> pd.DataFrame:
    """What benchmarks/languages.py measured on distilgpt2."""
    return pd.read_csv(COURSE_RESULTS / "languages.csv", index_col=["language", "arm"])


def not_run(preset: str) -> str:
    """What our results lack of a preset, in words."""
    left: dict[str, list[str]] = {}
    arms = [arm for arm in unfinished(PRESETS[preset], COURSE_RESULTS) if arm.seeds]
    for arm in arms:
        left.setdefault(f"{arm.task} on {Path(arm.model).name}", []).append(arm.method)
    planned, missing = (sum(len(arm.seeds) for arm in some) for some in (PRESETS[preset], arms))
    lines = [f"  not run, or not with every seed: {name}: {', '.join(own)}" for name, own in left.items()]
    return "\n".join([f"{planned - missing} of the {planned} runs of `{preset}` are in our results.", *lines])
