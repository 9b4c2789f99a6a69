"""`course adapt`: its options. The work is in course_utils.adaptive."""

import time
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from course_utils import console
from course_utils.commands.adapt_progress import Steps, Watched
from course_utils.commands.adapt_summary import print_figures, print_harm, print_top_tokens, printable
from course_utils.errors import CourseError

Init = StrEnum("Init", ["mean", "projection", "network", "random", "distill"])
Score = StrEnum("Score", ["kl", "pmi", "domain-pmi", "frequency"])
Rule = StrEnum("Rule", ["smoothed", "strict"])

CORPUS = "a file or folder of text, JSON Lines, CSV, TSV, Parquet or Arrow; or a data set's name"


@console.plain_errors
def adapt(
    domain: Annotated[str, Option(metavar="PATH", help=f"Your text: {CORPUS}, such as hpo.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    base: Annotated[str, Option(metavar="PATH", help="General text to compare with.")] = "wikipedia-sample",
    model: Annotated[
        str, Option(metavar="NAME", help="On the hub, or a folder.")
    ] = "FacebookAI/roberta-base",
    tokens: Annotated[int, Option(min=1, help="New ids, BPE's intermediate ones included.")] = 10_000,
    init: Annotated[Init, Option(help="Where the new embeddings come from.")] = Init.mean,
    score: Annotated[Score, Option(help="How candidates are ranked.")] = Score.kl,
    rule: Annotated[Rule, Option(help="strict also needs a candidate in the base corpus.")] = Rule.smoothed,
    min_count: Annotated[
        int | None, Option(min=1, help="Occurrences that a candidate needs: 5 if smoothed, 20 if strict.")
    ] = None,
    column: Annotated[
        str | None, Option(help="The column or JSON field with the text; its number if there is no header.")
    ] = None,
    base_column: Annotated[str | None, Option(help="The same for the base corpus, if it differs.")] = None,
    held_out: Annotated[
        str | None, Option(metavar="PATH", help="Text to measure on, not the domain's last tenth.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Count on this Dask cluster.")] = None,
    seed: Annotated[int, Option(min=0, max=2**31, help="For --teach, and every --init but mean.")] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier result in DIR.")] = False,
    teach: Annotated[
        bool, Option("--teach", help="Train the new embeddings on the text, to repair the model.")
    ] = False,
    teach_minutes: Annotated[
        float | None, Option(metavar="N", help="Teach for this long, and not for 10 minutes.")
    ] = None,
    inside_words: Annotated[
        bool | None, Option(help="Let tokens fire inside words too. The default for text without spaces.")
    ] = None,
) -> None:
    """Add a domain's words to a model's vocabulary, so that its texts take fewer tokens."""
    started = time.perf_counter()
    with Steps() as steps:
        domain_texts = _corpus(domain, column, out)
        base_texts = _corpus(base, base_column, out, column)
        held_out_texts = None if held_out is None else _corpus(held_out, None, out, column)

        import transformers

        from course_utils.adaptive import adapt_model
        from course_utils.adaptive.folder import check_destination
        from course_utils.adaptive.teach import MINUTES
        from course_utils.data import Corpus

        check_destination(out, overwrite)
        transformers.logging.disable_progress_bar()
        result = adapt_model(
            Watched(domain_texts, steps),
            Watched(base_texts, steps),
            model,
            tokens=tokens,
            init=init,
            score=score,
            rule=rule,
            min_count=min_count,
            held_out=held_out_texts,
            scheduler=scheduler,
            seed=seed,
            progress=steps.begin,
            inside_words=inside_words,
            teach=teach or teach_minutes is not None,
            teach_minutes=MINUTES if teach_minutes is None else teach_minutes,
            advance=steps.advance_to,
        )
        steps.begin("Saving")
        result.save(out, overwrite)
    print_top_tokens(result)
    for role, texts in {"domain": domain_texts, "base": base_texts, "held-out": held_out_texts}.items():
        if isinstance(texts, Corpus):
            console.out.print(printable(f"Read as {role} text: {texts.report()}"))
    print_figures(result, tokens, init, held_out)
    seconds = time.perf_counter() - started
    console.out.print(f"Time: {seconds:.0f} s. Wrote {out}, with tokens.tsv and summary.json.")
    print_harm(result)


def _corpus(source: str, column: str | None, out: Path, domain_column: str | None = None) -> Iterable[str]:
    """The files at a path or, if there are none, the data set of that name."""
    from course_utils.data import CATALOGUE, Corpus, load_documents

    if not source.strip():
        raise CourseError("the path of a corpus is empty.")
    if source in CATALOGUE and not Path(source).exists():
        return load_documents(source)
    corpus = Corpus(source, column)
    corpus.column = column or domain_column  # which plain text may ignore
    if any(file.resolve().is_relative_to(out.resolve()) for file in corpus.files):
        raise CourseError(f"{out} holds text of {source}, which writing there would destroy.")
    next(iter(corpus))  # a wrong column or an empty file shows now, and not after minutes of counting
    return corpus
