"""Lesson 09: scored spellings, conversations as tokens, and distributions side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_html, chips_picture, tint
from course_utils.figures.lattice import Lattice
from course_utils.figures.panel import Panel
from course_utils.figures.style import GREY, ORANGE, SKY, Picture, canvas, picture, token_label
from course_utils.figures.tokens import counted
from course_utils.pieces import Piece, piece, pieces

MAX_PATHS = 100_000


def cuts_picture(tokenizers: Mapping[str, Any], texts: Sequence[str], title: str) -> Picture:
    """Each text under each tokenizer."""
    cuts = [(name, pieces(tokenizer, text)) for text in texts for name, tokenizer in tokenizers.items()]
    rows = [Row(name, parts, counted(len(parts), "token"), below=[""] * len(parts)) for name, parts in cuts]
    return chips_picture(rows, title, "Each chip is a token. ␣ and ▁ stand for a space.")


def scored_paths_picture(word: str, scores: Mapping[str, float], shown: int = 5) -> Picture:
    """The best few paths through a word's lattice, found by trying all of them."""
    lattice = Lattice(word, scores)
    if not 0 < lattice.ways[0] <= MAX_PATHS:
        raise CourseError(
            f"{word!r} has {lattice.ways[0]:,} spellings, and this figure ranks 1 to {MAX_PATHS:,}."
        )
    paths = [[word[i:j] for i, j in lattice.path(rank)] for rank in range(lattice.ways[0])]
    ranked = sorted(((sum(map(scores.__getitem__, path)), path) for path in paths), reverse=True)
    rows = [
        Row(
            f"sum {total:.1f}",
            list(map(Piece, path)),
            colours=[tint(SKY) if rank else tint(ORANGE, 0.7)] * len(path),
            below=[f"{scores[token]:.1f}" for token in path],
        )
        for rank, (total, path) in enumerate(ranked[:shown])
    ]
    title = f"The best {len(rows)} of {len(paths):,} spellings: Unigram takes the highest sum"
    return chips_picture(rows, title, "Each token stands above its log-probability.")


def chat_picture(tokenizer: Any, ids: Sequence[int], mask: Sequence[int]) -> Picture:
    """A conversation with a row for each turn, and the tokens that the loss counts."""
    starts = [place for place, i in enumerate(ids) if i == ids[0]]
    rows = [
        Row(
            f"turn {number}",
            [piece(tokenizer, i) for i in ids[start:end]],
            colours=[tint(ORANGE, 0.7) if counts else tint(GREY) for counts in mask[start:end]],
            below=[str(int(counts)) for counts in mask[start:end]],
        )
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(ids)], strict=True), 1)
    ]
    title = f"The model reads all {len(ids)} tokens, and is trained to write {sum(mask)} of them"
    return chips_picture(rows, title, "Each token stands above its entry in the loss mask.")


def forgery_explorer(tokenizer: Any, text: str) -> Panel:
    """A user's message, tokenized with its special tokens obeyed and with them taken as text."""

    def render(typed: str) -> str:
        obeyed = [piece(tokenizer, i) for i in tokenizer.encode(typed, add_special_tokens=False)]
        forged = counted(sum(part.kind == "special" for part in obeyed), "special token")
        return chips_html(
            [Row("By default:", obeyed, forged), Row("As text:", pieces(tokenizer, typed), "none")]
        )

    return Panel(render, text, 2000)


def shares_picture(tokens: Sequence[str], shares: Mapping[str, Sequence[float]], title: str) -> Picture:
    """Several distributions over the same few tokens."""
    figure, axis = canvas()
    width = 0.8 / len(shares)
    for place, ((name, own), hatch) in enumerate(zip(shares.items(), ("", "//", "", ".."), strict=False)):
        x = np.arange(len(tokens)) - 0.4 + (place + 0.5) * width
        bars = axis.bar(x, own, width * 0.92, label=name, hatch=hatch, edgecolor="white")
        axis.bar_label(bars, fmt="%.2f", size=9)
    axis.set_xticks(range(len(tokens)), list(map(token_label, tokens)))
    axis.set(title=title, xlabel="token", ylabel="probability")
    axis.margins(y=0.1)
    figure.legend(frameon=False, loc="outside lower center", ncols=len(shares))
    told = "; ".join(f"{name}: {', '.join(f'{share:.2f}' for share in own)}" for name, own in shares.items())
    return picture(figure, f"Bar chart. {title}. For {', '.join(tokens)}: {told}.")
