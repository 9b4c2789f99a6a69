"""The steps in a row: what `course adapt` runs."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import add
from typing import Any

from course_utils.adaptive.adaptation import Adaptation
from course_utils.adaptive.count import count_texts
from course_utils.adaptive.evaluation.degradation import shuffled_passages
from course_utils.adaptive.evaluation.held_out import MAX_HELD_OUT, Split, line_hashes
from course_utils.adaptive.evaluation.savings import measure_savings
from course_utils.adaptive.extend import extend_tokenizer
from course_utils.adaptive.folder import loading, open_model, open_tokenizer
from course_utils.adaptive.layout import check_layout
from course_utils.adaptive.options import Options
from course_utils.adaptive.run import Progress, Run
from course_utils.adaptive.samples import draw
from course_utils.adaptive.selection import Selection
from course_utils.adaptive.source import read_source, tokenizer_settings
from course_utils.adaptive.tasks import task_of
from course_utils.adaptive.tokenizers import tokenizer_kind
from course_utils.data import wikipedia_articles
from course_utils.errors import CourseError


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
    count = partial(count_texts, tokenizer=tokenizer, scheduler=scheduler)
    reserved = line_hashes(held_out or [])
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
    kept, takes_all = chosen, measures and options.initialization == "mean" and not options.trains
    if takes_all:
        kept = selection.choose(own.texts, general.texts, own.whole_counts, general.whole_counts)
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
