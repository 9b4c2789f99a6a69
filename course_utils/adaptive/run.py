"""The steps of an adaptation that change the model: initialize, train, and compare with the original."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from course_utils.adaptive.distill import distilled_rows
from course_utils.adaptive.evaluation.degradation import Evaluation
from course_utils.adaptive.evaluation.generation import Generations
from course_utils.adaptive.extend import extend_model
from course_utils.adaptive.initialize import mean_rows, random_rows
from course_utils.adaptive.layout import Unsupported, refusing
from course_utils.adaptive.options import Options
from course_utils.adaptive.projection import PROJECTIONS, projected_rows, train_vectors
from course_utils.adaptive.tasks import Decoder, Task
from course_utils.adaptive.tokenizers import Ids
from course_utils.adaptive.training.loop import Training, train_embeddings, training_passages
from course_utils.adaptive.training.search import Search

HEAD_STEPS = 60  # of the next-token loss, with which a decoder's distillation ends
CANNOT_RUN = "could not be run on text alone"

Progress = Callable[[str], None]


@dataclass
class Run:
    """The steps that change the task's model. `search` and `compare` return fields of an `Adaptation`."""

    task: Task
    options: Options
    domain: Iterable[str]  # without the held-out text, as is the base
    base: Iterable[str]
    seed: int
    progress: Progress
    advance: Callable[[float], None]
    projected: set[Ids] = field(default_factory=set)
    trainings: list[Training] = field(default_factory=list)

    def initialize(self) -> None:
        """Extend the model with the new tokens' first embeddings."""
        task, init = self.task, self.options.initialization
        weight = task.model.get_input_embeddings().weight
        if init in PROJECTIONS:
            self.progress("Training word2vec on both corpora")
            vectors = train_vectors(self.domain, self.base, task.new, task.old, self.seed)
            projected = PROJECTIONS[init](*vectors, weight)
            self.projected = {own for i, own in enumerate(task.sequences, task.first_id) if i in projected}
            rows = projected_rows(weight, task.sequences, projected, task.first_id)
        elif init == "random":
            spread = getattr(task.model.config, "initializer_range", 0.02)
            rows = random_rows(weight, len(task.sequences), spread, self.seed)
        elif init == "distill":
            with refusing(task.model, "cannot be distilled"):
                rows = distilled_rows(
                    task.model, task.sequences, task.new, self.domain, self.seed, self.progress
                )
        else:
            rows = mean_rows(weight, task.sequences)
        extend_model(task.model, task.sequences, rows, task.first_id)
        if init == "distill" and isinstance(task, Decoder) and not self.options.trains:
            self.progress("Fitting the new embeddings as outputs")
            self._train(HEAD_STEPS)

    def train(self, share: float = 1) -> None:
        """Train the new embeddings for this share of the steps."""
        self.progress(f"Training the embeddings of {len(self.task.sequences):,} new tokens")
        self.trainings.append(self._train(math.ceil(share * self.options.steps_for(self.task))))

    def _train(self, steps: int) -> Training:
        seed = self.seed + len(self.trainings)  # so that more training sees other passages
        texts = training_passages(self.domain, self.base, seed)
        with refusing(self.task.model, "could not be trained on text alone"):
            return train_embeddings(self.task, texts, steps, seed, self.advance)

    def search(
        self, passages: dict[str, list[str]], open_original: Callable[[], Any], inside: bool
    ) -> dict[str, Any]:
        """Initialize, train and keep fewer tokens until the model is within the tolerance."""
        self.progress("Running the original model on held-out text")
        with refusing(self.task.model, CANNOT_RUN):
            search = Search(self.task, passages, self.options.tolerance_for(self.task))
        self.initialize()
        with refusing(self.task.model, "could not be run with the new tokens"):
            harm = search.run(self.task, self.train, open_original, inside, self.progress)
        return {"harm": harm, "writings": search.writings, "attempts": tuple(search.attempts)}

    def compare(self, passages: dict[str, list[str]]) -> dict[str, Any]:
        """Initialize, and measure the degradation. Nothing depends on it, so a small sample will do."""
        task = self.task
        self.progress("Running the original model on held-out text")
        try:
            with refusing(task.model, CANNOT_RUN):
                evaluation = Evaluation(task, passages, task.sample_tokens // 4)
                generations = Generations(task, passages)
        except Unsupported as error:
            self.initialize()
            return {"unmeasured": f"at all, since {error}"}
        self.initialize()
        self.progress("Running the adapted model")
        missing = " or ".join(name for name in passages if name not in evaluation.samples)
        with refusing(task.model, "could not be run with the new tokens"):
            return {
                "harm": evaluation.measure(task, self.options.tolerance_for(task)),
                "writings": generations.compare(task),
                "unmeasured": missing and f"on {missing} text, since there is too little to hold any out.",
            }
