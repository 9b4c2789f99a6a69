"""The five steps in a row: what `course adapt` runs."""

import csv
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from course_utils.adaptive.choose import choose_sequences
from course_utils.adaptive.count import count_texts
from course_utils.adaptive.distill import distilled_rows
from course_utils.adaptive.extend import extend_model, extend_tokenizer
from course_utils.adaptive.folder import open_model, open_tokenizer, whole_folder
from course_utils.adaptive.initialize import mean_rows, random_rows
from course_utils.adaptive.kinds import Ids, tokenizer_kind
from course_utils.adaptive.projection import project, projected_rows, train_vectors
from course_utils.adaptive.savings import Ending, Savings, measure_savings
from course_utils.adaptive.score import MIN_COUNT, SCORES, Candidate, require_one_of, score_sequences
from course_utils.data import wikipedia_articles
from course_utils.errors import CourseError

INITIALIZATIONS = ("mean", "projection", "random", "distill")


class NothingToAdd(CourseError):
    """No sequence in the domain qualifies as a token."""


@dataclass(frozen=True)
class Adaptation:
    model: Any
    tokenizer: Any
    tokens: dict[Ids, Candidate]  # the new ones, in the order of their ids
    savings: Savings
    parameters_added: int
    projected: int  # how many rows came from word2vec

    @property
    def first_id(self) -> int:
        return len(self.tokenizer) - len(self.tokens)

    def save(self, out: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the model, its tokenizer and tokens.tsv."""
        with whole_folder(Path(out), overwrite) as folder:
            try:
                self.model.save_pretrained(folder)
            except SafetensorError as error:  # how a full disk is reported
                raise CourseError(f"could not write {out}: {error}") from error
            self.tokenizer.save_pretrained(folder)
            for weights in folder.glob("*.safetensors"):  # which are written for their owner's eyes only
                shutil.copymode(folder / "config.json", weights)
            # A token starts with Ġ or ▁ or, in WordPiece, holds no punctuation; none holds white space.
            # So none needs quoting or reads as a formula, and a line can be split at its tabs.
            with (folder / "tokens.tsv").open("w", encoding="utf-8", newline="") as file:
                table = csv.writer(file, delimiter="\t", quotechar=None, lineterminator="\n")
                table.writerow(["id", "token", "pieces", *Candidate._fields])
                for i, (pieces, candidate) in enumerate(self.tokens.items(), self.first_id):
                    token = self.tokenizer.convert_ids_to_tokens(i)
                    table.writerow([i, token, " ".join(map(str, pieces)), *candidate])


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
    progress: Callable[[str], None] = lambda step: None,
) -> Adaptation:
    """Adapt a model, by name or folder, to some texts: a list or a `Corpus`, as they may be read twice.

    Savings are measured on `held_out`. Without it, they are measured on the domain's last tenth, with tokens
    chosen from the rest; the tokens that the model gets are always chosen from all of the domain.
    """
    require_one_of("init", init, INITIALIZATIONS)
    require_one_of("score", score, SCORES)
    require_one_of("rule", rule, MIN_COUNT)
    if tokens < 1:
        raise CourseError(f"the number of tokens must be at least 1, not {tokens}.")
    if any(isinstance(texts, str | Iterator) for texts in (domain, base)):
        raise CourseError("give a corpus as a list of texts, or as Corpus(path).")

    progress("Loading the tokenizer")
    tokenizer = open_tokenizer(model)
    tokenizer_kind(tokenizer)
    progress("Counting the domain corpus")
    ending = Ending(domain)
    domain_counts = count_texts(ending, tokenizer, scheduler=scheduler)
    progress("Counting the base corpus")
    base = wikipedia_articles() if base is None else base
    base_counts = count_texts(base, tokenizer, scheduler=scheduler)

    def choose(counts: Counter[Ids]) -> dict[Ids, Candidate]:
        candidates = score_sequences(counts, base_counts, score, rule, min_count)
        return {
            sequence: candidates[sequence] for sequence in choose_sequences(candidates, tokenizer, tokens)
        }

    progress("Choosing tokens")
    chosen = choose(domain_counts)
    if not chosen:
        raise NothingToAdd(_nothing_to_add(rule, min_count or MIN_COUNT[rule], tokenizer))
    sequences = list(chosen)
    extended = extend_tokenizer(tokenizer, sequences)

    progress("Measuring on held-out text")
    if held_out is None:
        last_tenth = [ending.last_tenth()]
        domain_counts.subtract(count_texts(last_tenth, tokenizer))
        savings = measure_savings(
            last_tenth, tokenizer, extend_tokenizer(tokenizer, list(choose(domain_counts)))
        )
    else:
        savings = measure_savings(held_out, tokenizer, extended)

    progress("Loading the model")
    network = open_model(model)
    weight, size, first_id = network.get_input_embeddings().weight, network.num_parameters(), len(tokenizer)
    if len(weight) < first_id:
        raise CourseError(f"{model} has {len(weight):,} embeddings, but its tokenizer has {first_id:,} ids.")
    projected = {}
    if init == "projection":
        progress("Training word2vec on both corpora")
        projected = project(*train_vectors(domain, base, extended, tokenizer, seed), weight)
        rows = projected_rows(weight, sequences, projected, first_id)
    elif init == "random":
        rows = random_rows(weight, len(sequences), getattr(network.config, "initializer_range", 0.02), seed)
    elif init == "distill":
        rows = distilled_rows(network, sequences, extended, domain, seed=seed, progress=progress)
    else:
        rows = mean_rows(weight, sequences)
    extend_model(network, sequences, rows, first_id)
    added = network.num_parameters() - size
    return Adaptation(network, extended, chosen, savings, added, sum(i >= first_id for i in projected))


def _nothing_to_add(rule: str, least: int, tokenizer: Any) -> str:
    where = "in each corpus" if rule == "strict" else "in the domain corpus"
    space = ", follow a space" if tokenizer_kind(tokenizer) == "BPE" else ""
    other_rule = ", use --rule smoothed" if rule == "strict" else ""
    return (
        f"there is no token to add. A word must be cut into pieces{space}, occur {least} times {where}, and "
        f"have a positive score. Bring more text{other_rule}, or lower --min-count."
    )
