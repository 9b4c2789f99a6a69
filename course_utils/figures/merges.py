"""Lesson 01: byte-pair encoding, one merge at a time."""

import html
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import ipywidgets as widgets

from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_html, chips_picture, tint
from course_utils.figures.panel import Panel
from course_utils.figures.style import GREY, ORANGE, SKY, Picture
from course_utils.figures.tokens import counted
from course_utils.pieces import Piece, piece_of_bytes, token_bytes

STEPPER_LIMIT = 5_000  # characters
MAX_MERGES = 40


@dataclass(frozen=True)
class Stage:
    """A text after some merges. `candidates` are its commonest pairs with their counts, the winner first."""

    pieces: list[Piece]
    newest: int | None
    candidates: list[tuple[Piece, Piece, int]]

    def row(self, label: str) -> Row:
        colours = [_colour(part.id == self.newest, (part.id or 0) > 255) for part in self.pieces]
        return Row(label, self.pieces, counted(len(self.pieces), "token"), colours)

    @property
    def last(self) -> bool:
        return not self.candidates or self.candidates[0][2] < 2


def _colour(new: bool, merged: bool) -> str:
    return tint(ORANGE, 0.7) if new else tint(SKY if merged else GREY)


def stages(text: str) -> Iterator[Stage]:
    """The text as bytes, and then after each merge, until no pair occurs twice."""
    # One character stands for one id, so that a merge is a `str.replace`.
    symbols, newest = text.encode().decode("latin-1"), None
    raw = {chr(byte): bytes([byte]) for byte in range(256)}
    while True:
        shown = {symbol: piece_of_bytes(raw[symbol], ord(symbol)) for symbol in set(symbols)}
        ranked = sorted(Counter(pairwise(symbols)).items(), key=lambda entry: (-entry[1], entry[0]))
        candidates = [(shown[left], shown[right], count) for (left, right), count in ranked[:5]]
        stage = Stage([shown[symbol] for symbol in symbols], newest, candidates)
        yield stage
        if stage.last:
            return
        (left, right), newest = ranked[0][0], len(raw)
        raw[chr(newest)] = raw[left] + raw[right]
        symbols = symbols.replace(left + right, chr(newest))


def training_picture(text: str, merges: int = 8) -> Picture:
    """One row for each merge that BPE learns from `text`."""
    if len(text) > 200 or not 0 <= merges <= MAX_MERGES:
        raise CourseError(f"The figure takes up to 200 characters and {MAX_MERGES} merges. Try bpe_stepper.")
    history = list(islice(stages(text), merges + 1))
    rows = [history[0].row("bytes")]
    for before, after in pairwise(history):
        left, right, count = before.candidates[0]
        rows.append(after.row(f"{left.text} + {right.text}, seen {count} times"))
    title = (
        f"{counted(len(history) - 1, 'merge')}: the text shrinks from {len(history[0].pieces)} "
        f"to {counted(len(history[-1].pieces), 'token')}"
    )
    return chips_picture(
        rows, title, "Orange: the new token. Blue: an earlier merge. Grey: one byte. Ids below."
    )


def _stage_html(text: str, merges: int) -> str:
    history = list(islice(stages(text), merges + 1))
    stage = history[-1]
    pairs = ", ".join(f"{left.text} + {right.text} ({count})" for left, right, count in stage.candidates)
    verdict = "No pair occurs twice, so training stops." if stage.last else "The first of them merges next."
    told = f"Commonest pairs: {pairs or 'none'}. {verdict}"
    row = stage.row(f"After {counted(len(history) - 1, 'merge')}:")
    return f"{chips_html([row])}<div>{html.escape(told)}</div>"


def bpe_stepper(text: str) -> Panel:
    """A slider that trains BPE on whatever the reader types."""
    return Panel(_stage_html, text, STEPPER_LIMIT, widgets.IntSlider(0, 0, MAX_MERGES, description="merges"))


def learned_merges(backend: Any) -> list[tuple[str, str]]:
    """The merges of a `tokenizers.Tokenizer`, in the order in which they were learned."""
    return [(left, right) for left, right in json.loads(backend.to_str())["model"]["merges"]]


def replay_picture(tokenizer: Any, word: str) -> Picture:
    """The merges that a byte-level tokenizer such as GPT-2's applies to one word, in their order."""
    backend = tokenizer.backend_tokenizer
    words = backend.pre_tokenizer.pre_tokenize_str(word)
    if len(words) != 1 or len(word) > 50:
        raise CourseError("Give one word of up to 50 letters, with or without a space before it.")
    tokens, merges = list(words[0][0]), learned_merges(backend)

    def row(label: str, new: str = "") -> Row:
        parts = [piece_of_bytes(token_bytes(token)) for token in tokens]
        colours = [_colour(token == new, len(token) > 1) for token in tokens]
        return Row(label, parts, counted(len(parts), "token"), colours)

    rows = [row("bytes")]
    for number, pair in enumerate(merges):
        if pair in pairwise(tokens):
            while pair in (pairs := list(pairwise(tokens))):
                place = pairs.index(pair)
                tokens[place : place + 2] = ["".join(pair)]
            rows.append(row(f"merge {number:,}", "".join(pair)))
    title = f"{len(rows) - 1} of the {len(merges):,} merges touch this word, in the order of learning"
    return chips_picture(rows, title, "Orange: the new token. Blue: an earlier merge. Grey: one byte.")
