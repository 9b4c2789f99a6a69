"""`course adapt`: its options, its progress and its summary. The work is in course_utils.adaptive."""

import time
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from typer import Option

from course_utils import console
from course_utils.errors import CourseError

if TYPE_CHECKING:
    from course_utils.adaptive import Adaptation

Init = StrEnum("Init", ["mean", "projection", "random", "distill"])
Score = StrEnum("Score", ["kl", "pmi", "frequency"])
Rule = StrEnum("Rule", ["smoothed", "strict"])

CORPUS = "a file or folder of text, JSON Lines, CSV or TSV, gzipped or not; or a data set's name"
TOP = 10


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
        str | None, Option(metavar="PATH", help="Text to measure savings on, not the domain's last tenth.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Count on this Dask cluster.")] = None,
    seed: Annotated[int, Option(min=0, max=2**31, help="For every --init but mean.")] = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier result in DIR.")] = False,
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
        )
        steps.begin("Saving")
        result.save(out, overwrite)
    _print_top_tokens(result)
    _print_figures(result, tokens, init, held_out)
    console.out.print(
        f"Time: {time.perf_counter() - started:.0f} s. Wrote {out}, with every new token in tokens.tsv."
    )
    console.out.print("Fewer tokens need not mean better accuracy: fine-tune both models, and compare them.")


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


class Steps(Progress):
    """A line a step on standard error. A terminal also shows the step's time and the text read so far."""

    def __init__(self) -> None:
        columns = SpinnerColumn(), TextColumn("{task.fields[read]}"), TimeElapsedColumn()
        super().__init__(*columns, console=console.err, transient=True, disable=not console.err.is_terminal)
        self.step = self.add_task("", read="")
        self.characters = 0

    def begin(self, name: str) -> None:
        console.err.print(f"{name} ...")
        self.characters = 0
        self.reset(self.step, read="")

    def read(self, characters: int) -> None:
        before, self.characters = self.characters, self.characters + characters
        if before // 100_000 != self.characters // 100_000:
            self.update(self.step, read=f"{self.characters / 1e6:,.1f} million characters")


class Watched:
    """Texts that report how much of them has been read."""

    def __init__(self, texts: Iterable[str], steps: Steps) -> None:
        self.texts, self.steps = texts, steps

    def __iter__(self) -> Iterator[str]:
        for text in self.texts:
            self.steps.read(len(text))
            yield text


def _printable(token: str) -> str:
    """Without control characters, which a terminal would obey, and with ? for what it cannot encode."""
    text, encoding = "".join(filter(str.isprintable, token)).strip(), console.out.encoding
    return text.encode(encoding, "replace").decode(encoding)


def _print_top_tokens(result: "Adaptation") -> None:
    table = Table("top tokens", "old pieces", box=None)
    for heading in ("in domain", "in base", "score"):
        table.add_column(heading, justify="right")
    for pieces, found in sorted(result.tokens.items(), key=lambda token: -token[1].score)[:TOP]:
        word = _printable(result.tokenizer.decode(list(pieces)))
        parts = [_printable(result.tokenizer.decode([piece])) for piece in pieces]
        counts = f"{found.domain_count:,}", f"{found.base_count:,}"
        table.add_row(word, "|".join(parts), *counts, f"{found.score:,.2f}")
    console.out.print("", table, "", sep="\n")


def _print_figures(result: "Adaptation", asked: int, init: str, held_out: str | None) -> None:
    from course_utils.adaptive import tokenizer_kind

    say, added, saved = console.out.print, len(result.tokens), result.savings
    fewer = f", fewer than the {asked:,} asked for: there are no more candidates" if added < asked else ""
    say(f"Tokens added: {added:,}{fewer}.")
    if init == "projection":
        say(f"Rows: {result.projected:,} projected; {added - result.projected:,} too rare, given the mean.")
    if saved.before:
        text = held_out or "the domain's last tenth, with tokens chosen from the rest"
        say(
            f"Tokens saved on held-out text: {saved.share:.1%}, "
            f"from {saved.before:,} to {saved.after:,} ({text})."
        )
        if tokenizer_kind(result.tokenizer) != "BPE":
            say(f"Words that grew there, taking more tokens than before: {saved.grown:,} of {saved.words:,}.")
    else:
        say("Tokens saved on held-out text: not measured, as none could be set aside. Use --held-out.")
    before = result.model.num_parameters() - result.parameters_added
    say(f"Parameters added: {result.parameters_added:,} ({result.parameters_added / before:.1%}).")
