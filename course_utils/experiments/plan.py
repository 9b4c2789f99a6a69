"""What to run: the arms of each experiment, the settings that they share, and the presets."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from course_utils.experiments.tasks import DEFAULT, FRESH, LONG, MORE_LABELS
from course_utils.models import BERT, DISTILROBERTA, ROBERTA, XLMR

DOMAINS = ("chemprot", "scierc", "ag-news", "imdb")
SEEDS, FIVE_SEEDS = (0, 1, 2), (0, 1, 2, 3, 4)
TAPT_PASSES = 10  # over the training texts. DAPT and exBERT make one over the domain corpus.


@dataclass(frozen=True)
class Method:
    """What is done to the model before fine-tuning."""

    tokens: int = 10_000
    score: str = "kl"
    init: str = "mean"
    pretrain: Literal["task", "domain", "new rows"] | None = None
    tied: bool = False  # in fine-tuning, a new row stays the mean of its pieces' rows
    words_only: bool = False  # a new token with no letter, such as a task's marker, gets the mean


# With 10,000 ids every candidate gets one, whatever the score. So scores are compared at smaller budgets.
SCORES = ("kl", "pmi", "domain-pmi", "frequency")
BUDGETS = (250, 500, 1000, 2000, 4000)
METHODS = {
    "unadapted": Method(tokens=0),
    "mean": Method(),
    "projection": Method(init="projection"),
    "projection-words": Method(init="projection", words_only=True),
    "network": Method(init="network"),
    "random": Method(init="random"),
    "distill": Method(init="distill"),
    "tapt": Method(tokens=0, pretrain="task"),
    "dapt": Method(tokens=0, pretrain="domain"),
    "exbert": Method(init="random", pretrain="new rows"),
    "tied": Method(tied=True),
    **{f"{score}-{n}": Method(n, score) for score in SCORES for n in BUDGETS},
    "frequency-2000-distill": Method(2000, "frequency", "distill"),
}


@dataclass(frozen=True)
class Settings:
    """How to fine-tune. A size is an upper limit, and 0 means the whole split."""

    train_size: int = 1000
    test_size: int = 1000
    max_length: int = 64
    epochs: int = 3
    patience: int = 0  # if not 0, keep the best epoch on development data, and stop this many after it
    learning_rate: float = 5e-5
    batch_size: int = 8
    pool: int = 8  # batches whose examples are sorted by length together, for less padding


PUBLISHED = Settings(0, 0, max_length=512, epochs=10, patience=3, learning_rate=2e-5, batch_size=16, pool=1)
# The same, with batches of like length, which spares a processor most of the padding.
FULL = replace(PUBLISHED, pool=16)
# Half the epochs at a higher rate, for a processor. docs/experiments.md has what else was tried.
SHORT = replace(PUBLISHED, epochs=5, learning_rate=3e-5, pool=50)
# Where a task departs from `Settings()`. The reasons are in docs/experiments.md.
TASK_SETTINGS = {
    DEFAULT: Settings(learning_rate=1e-4, batch_size=16),
    MORE_LABELS: Settings(train_size=3000, learning_rate=1e-4, batch_size=16),
    FRESH: Settings(learning_rate=1e-4, batch_size=16),
    LONG: Settings(epochs=20, patience=3, learning_rate=1e-4, batch_size=16),
    "ag-news": Settings(epochs=1),
    "imdb": Settings(max_length=128, epochs=1),
}


@dataclass(frozen=True)
class Arm:
    """One method on one task. With no seeds it is adapted and measured, but not fine-tuned."""

    task: str
    method: str
    model: str = DISTILROBERTA
    seeds: tuple[int, ...] = SEEDS
    settings: Settings = Settings()
    bfloat16: bool = False  # Like the device, it is recorded and does not name a run.

    @property
    def name(self) -> dict[str, Any]:
        return {"task": self.task, "model": self.model, "method": self.method}

    def cut_down(self, examples: int) -> "Arm":
        return replace(self, settings=replace(self.settings, train_size=examples, test_size=examples))


def _arms(task: str, methods: str, model: str = DISTILROBERTA, seeds: tuple[int, ...] = SEEDS) -> list[Arm]:
    settings = TASK_SETTINGS.get(task, Settings())
    return [Arm(task, method, model, seeds, settings) for method in methods.split()]


def _at_scale(settings: Settings) -> list[Arm]:
    """The paper's model on whole splits. The baselines come first: nothing is compared until they hold."""
    pairs = [(task, method) for method in ("unadapted", "mean") for task in ("scierc", "chemprot")]
    return [Arm(task, method, ROBERTA, SEEDS, settings) for task, method in [*pairs, ("chemprot", "network")]]


PAPERS = "unadapted mean projection"
PRESETS = {
    "quick": _arms(DEFAULT, "unadapted mean", seeds=(0,)),
    "cpu": [
        *(arm for task in DOMAINS for arm in _arms(task, PAPERS)),
        *_arms(
            DEFAULT, "unadapted mean distill frequency-2000-distill frequency-2000 projection tied random"
        ),
        *_arms(DEFAULT, "kl-2000 pmi-2000 tapt dapt exbert"),
        *_arms(MORE_LABELS, "unadapted mean"),
        *_arms(FRESH, "unadapted frequency-2000-distill projection mean", seeds=FIVE_SEEDS),
    ],
    "questions": [
        *(arm for model in (DISTILROBERTA, BERT, XLMR) for arm in _arms(DEFAULT, "mean", model, ())),
        *(
            arm
            for task in ("french", "japanese")
            for model in (DISTILROBERTA, XLMR)
            for arm in _arms(task, "mean", model, ())
        ),
        *_arms(DEFAULT, " ".join(f"{s}-{n}" for s in ("kl", "pmi", "frequency") for n in BUDGETS), seeds=()),
        *_arms(DEFAULT, "projection random distill", seeds=()),
        *_arms("ncbi-disease", "mean", seeds=()),
        *_arms(DEFAULT, "unadapted mean kl-2000 pmi-2000 frequency-2000 frequency-500"),
        *_arms("ncbi-disease", "unadapted mean"),
        *_arms("scierc", "unadapted mean projection projection-words"),
        *_arms(DEFAULT, "unadapted mean", BERT),
    ],
    "faithful": [
        *_arms(DEFAULT, "unadapted mean projection network kl-2000 domain-pmi-2000"),
        *_arms(DEFAULT, " ".join(f"domain-pmi-{n}" for n in BUDGETS if n != 2000), seeds=()),
        *_arms(LONG, "unadapted mean frequency-2000-distill"),
    ],
    "long": [*_arms(LONG, f"{PAPERS} network"), *_arms(LONG, "unadapted mean", BERT)],
    "base": _at_scale(SHORT),
    "full": _at_scale(FULL),
    "paper": [
        Arm(task, method, ROBERTA, FIVE_SEEDS, PUBLISHED) for task in DOMAINS for method in PAPERS.split()
    ],
}
