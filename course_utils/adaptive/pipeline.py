"""The steps in a row: what `course adapt` runs."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import add
from typing import Any

from course_utils.adaptive.adaptation import Adaptation
from course_utils.adaptive.count import count_texts
from course_utils.adaptive.distill import distilled_rows
from course_utils.adaptive.evaluation.degradation import Evaluation, shuffled_passages
from course_utils.adaptive.evaluation.generation import Generations
from course_utils.adaptive.evaluation.held_out import MAX_HELD_OUT, Split, line_hashes
from course_utils.adaptive.evaluation.savings import measure_savings
from course_utils.adaptive.extend import extend_model, extend_tokenizer
from course_utils.adaptive.folder import loading, open_model, open_tokenizer
from course_utils.adaptive.initialize import mean_rows, random_rows
from course_utils.adaptive.kinds import Ids, tokenizer_kind
from course_utils.adaptive.layout import Unsupported, check_layout, refusing
from course_utils.adaptive.options import Options
from course_utils.adaptive.projection import PROJECTIONS, projected_rows, train_vectors
from course_utils.adaptive.samples import draw
from course_utils.adaptive.selection import Selection
from course_utils.adaptive.source import read_source, tokenizer_settings
from course_utils.adaptive.tasks import Decoder, Task, task_of
from course_utils.adaptive.training.loop import Training, train_embeddings, training_passages
from course_utils.adaptive.training.search import Search
from course_utils.data import wikipedia_articles
from course_utils.errors import CourseError

HEAD_STEPS = 60  # of the next-token loss, with which a decoder's distillation ends
CANNOT_RUN = "could not be run on text alone"

Progress = Callable[[str], None]


def adapt_model(
    domain: Iterable[str],
    base: Iterable[str] | None = None,
    model: str = "FacebookAI/roberta-base",
    *,
    tokens: int | None = None,
    init: str | None = None,
    score: str | None = None,
    rule: str = "smoothed",
    min_count: int | None = None,
    held_out: Iterable[str] | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    progress: Progress = lambda step: None,
    inside_words: bool | None = None,
    teach: bool | None = None,
    teach_minutes: float | None = None,
    advance: Callable[[float], None] = lambda share: None,
    steps: int | None = None,
    tolerance: float | None = None,
) -> Adaptation:
    """Adapt a model, by name or folder, to some texts: a list or a `Corpus`, as they are read more than once.

    By default it trains the new embeddings, and keeps fewer tokens if need be, until the model is within
    `tolerance` percent of the original on held-out text. If none is, it raises `OutsideTolerance`.
    With an `init` and no training option, it applies that initialization alone: "mean" is the paper's method.

    The held-out text is `held_out`, or else the domain's last tenth. If it is empty, nothing is measured.
    """
    options = Options(tokens, init, score, rule, inside_words, teach, teach_minutes, steps, tolerance)
    if any(isinstance(texts, str | Iterator) for texts in (domain, base)):
        raise CourseError("give a corpus as a list of texts, or as Corpus(path).")
    progress("Loading the model")
    tokenizer = open_tokenizer(model)
    tokenizer_kind(tokenizer)
    network = open_model(model)
    check_layout(network, range(len(tokenizer), len(tokenizer)))
    with loading(model):
        source = read_source(model, network)
    task, parameters = task_of(network, tokenizer, source.pooling), network.num_parameters()
    del network  # The task's model may be replaced, and this one should then leave memory.

    if isinstance(held_out, str | Iterator):
        held_out = [held_out] if isinstance(held_out, str) else list(held_out)
    reserved, count = (
        line_hashes(held_out or []),
        partial(count_texts, tokenizer=tokenizer, scheduler=scheduler),
    )
    measures = held_out is None or bool(reserved)
    progress("Counting the domain corpus")
    own = Split(domain, count, held_out is None, reserved)
    progress("Counting the base corpus")
    general = Split(wikipedia_articles() if base is None else base, count, measures, reserved)
    held_out = [own.held_out] if held_out is None else held_out

    progress("Choosing tokens")
    inside = options.inside_words_for(task, own.ending)
    selection = Selection(tokenizer, options.tokens_for(task), options.ranking, rule, min_count, inside)
    chosen = selection.choose(own, general, own.counts, general.counts)
    # The paper's method has nothing to fit, so once it is measured, it is applied to the whole corpus.
    takes_all = measures and options.initialization == "mean" and not options.trains
    kept = (
        selection.choose(own.texts, general.texts, own.whole_counts, general.whole_counts)
        if takes_all
        else chosen
    )
    if not kept:
        raise selection.nothing_to_add()
    check_layout(task.model, range(task.first_id, task.first_id + max(len(kept), len(chosen))))
    task.replace(task.model, extend_tokenizer(tokenizer, list(chosen), inside), list(chosen))

    run, found = Run(task, options, own, general, seed, progress, advance), dict[str, Any]()
    texts = {"domain": "\n".join(draw(held_out, MAX_HELD_OUT)), "general": general.held_out}
    passages = {name: shuffled_passages(text) for name, text in texts.items()}
    if not measures:
        run.initialize()
        if options.trains:
            run.train()
    elif options.trains:
        found = run.search(passages, partial(open_model, model), inside)
    else:
        found = run.compare(passages)
    savings = measure_savings(held_out, tokenizer, task.new)
    if takes_all and list(kept) != list(chosen):
        task.replace(open_model(model), extend_tokenizer(tokenizer, list(kept), inside), list(kept))
        run.initialize()

    source.settings = tokenizer_settings(task.new)
    return Adaptation(
        *(task.model, task.new, {sequence: kept[sequence] for sequence in task.sequences}, savings),
        parameters_added=task.model.num_parameters() - parameters,
        projected=len(run.projected & set(task.sequences)),
        job=task.name,
        teaching=reduce(add, run.trainings) if run.trainings else None,
        inside_words=inside,
        source=source,
        init=options.initialization,
        **found,
    )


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
