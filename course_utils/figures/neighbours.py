"""Lesson 02: which tokens lie near each other in a real model's embedding."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import ipywidgets as widgets
import torch
from sklearn.manifold import TSNE
from torch import Tensor

from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_html, chips_picture, tint
from course_utils.figures.panel import Panel
from course_utils.figures.style import GREY, ORANGE, SERIES, SKY, Picture, canvas, drawable, picture
from course_utils.pieces import Piece, piece, pieces, spell

EXPLORER_LIMIT = 200  # characters
MEASURES = ("cosine", "dot product", "distance")


def single_id(tokenizer: Any, word: str) -> int:
    """The id of a word that is one token."""
    ids = tokenizer.encode(word, add_special_tokens=False)
    if len(ids) != 1:
        raise CourseError(
            f"{word!r} is {len(ids)} tokens ({spell(tokenizer, word)}), so it has no row of its own. "
            "Try a commoner word, with a space before it."
        )
    return int(ids[0])


def _ranked(weight: Tensor, token_id: int, measure: str, count: int) -> list[tuple[int, float]]:
    """The other rows that are nearest by `measure`, each with its value."""
    if measure not in MEASURES:
        raise CourseError(f"There is no measure {measure!r}. Choose among {', '.join(MEASURES)}.")
    weight = weight.detach()
    values, lengths = weight @ weight[token_id], weight.norm(dim=1)
    if measure == "cosine":
        values = values / (lengths * lengths[token_id]).clamp(min=1e-12)
    elif measure == "distance":
        values = (lengths**2 + lengths[token_id] ** 2 - 2 * values).clamp(min=0).sqrt()
    best = values.topk(min(count + 1, len(values)), largest=measure != "distance").indices.tolist()
    return [(other, float(values[other])) for other in best if other != token_id][:count]


def neighbours_picture(weight: Tensor, tokenizer: Any, words: Sequence[str], title: str) -> Picture:
    """Each word's six nearest tokens by cosine."""
    rows = []
    for token_id in (single_id(tokenizer, word) for word in words):
        near = [piece(tokenizer, other) for other, _ in _ranked(weight, token_id, "cosine", 6)]
        own = piece(tokenizer, token_id)
        rows.append(Row(f"{own.text} {token_id}", near, colours=[tint(SKY)] * len(near)))
    return chips_picture(
        rows, title, "The nearest rows of the matrix, nearest first, above their ids. ␣ is a space."
    )


def measures_picture(weight: Tensor, tokenizer: Any, word: str, count: int = 8) -> Picture:
    """One word's nearest tokens by each measure. Those that cosine would not choose stand out."""
    token_id = single_id(tokenizer, word)
    found = {name: [other for other, _ in _ranked(weight, token_id, name, count)] for name in MEASURES}
    rows = [
        Row(
            name,
            [piece(tokenizer, other) for other in ids],
            colours=[tint(SKY) if other in found["cosine"] else tint(ORANGE, 0.7) for other in ids],
        )
        for name, ids in found.items()
    ]
    shared = len(set.intersection(*map(set, found.values())))
    title = f"The three measures agree on {shared} of the {count} tokens nearest to {drawable(word)!r}"
    return chips_picture(rows, title, "Nearest first. Orange: not among the neighbours by cosine.")


def neighbour_explorer(weight: Tensor, tokenizer: Any, text: str) -> Panel:
    """The neighbours of each token that the reader types."""

    @cache  # each key that is typed changes one token, and a search reads the whole matrix
    def row(part: Piece, measure: str) -> Row:
        near = dict(_ranked(weight, int(part.id or 0), measure, 10))
        parts, values = [piece(tokenizer, other) for other in near], [f"{v:.2f}" for v in near.values()]
        return Row(part.text, parts, f"by {measure}", [tint(SKY)] * len(parts), values)

    def render(typed: str, measure: str) -> str:
        return chips_html(row(part, measure) for part in dict.fromkeys(pieces(tokenizer, typed)))

    return Panel(render, text, EXPLORER_LIMIT, widgets.Dropdown(options=MEASURES, description="measure"))


def map_picture(weight: Tensor, tokenizer: Any, words: Sequence[str], size: int = 2000) -> Picture:
    """A t-SNE map of `words` and of the first `size` whole-word tokens, with five neighbours of each word."""
    if not words or size < 10:
        raise CourseError("A map needs a word to mark, and at least 10 tokens.")
    marked = [single_id(tokenizer, word) for word in words]
    tokens = tokenizer.convert_ids_to_tokens(range(len(weight)))
    whole = [number for number, token in enumerate(tokens) if re.fullmatch("Ġ[A-Za-z]{3,}", token)]
    ids = list(dict.fromkeys(marked + whole[:size]))
    vectors = torch.nn.functional.normalize(weight.detach()[ids], dim=1)
    tsne = TSNE(perplexity=min(30, len(ids) // 3), metric="cosine", max_iter=500, random_state=0)
    xy = tsne.fit_transform(vectors.numpy())

    figure, axis = canvas(size=(9.4, 6.4))
    axis.scatter(*xy.T, s=6, color=GREY, lw=0)
    # Labels stand in two columns, each in the order of its points, so that they never overlap.
    by_x = sorted({ids.index(token_id) for token_id in marked}, key=lambda place: xy[place, 0])
    told: list[str] = []
    for side, column in ((0.085, by_x[: len(by_x) // 2]), (0.915, by_x[len(by_x) // 2 :])):
        for slot, place in enumerate(sorted(column, key=lambda place: xy[place, 1])):
            near = [other for other, _ in _ranked(vectors, place, "cosine", 5)]
            colour = SERIES[len(told) % len(SERIES)]
            own, *rest = (drawable(piece(tokenizer, ids[p]).text.lstrip("␣")) for p in [place, *near])
            axis.scatter(*xy[[place, *near]].T, s=34, color=colour, edgecolor="black", lw=0.5, zorder=3)
            axis.annotate(
                "\n".join([f"{own}:", *rest]),
                xy[place],
                (side, (slot + 0.5) / len(column)),
                textcoords="axes fraction",
                bbox={"facecolor": tint(colour, 0.25), "edgecolor": colour},
                arrowprops={"arrowstyle": "-", "color": colour},
                **{"ha": "center", "va": "center", "size": 10, "parse_math": False},
            )
            told.append(f"{own}: {', '.join(rest)}")
    title = f"{len(ids):,} words, {weight.shape[1]} dimensions pressed into two: words of a kind gather"
    axis.set(title=title, xlabel="t-SNE 1 (no unit)", ylabel="t-SNE 2 (no unit)", xticks=[], yticks=[])
    axis.margins(x=0.28, y=0.03)
    return picture(figure, f"Scatter plot. {title}. Nearest on the list are, for {'; for '.join(told)}.")
