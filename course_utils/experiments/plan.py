"""What to run: the methods, the training settings, and the presets of `course reproduce`.

A preset is a list of conditions. A condition is one method on one task and model; the lessons call it an arm.
"""

from dataclasses import dataclass, replace
from typing import Literal

from course_utils.models import BERT, DISTILROBERTA, ROBERTA, XLMR

PAPER_TASKS, PAPER_METHODS = "chemprot scierc ag-news imdb", "unadapted mean projection"
THREE_SEEDS, FIVE_SEEDS = (0, 1, 2), (0, 1, 2, 3, 4)
TAPT_EPOCHS = 10  # TAPT pretrains on the task's texts. DAPT and exBERT read the domain corpus once.


@dataclass(frozen=True)
class Method:
    """What is done to the model before fine-tuning. The first three fields are options of `adapt_model`."""

    tokens: int = 10_000
    score: str = "kl"
    init: str = "mean"
    pretrain: Literal["task", "domain", "new embeddings"] | None = None
    tied: bool = False  # In fine-tuning, a new token's embedding stays the mean of its pieces' embeddings.
    words_only: bool = False  # A new token with no letter, such as "[[", starts from that mean, not `init`.


# With 10,000 new tokens, every score picks nearly all candidates. So scores are compared with fewer tokens.
SCORES = ("kl", "pmi", "domain-pmi", "frequency")
TOKEN_COUNTS = (250, 500, 1000, 2000, 4000)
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
    "exbert": Method(init="random", pretrain="new embeddings"),
    "tied": Method(tied=True),
    **{f"{score}-{n}": Method(n, score) for score in SCORES for n in TOKEN_COUNTS},
    "frequency-2000-distill": Method(2000, "frequency", "distill"),
}


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of fine-tuning. Each is a column of runs.csv. A size of 0 means the whole split."""

    train_size: int = 1000
    test_size: int = 1000  # It limits the development split too.
    max_length: int = 64
    epochs: int = 3
    patience: int = 0  # If not 0, training stops this many epochs after the best development score.
    learning_rate: float = 5e-5
    batch_size: int = 8
    pool: int = 8  # The examples of this many batches are sorted by length together, for less padding.


PUBLISHED_SETTINGS = Hyperparameters(
    train_size=0,
    test_size=0,
    max_length=512,
    epochs=10,
    patience=3,
    learning_rate=2e-5,
    batch_size=16,
    pool=1,
)
# The presets `full` and `base` are faster on a CPU: both pad less, and `base` has half the epochs.
FULL_SETTINGS = replace(PUBLISHED_SETTINGS, pool=16)
BASE_SETTINGS = replace(PUBLISHED_SETTINGS, epochs=5, learning_rate=3e-5, pool=50)
# Other tasks use the defaults. docs/experiments.md says how these were chosen.
TASK_SETTINGS = {
    "hpo": Hyperparameters(learning_rate=1e-4, batch_size=16),
    "hpo-more-labels": Hyperparameters(train_size=3000, learning_rate=1e-4, batch_size=16),
    "hpo-fresh": Hyperparameters(learning_rate=1e-4, batch_size=16),
    "hpo-long": Hyperparameters(epochs=20, patience=3, learning_rate=1e-4, batch_size=16),
    "ag-news": Hyperparameters(epochs=1),
    "imdb": Hyperparameters(max_length=128, epochs=1),
}


@dataclass(frozen=True)
class Condition:
    """One method on one task and model. It is adapted, and then fine-tuned once for each seed, if any."""

    task: str
    method: str
    model: str = DISTILROBERTA
    seeds: tuple[int, ...] = THREE_SEEDS
    settings: Hyperparameters = Hyperparameters()
    bfloat16: bool = False  # It is recorded, but a run counts as done in either precision.

    @property
    def key(self) -> dict[str, str]:
        """The columns that identify its row of adaptations.csv."""
        return {"task": self.task, "model": self.model, "method": self.method}

    def limited_to(self, examples: int) -> "Condition":
        return replace(self, settings=replace(self.settings, train_size=examples, test_size=examples))


def _conditions(
    tasks: str, methods: str, *models: str, seeds: tuple[int, ...] = THREE_SEEDS
) -> list[Condition]:
    """List every combination, on distilroberta unless models are given. Spaces separate the names."""
    return [
        Condition(task, method, model, seeds, TASK_SETTINGS.get(task, Hyperparameters()))
        for task in tasks.split()
        for model in models or [DISTILROBERTA]
        for method in methods.split()
    ]


def _at_paper_scale(settings: Hyperparameters) -> list[Condition]:
    """List the conditions on roberta-base. The baselines come first, since every comparison needs them."""
    pairs = [(task, method) for method in ("unadapted", "mean") for task in ("scierc", "chemprot")]
    return [Condition(*pair, ROBERTA, THREE_SEEDS, settings) for pair in [*pairs, ("chemprot", "network")]]


PRESETS = {
    "quick": _conditions("hpo", "unadapted mean", seeds=(0,)),
    "cpu": [
        *_conditions(PAPER_TASKS, PAPER_METHODS),
        *_conditions("hpo", "unadapted mean distill frequency-2000-distill frequency-2000 projection tied"),
        *_conditions("hpo", "random kl-2000 pmi-2000 tapt dapt exbert"),
        *_conditions("hpo-more-labels", "unadapted mean"),
        *_conditions("hpo-fresh", "unadapted frequency-2000-distill projection mean", seeds=FIVE_SEEDS),
    ],
    "questions": [
        *_conditions("hpo", "mean", DISTILROBERTA, BERT, XLMR, seeds=()),
        *_conditions("french japanese", "mean", DISTILROBERTA, XLMR, seeds=()),
        *_conditions("hpo", "kl-250 kl-500 kl-1000 kl-2000 kl-4000", seeds=()),
        *_conditions("hpo", "pmi-250 pmi-500 pmi-1000 pmi-2000 pmi-4000", seeds=()),
        *_conditions("hpo", "frequency-250 frequency-500 frequency-1000 frequency-2000", seeds=()),
        *_conditions("hpo", "frequency-4000 projection random distill", seeds=()),
        *_conditions("ncbi-disease", "mean", seeds=()),
        *_conditions("hpo", "unadapted mean kl-2000 pmi-2000 frequency-2000 frequency-500"),
        *_conditions("ncbi-disease", "unadapted mean"),
        *_conditions("scierc", "unadapted mean projection projection-words"),
        *_conditions("hpo", "unadapted mean", BERT),
    ],
    "faithful": [
        *_conditions("hpo", "unadapted mean projection network kl-2000 domain-pmi-2000"),
        *_conditions("hpo", "domain-pmi-250 domain-pmi-500 domain-pmi-1000 domain-pmi-4000", seeds=()),
        *_conditions("hpo-long", "unadapted mean frequency-2000-distill"),
    ],
    "long": [
        *_conditions("hpo-long", "unadapted mean projection network"),
        *_conditions("hpo-long", "unadapted mean", BERT),
    ],
    "base": _at_paper_scale(BASE_SETTINGS),
    "full": _at_paper_scale(FULL_SETTINGS),
    "paper": [
        replace(condition, settings=PUBLISHED_SETTINGS)
        for condition in _conditions(PAPER_TASKS, PAPER_METHODS, ROBERTA, seeds=FIVE_SEEDS)
    ],
}
