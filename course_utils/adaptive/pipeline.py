"""The steps in a row: what `course adapt` runs."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch

from course_utils.adaptive.adaptation import Adaptation
from course_utils.adaptive.count import count_texts
from course_utils.adaptive.distill import distilled_rows
from course_utils.adaptive.extend import extend_model, extend_tokenizer
from course_utils.adaptive.folder import loading, open_model, open_tokenizer
from course_utils.adaptive.harm import Exams
from course_utils.adaptive.initialize import mean_rows, random_rows
from course_utils.adaptive.inside import lacks_spaces
from course_utils.adaptive.jobs import Decoder, Job, job_of
from course_utils.adaptive.kinds import tokenizer_kind
from course_utils.adaptive.projection import PROJECTIONS, projected_rows, train_vectors
from course_utils.adaptive.samples import Passage, draw, without
from course_utils.adaptive.savings import MAX_HELD_OUT, Ending, measure_savings
from course_utils.adaptive.score import MIN_COUNT, SCORES, require_one_of
from course_utils.adaptive.selection import Selection
from course_utils.adaptive.source import read_source
from course_utils.adaptive.teach import MINUTES, reading_list, teach_rows
from course_utils.data import wikipedia_articles
from course_utils.errors import CourseError

INITIALIZATIONS = ("mean", *PROJECTIONS, "random", "distill")
HEAD_STEPS = 60  # of the next-token loss, with which a decoder's distillation ends

Progress = Callable[[str], None]


def adapt_model(
    domain: Iterable[str],
    base: Iterable[str] | None = None,
    model: str = "FacebookAI/roberta-base",
    *,
    tokens: int = 10_000,
    init: str = "mean",
    score: str = "kl",
    rule: str = "smoothed",
    min_count: int | None = None,
    held_out: Iterable[str] | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    progress: Progress = lambda step: None,
    inside_words: bool | None = None,
    teach: bool = False,
    teach_minutes: float = MINUTES,
    advance: Callable[[float], None] = lambda share: None,
) -> Adaptation:
    """Adapt a model, by name or folder, to some texts: a list or a `Corpus`, as they may be read twice.

    Savings and harm are measured on `held_out`, and not at all if it is empty. Without it, they are measured
    on the domain's last tenth, savings with tokens chosen from the rest; the tokens that the model gets are
    always chosen from all of the domain. `inside_words` is on by default for text without spaces.
    """
    _check_arguments(domain, base, tokens, init, score, rule, teach_minutes)
    progress("Loading the tokenizer")
    tokenizer = open_tokenizer(model)
    tokenizer_kind(tokenizer)
    progress("Counting the domain corpus")
    domain_end = Ending(domain)
    domain_counts = count_texts(domain_end, tokenizer, scheduler=scheduler)
    progress("Counting the base corpus")
    base = wikipedia_articles() if base is None else base
    base_end = Ending(base)
    base_counts = count_texts(base_end, tokenizer, scheduler=scheduler)

    progress("Choosing tokens")
    inside = lacks_spaces("\n".join(domain_end.kept)) if inside_words is None else inside_words
    selection = Selection(tokenizer, tokens, score, rule, min_count)
    chosen = (
        selection.inside_words(domain, base) if inside else selection.at_starts(domain_counts, base_counts)
    )
    if not chosen:
        raise selection.nothing_to_add(inside)
    extended = extend_tokenizer(tokenizer, list(chosen), inside)

    progress("Measuring on held-out text")
    if held_out is None:
        own = _last_tenth(domain_end)
        domain_counts.subtract(count_texts([own.text], tokenizer))
        rest = (
            selection.merges(without(domain, [own]))
            if inside
            else selection.at_starts(domain_counts, base_counts)
        )
        savings = measure_savings([own.text], tokenizer, extend_tokenizer(tokenizer, list(rest), inside))
    else:
        held_out = list(held_out) if isinstance(held_out, Iterator) else held_out
        own = Passage(0, "\n".join(draw([held_out] if isinstance(held_out, str) else held_out, MAX_HELD_OUT)))
        savings = measure_savings(held_out, tokenizer, extended)
    texts = {"domain": own, "general": _last_tenth(base_end)} if held_out is None or own.text else {}

    progress("Loading the model")
    network = open_model(model)
    size, embeddings = network.num_parameters(), len(network.get_input_embeddings().weight)
    if embeddings < len(tokenizer):
        raise CourseError(
            f"{model} has {embeddings:,} embeddings, but its tokenizer has {len(tokenizer):,} ids."
        )
    with loading(model):
        source = read_source(model, network, extended)
    job = job_of(network, tokenizer, extended, list(chosen), source.pooling)
    progress("Trying the original model")
    exams = Exams(job, texts)

    def unmeasured_domain() -> Iterator[str]:
        return without(domain, exams.passages("domain") if held_out is None else [])

    projected = {}
    if init in PROJECTIONS:
        progress("Training word2vec on both corpora")
        weight = network.get_input_embeddings().weight
        projected = PROJECTIONS[init](*train_vectors(domain, base, extended, tokenizer, seed), weight)
        rows = projected_rows(weight, job.sequences, projected, job.first_id)
    else:
        rows = _rows(job, init, unmeasured_domain(), seed, progress)
    extend_model(network, job.sequences, rows, job.first_id)

    teaching = None
    if teach or (init == "distill" and isinstance(job, Decoder)):
        progress("Teaching the new tokens" if teach else "Fitting the new rows as outputs")
        lessons = reading_list(unmeasured_domain(), without(base, exams.passages("general")), seed)
        if teach:
            teaching = teach_rows(job, lessons, seconds=60 * teach_minutes, seed=seed, advance=advance)
        else:
            teach_rows(job, lessons, steps=HEAD_STEPS, seed=seed, advance=advance)
    progress("Trying the adapted model")
    harm = exams.harm()
    added, from_word2vec = network.num_parameters() - size, sum(i >= job.first_id for i in projected)
    return Adaptation(
        *(network, extended, chosen, savings, added, from_word2vec),
        job=job.name,
        harm=harm,
        unmeasured=exams.unmeasured,
        teaching=teaching,
        inside_words=inside,
        source=source,
        writings=exams.writings(),
    )


def _check_arguments(
    domain: Any, base: Any, tokens: int, init: str, score: str, rule: str, minutes: float
) -> None:
    require_one_of("init", init, INITIALIZATIONS)
    require_one_of("score", score, SCORES)
    require_one_of("rule", rule, MIN_COUNT)
    if tokens < 1:
        raise CourseError(f"the number of tokens must be at least 1, not {tokens}.")
    if not minutes > 0:
        raise CourseError(f"the minutes of teaching must be above 0, not {minutes}.")
    if any(isinstance(texts, str | Iterator) for texts in (domain, base)):
        raise CourseError("give a corpus as a list of texts, or as Corpus(path).")


def _last_tenth(ending: Ending) -> Passage:
    text = ending.last_tenth()
    return Passage(ending.place_of(text), text)


def _rows(job: Job, init: str, domain: Iterable[str], seed: int, progress: Progress) -> torch.Tensor:
    weight = job.model.get_input_embeddings().weight
    if init == "random":
        return random_rows(
            weight, len(job.sequences), getattr(job.model.config, "initializer_range", 0.02), seed
        )
    if init == "distill":
        return distilled_rows(job.model, job.sequences, job.new, domain, seed=seed, progress=progress)
    return mean_rows(weight, job.sequences)
