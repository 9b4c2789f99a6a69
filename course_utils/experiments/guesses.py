"""What the runs guessed on a test split, and what the luck of its examples adds to an interval."""

from dataclasses import astuple
from pathlib import Path

import pandas as pd

from course_utils.errors import CourseError
from course_utils.experiments import COURSE_RESULTS
from course_utils.experiments.metrics import score
from course_utils.experiments.plan import Arm
from course_utils.experiments.statistics import Difference, examples_margin, paired
from course_utils.experiments.store import PREDICTIONS, run_name, settings_of
from course_utils.experiments.tasks import TASKS

MARGINS, MARGIN_KEY = (
    COURSE_RESULTS / "margins.csv",
    ["task", "model", "settings", "method", "against", "seeds"],
)
ROUNDING = 0.051  # A spreadsheet may have saved a score with one decimal.


def true_labels(task: str) -> list[str]:
    """Of a classification task's test split, in the order of `predictions`."""
    return [str(example.label) for example in TASKS[task].read().test]


def predictions_file(run: pd.Series) -> Path:
    name = run_name(Arm(run.task, run.method, run.model, settings=settings_of(run)), int(run.seed))
    return Path(run.get("folder", COURSE_RESULTS)) / PREDICTIONS / f"{name}.txt"


def predictions(run: pd.Series) -> list[str]:
    """What a run, a row from `load_results`, guessed for each test example."""
    if not (file := predictions_file(run)).exists():
        raise CourseError(f"The predictions of {run.method} on {run.task}, seed {run.seed}, were not kept.")
    return file.read_text(encoding="utf-8-sig", errors="replace").rstrip().splitlines()


def _checked(run: pd.Series, truth: list[str]) -> list[str]:
    guesses = predictions(run)
    if len(guesses) == len(truth):
        found = score(run.metric, [[label] for label in truth], [[label] for label in guesses])
        if abs(found - run.score) <= ROUNDING:
            return guesses
    raise CourseError(
        f"{predictions_file(run)} does not give its row's score of {run.score:g}: it should have "
        f"{len(truth):,} lines, in UTF-8, from that same run. Restore it, or move it away."
    )


class Pair:
    """Two arms of one study, on the seeds that both have."""

    def __init__(self, study: pd.DataFrame, method: str, against: str, column: str = "score") -> None:
        scores = study.pivot(index="seed", columns="method", values=column)
        self.methods = [method, against]
        self.scores = scores.reindex(columns=self.methods).set_axis(["arm", "other"], axis=1).dropna()
        self.runs = study[study.method.isin(self.methods) & study.seed.isin(self.scores.index)]

    @property
    def key(self) -> tuple[str | int, ...]:
        """Its row of margins.csv, which keeps those of our margins that would need a download."""
        first = self.runs.iloc[0]
        settings = " ".join(map(str, astuple(settings_of(first))))
        return first.task, first.model, settings, *self.methods, len(self.scores)

    def measured_margin(self) -> float:
        """What the test examples add. It reads the task."""
        first = self.runs.iloc[0]
        truth = true_labels(first.task)[: settings_of(first).test_size or None]
        arm, other = (
            [_checked(run, truth) for _, run in self.runs[self.runs.method == method].iterrows()]
            for method in self.methods
        )
        return examples_margin(first.metric, truth, arm, other)

    def difference(self, examples: bool) -> tuple[Difference, list[str]]:
        """Over the seeds, and with `examples` over the test examples too. Then the caveats that it needs."""
        difference, caveats = paired(self.scores.arm, self.scores.other), []
        if examples and len(self.scores) > 1:
            has_classes = self.runs.metric.iloc[0] != "entity-F1"
            if has_classes and all(predictions_file(run).exists() for _, run in self.runs.iterrows()):
                difference = difference.widened(self._margin())
            else:
                caveats.append("over seeds alone")
        if "precision" in self.runs and self.runs.precision.nunique() > 1:
            caveats.append("with unlike precisions")
        return difference, caveats

    def _margin(self) -> float:
        is_ours = self.runs.source.iloc[0] == "ours"
        kept = pd.read_csv(MARGINS, index_col=MARGIN_KEY).margin.to_dict() if is_ours else {}
        return kept[self.key] if self.key in kept else self.measured_margin()
