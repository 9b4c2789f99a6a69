"""The labelled tasks: their splits, and the unlabelled text that adaptation may see for each."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from course_utils.data import fetch, hpo_terms, load_documents
from course_utils.data.labelled import Labelled, ag_news_rows, conll_sentences, json_lines, reviews

PHENOTYPE = "HP:0000118"  # its children are the organ systems
OVERLAP = 8  # words in a row


class Splits(NamedTuple):
    """Each in a fixed random order, so that its first n are a fair sample."""

    train: list[Labelled]
    dev: list[Labelled]
    test: list[Labelled]


@dataclass(frozen=True)
class Task:
    title: str
    metric: str
    read: Callable[[], Splits]
    corpora: tuple[str, ...]
    base: str = "wikipedia-en"


def _shuffled(examples: Iterable[Labelled]) -> list[Labelled]:
    examples = list(examples)
    random.Random(0).shuffle(examples)
    return examples


def _hpo() -> Splits:
    """A term's name, and its organ system if it has just one of the eight largest."""
    terms = {term.id: term for term in hpo_terms()}

    @cache
    def systems(id_: str) -> frozenset[str]:
        own = [terms[id_].name] if PHENOTYPE in terms[id_].parents else []
        return frozenset(own).union(*map(systems, terms[id_].parents))

    system = {term: min(systems(term.id)) for term in terms.values() if len(systems(term.id)) == 1}
    largest = dict(Counter(system.values()).most_common(8))
    train, held_out = (
        _shuffled(
            Labelled(t.name, label) for t, label in system.items() if label in largest and t.held_out == out
        )
        for out in (False, True)
    )
    return Splits(train, held_out[1000:], held_out[:1000])


def _hpo_fresh() -> Splits:
    """Training and test names from beyond the 3,000 that the other `hpo` tasks use."""
    train, dev, _ = _hpo()
    return Splits(train[4000:], dev, train[3000:4000])


def _published(name: str, reader: Callable[[Path], Iterable[Labelled]]) -> Splits:
    files = {file.stem: file for file in fetch(name)}
    return Splits(*(_shuffled(reader(files[split])) for split in Splits._fields))


def _ag_news() -> Splits:
    rows = _shuffled(ag_news_rows(fetch("ag-news-sample")[0]))
    return Splits(rows[1500:], rows[1000:1500], rows[:1000])


def _unlabelled(name: str) -> Splits:
    """A tenth of a corpus, on which to measure tokens saved and drift."""
    documents = _shuffled(Labelled(text, "") for text in load_documents(name))
    return Splits([], documents[: len(documents) // 10], [])


DEFAULT, MORE_LABELS, FRESH, LONG = "hpo", "hpo-more-labels", "hpo-fresh", "hpo-long"
TASKS = {
    DEFAULT: Task("organ systems", "macro-F1", _hpo, ("hpo",), "wikipedia-sample"),
    MORE_LABELS: Task("organ systems, more labels", "macro-F1", _hpo, ("hpo",), "wikipedia-sample"),
    FRESH: Task("organ systems, fresh names", "macro-F1", _hpo_fresh, ("hpo",), "wikipedia-sample"),
    LONG: Task("organ systems, trained longer", "macro-F1", _hpo_fresh, ("hpo",), "wikipedia-sample"),
    "chemprot": Task(
        "BioMed", "micro-F1", partial(_published, "chemprot", json_lines), ("craft", "chemprot")
    ),
    "scierc": Task("CS", "macro-F1", partial(_published, "scierc", json_lines), ("acl-abstracts", "scierc")),
    "ag-news": Task("News", "macro-F1", _ag_news, ("wikinews", "ag-news-sample")),
    "imdb": Task("Reviews", "macro-F1", partial(_published, "imdb-sample", reviews), ("imdb-sample",)),
    "ncbi-disease": Task(
        "disease names",
        "entity-F1",
        partial(_published, "ncbi-disease", conll_sentences),
        ("ncbi-disease",),
    ),
    "french": Task(
        "French", "", partial(_unlabelled, "taln-abstracts-fr"), ("taln-abstracts-fr",), "novels-fr"
    ),
    "japanese": Task(
        "Japanese", "", partial(_unlabelled, "wikipedia-ja"), ("wikipedia-ja",), "wikipedia-sample"
    ),
}


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def _runs(words: tuple[str, ...]) -> set[tuple[str, ...]]:
    return {words[start : start + OVERLAP] for start in range(len(words) - OVERLAP + 1)}


def without(documents: Iterable[str], held_out: Sequence[str]) -> list[str]:
    """The documents that share no eight words in a row with a held-out text, and have none as a sentence.

    >>> without(["Small head. Microcephaly.", "Severe microcephaly."], ["Microcephaly"])
    ['Severe microcephaly.']
    """
    whole = set(map(_words, held_out)) - {()}
    runs = set().union(*map(_runs, whole))
    return [
        text
        for text in documents
        if runs.isdisjoint(_runs(_words(text)))
        and whole.isdisjoint(map(_words, [text, *re.split(r"[.!?]\s|\n", text)]))
    ]


@cache
def domain_corpus(name: str) -> list[str]:
    """The task's corpora, less whatever overlaps its development or test texts."""
    _, dev, test = TASKS[name].read()
    documents = dict.fromkeys(text for corpus in TASKS[name].corpora for text in load_documents(corpus))
    return without(documents, [example.text for example in dev + test])
