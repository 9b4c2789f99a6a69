"""Lesson 02: looking rows up, their gradients, three kinds of nearness, and pooling."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from course_utils.figures.matrices import draw_matrix, draw_sign
from course_utils.figures.style import BLUE, ORANGE, Picture, canvas, picture


def _numbered(tokens: Sequence[str]) -> list[str]:
    return [f"{token} ({number})" for number, token in enumerate(tokens)]


def lookup_picture(weight: Tensor, tokens: Sequence[str], ids: Sequence[int]) -> Picture:
    """One-hot rows, times the embedding matrix, and the rows that come out."""
    size, dim = weight.shape
    figure, axes = canvas(1, 5, size=(9.4, 3.9), width_ratios=[size, 0.7, dim, 0.7, dim])
    one_hot, text = torch.eye(size)[list(ids)], [tokens[i] for i in ids]
    draw_matrix(axes[0], one_hot, "the text, one-hot", text)
    draw_sign(axes[1], "@")
    draw_matrix(axes[2], weight, "the embedding", _numbered(tokens), framed=set(ids))
    draw_sign(axes[3], "=")
    draw_matrix(axes[4], one_hot @ weight, "its vectors", text)
    for axis, name in zip(axes[::2], ("id", "dimension", "dimension"), strict=True):
        axis.set_xlabel(name)
    title = "Each 1 picks one row of the embedding"
    figure.suptitle(title)
    return picture(figure, f"A matrix product. {title}: the text '{' '.join(text)}' gets rows {list(ids)}.")


def gradient_picture(gradients: Mapping[str, Tensor], tokens: Sequence[str], title: str) -> Picture:
    """Gradients of an embedding matrix side by side, with a frame round each row that is not zero."""
    figure, axes = canvas(1, len(gradients), size=(3 + 3 * len(gradients), 3.9), squeeze=False)
    told = []
    for axis, (name, gradient) in zip(axes[0], gradients.items(), strict=True):
        moved = gradient.any(dim=1).nonzero().flatten().tolist()
        draw_matrix(axis, gradient, name, _numbered(tokens), framed=moved, decimals=2)
        axis.set(xlabel="dimension", ylabel="token and id")
        told.append(f"{name}: the rows that are not zero are {', '.join(tokens[i] for i in moved) or 'none'}")
    figure.suptitle(title)
    return picture(figure, f"{title}. {'; '.join(told)}.")


def nearness_picture(query: Tensor, others: Mapping[str, Tensor]) -> Picture:
    """Which of some 2-D vectors is nearest to `query`, by each of three measures."""
    points, names = torch.stack(list(others.values())), list(others)
    measures = {
        "largest dot product": points @ query,
        "smallest distance": (points - query).norm(dim=1),
        "largest cosine": torch.cosine_similarity(points, query[None]),
    }
    figure, axes = canvas(1, 3, size=(9.4, 4.6), sharey=True)
    figure.set_layout_engine("compressed")
    corners, told = torch.cat([points, query[None], torch.zeros(1, 2)]), []
    for axis, (measure, scores) in zip(axes, measures.items(), strict=True):
        winner = names[int(scores.argmin() if "smallest" in measure else scores.argmax())]
        arrows = [("query", query, "black")]
        arrows += [
            (f"{name}: {score:.2f}", point, ORANGE if name == winner else BLUE)
            for name, point, score in zip(names, points, scores, strict=True)
        ]
        for label, point, colour in arrows:
            style = {"arrowstyle": "-|>", "color": colour, "lw": 3 if colour == ORANGE else 1.3, "shrinkB": 0}
            axis.annotate("", point.tolist(), (0, 0), arrowprops=style)
            axis.annotate(label, point.tolist(), (4, -4), textcoords="offset points")
        axis.set(xlim=(float(corners[:, 0].min()), float(corners[:, 0].max()) + 1.8), xlabel="dimension 0")
        axis.set(ylim=(float(corners[:, 1].min()), float(corners[:, 1].max()) + 0.4), aspect="equal")
        told.append(f"{measure}: {winner}")
        axis.set_title(told[-1], size=11)
    axes[0].set_ylabel("dimension 1")
    title = "Which vector is nearest to the query depends on the measure"
    figure.suptitle(title)
    return picture(figure, f"Arrows in a plane. {title}. {'; '.join(told)}.")


def padding_picture(paddings: Sequence[int], cosines: Sequence[float]) -> Picture:
    """How alike two texts look as more padding enters their means. The first of `paddings` is 0."""
    figure, axis = canvas()
    axis.plot(paddings, cosines, "o-", label="mean of all positions", clip_on=False)
    axis.axhline(cosines[0], color=ORANGE, linestyle="--", label="mean of the real tokens")
    title = f"Padding that is averaged in moves the cosine from {cosines[0]:.2f} to {cosines[-1]:.2f}"
    axis.set(title=title, xlabel="padding tokens after each text", ylabel="cosine of the two means")
    axis.legend(frameon=False, loc="center right")
    return picture(figure, f"Line chart. {title}, at {paddings[-1]} padding tokens.")
