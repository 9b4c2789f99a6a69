"""Readers for the public sets that carry labels."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Labelled(NamedTuple):
    text: str
    label: str | tuple[str, ...]  # one for the text, or one for each of its words


def json_lines(file: Path) -> Iterator[Labelled]:
    with file.open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            yield Labelled(row["text"], row["label"])


def reviews(file: Path) -> Iterator[Labelled]:
    with file.open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            yield Labelled(re.sub(r"(?:<br />)+", " ", row["Text"]), row["Sentiment"])


def ag_news_rows(file: Path) -> Iterator[Labelled]:
    with file.open(encoding="utf-8", newline="") as table:
        for topic, title, description in csv.reader(table):
            yield Labelled(f"{title}\n{description}".replace("\\", " "), topic)


def conll_sentences(file: Path) -> Iterator[Labelled]:
    for sentence in file.read_text(encoding="utf-8").split("\n\n"):
        if rows := [row.split("\t") for row in sentence.splitlines() if row]:
            yield Labelled(" ".join(row[0] for row in rows), tuple(row[3] for row in rows))
