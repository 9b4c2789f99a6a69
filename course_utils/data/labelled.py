"""Readers for the files of the public data sets that have labels."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class LabelledText(NamedTuple):
    """A text with either one label, or a label for each of its words."""

    text: str
    label: str | tuple[str, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label,) if isinstance(self.label, str) else self.label


def read_json_lines(file: Path) -> Iterator[LabelledText]:
    """Read JSON Lines with the fields "text" and "label", as in ChemProt and SciERC."""
    with file.open(encoding="utf-8") as lines:
        yield from (LabelledText(row["text"], row["label"]) for row in map(json.loads, lines))


def read_reviews(file: Path) -> Iterator[LabelledText]:
    """Read IMDB's reviews, each labelled with its sentiment."""
    with file.open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            yield LabelledText(re.sub(r"(?:<br />)+", " ", row["Text"]), row["Sentiment"])


def read_ag_news(file: Path) -> Iterator[LabelledText]:
    """Read the titles and descriptions of AG News, each labelled with its topic."""
    with file.open(encoding="utf-8", newline="") as table:
        for topic, title, description in csv.reader(table):
            yield LabelledText(f"{title}\n{description}".replace("\\", " "), topic)


def read_conll(file: Path) -> Iterator[LabelledText]:
    """Read sentences in the CoNLL format: a word on each line, with its tag in the fourth column."""
    for sentence in file.read_text(encoding="utf-8").split("\n\n"):
        if rows := [row.split("\t") for row in sentence.splitlines() if row]:
            yield LabelledText(" ".join(row[0] for row in rows), tuple(row[3] for row in rows))
