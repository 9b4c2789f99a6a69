"""Lesson 03: what a head computes, and what each position is asked to predict."""

from collections.abc import Sequence
from typing import Any

import torch
from matplotlib.patches import Rectangle
from torch import Tensor

from course_utils.errors import CourseError
from course_utils.figures.chips import Row, chips_html, tint, write
from course_utils.figures.matrices import draw_matrix, draw_sign
from course_utils.figures.panel import Panel
from course_utils.figures.style import BLUE, GREY, ORANGE, SKY, VERMILION, Picture, canvas, drawable, picture
from course_utils.pieces import Piece, piece, pieces

SURPRISE_LIMIT = 2_000  # characters
_DEEPEST = 12  # nats: a larger loss gets no stronger a colour


def head_picture(weight: Tensor, hidden: Tensor, bias: Tensor, tokens: Sequence[str]) -> Picture:
    """The scores of one hidden state, row by row."""
    logits = torch.addmv(bias, weight, hidden)
    best = int(logits.argmax())
    ratios = [len(hidden), 0.6, 1, 0.6, 1, 0.6, 1]
    figure, axes = canvas(1, 7, size=(6.6, 3.9), width_ratios=ratios)
    draw_matrix(axes[0], weight, "weight", tokens, framed=[best])
    draw_matrix(axes[2], hidden[:, None], "hidden", columns=[""])
    draw_matrix(axes[4], bias[:, None], "bias", columns=[""], framed=[best])
    draw_matrix(axes[6], logits[:, None], "logits", tokens, columns=[""], framed=[best])
    for axis, sign in zip(axes[1::2], "@+=", strict=True):
        draw_sign(axis, sign)
    axes[0].set(xlabel="dimension", ylabel="token")
    axes[6].yaxis.tick_right()
    axes[6].tick_params(length=0)
    title = f"Each row gives one token's score, and '{tokens[best]}' scores highest"
    figure.suptitle(title)
    scores = ", ".join(f"{token} {score:.1f}" for token, score in zip(tokens, logits, strict=True))
    return picture(figure, f"A matrix times a vector, plus a bias. {title}. Scores: {scores}.")


def _box(axis: Any, x: float, y: float, text: str, fill: str, height: float = 0.8) -> None:
    axis.add_patch(Rectangle((x - 0.47, y - height / 2), 0.94, height, facecolor=fill))
    write(axis, x, y, text, size=9, va="center")


def guesses_picture(tokenizer: Any, ids: Tensor, logits: Tensor) -> Picture:
    """The three likeliest tokens at each position of one text. The one that came next stands out."""
    figure, axis = canvas(size=(max(9.4, 0.95 * len(ids)), 3.6))
    top, tokens, hits, told = logits.softmax(-1).topk(3), ids.tolist(), 0, []
    for place, token_id in enumerate(tokens):
        _box(axis, place, 0, piece(tokenizer, token_id).text, tint(SKY))
        for rank, (chance, guess) in enumerate(
            zip(top.values[place], top.indices[place].tolist(), strict=True)
        ):
            came = tokens[place + 1 : place + 2] == [guess]
            hits += came
            text = f"{piece(tokenizer, guess).text}\n{chance:.0%}"
            label, colour = (f"{text} ✓", tint(ORANGE, 0.7)) if came else (text, tint(GREY, 0.3))
            _box(axis, place, rank + 1, label, colour)
        told.append(f"{piece(tokenizer, token_id).text}: {piece(tokenizer, int(top.indices[place, 0])).text}")
    title = (
        f"Every position guesses: {hits} of {len(ids) - 1} have the true next token (✓) in their top three"
    )
    axis.set(
        title=title, xlabel="position", xticks=range(len(ids)), xlim=(-0.5, len(ids) - 0.5), ylim=(3.5, -0.5)
    )
    axis.set_yticks(range(4), ["input", "1st guess", "2nd", "3rd"])
    return picture(figure, f"{title}. First guesses after each token: {'; '.join(told)}.")


def shift_picture(tokens: Sequence[str], pad: str) -> Picture:
    """One padded row, with an arrow from each position to its target."""
    figure, axis = canvas(size=(9.4, 3.0))
    graded = [place for place, target in enumerate(tokens[1:]) if target != pad]
    for place, token in enumerate(tokens):
        why = "no target" if place == len(tokens) - 1 else "target is\npadding"
        fill = tint(ORANGE, 0.7) if place in graded else tint(GREY)
        _box(axis, place, 0, "counts" if place in graded else why, fill, 0.55)
        _box(axis, place, 1.2, token, tint(GREY if token == pad else SKY), 0.55)
        if place + 1 < len(tokens):
            style = {"arrowstyle": "-|>", "color": "black" if place in graded else GREY}
            axis.annotate("", (place + 1, 0.92), (place, 0.28), arrowprops=style)
    title = f"Position t is graded on token t + 1: {len(graded)} of these {len(tokens)} positions count"
    axis.set(title=title, xlabel="position", xticks=range(len(tokens)))
    axis.set(xlim=(-0.5, len(tokens) - 0.5), ylim=(1.6, -0.4))
    axis.set_yticks([0, 1.2], ["logits", "ids"])
    return picture(figure, f"{title}. The row is {' '.join(tokens)}, and positions {graded} count.")


def surprise_picture(tokens: Sequence[Piece], losses: Sequence[float]) -> Picture:
    """The loss on each target token, and their mean."""
    figure, axis = canvas(size=(9.4, 3.6))
    axis.bar_label(axis.bar(range(len(tokens)), losses, color=BLUE), fmt="%.1f", padding=2)
    mean = sum(losses) / len(losses)
    axis.axhline(mean, color=ORANGE, linestyle="--", label=f"mean: {mean:.2f}", zorder=0)
    axis.set_xticks(range(len(tokens)), [drawable(token.text) for token in tokens], parse_math=False)
    ranked = [token.text for _, token in sorted(zip(losses, tokens, strict=True), key=lambda pair: pair[0])]
    title = f"The model is most surprised by {ranked[-1]}, and least by {ranked[0]}"
    axis.set_title(drawable(title), parse_math=False)
    axis.set(xlabel="target token", ylabel="loss (nats)")
    axis.margins(y=0.1)
    axis.legend(frameon=False)
    return picture(figure, f"Bar chart of the loss on each token. {title}. The mean is {mean:.2f} nats.")


def surprise_explorer(model: Any, tokenizer: Any, text: str) -> Panel:
    """Whatever the reader types, with each token coloured by the model's loss on it."""

    def render(typed: str) -> str:
        parts = pieces(tokenizer, typed)
        if not 2 <= len(parts) <= model.config.max_position_embeddings:
            raise CourseError(
                f"Type 2 to {model.config.max_position_embeddings:,} tokens, not {len(parts):,}."
            )
        with torch.no_grad():
            logits = model(torch.tensor([[part.id for part in parts]])).logits[0]
        losses = [
            float(row.logsumexp(0) - row[part.id]) for row, part in zip(logits, parts[1:], strict=False)
        ]
        below = ["–", *(f"{loss:.1f}" for loss in losses)]
        colours = [tint(GREY), *(tint(VERMILION, 0.8 * min(loss / _DEEPEST, 1)) for loss in losses)]
        note = "Each token is above its loss. Nothing predicts the first."
        return chips_html(
            [Row(f"Mean loss {sum(losses) / len(losses):.2f} nats.", parts, note, colours, below)]
        )

    panel = Panel(render, text, SURPRISE_LIMIT)
    # A run of the model for every key would fall behind the typing.
    panel.box.continuous_update = False
    return panel
