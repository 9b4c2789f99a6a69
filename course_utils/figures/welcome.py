"""Lesson 00: the pipeline from text to text, and four eras' answers to one prompt."""

import textwrap
from collections.abc import Mapping
from typing import Any

import torch
from matplotlib.patches import Rectangle

from course_utils.errors import CourseError
from course_utils.figures.chips import tint, write
from course_utils.figures.style import (
    GREY,
    ORANGE,
    SERIES,
    SKY,
    Picture,
    canvas,
    drawable,
    picture,
    text_label,
)
from course_utils.pieces import piece, pieces, visible

MAX_TOKENS, MAX_CHARACTERS = 6, 70  # as many as fit across the figure


@torch.no_grad()
def _stages(model: Any, tokenizer: Any, prompt: str) -> list[tuple[str, str, list[str]]]:
    """Each stage's name, the step that leads to it, and its values."""
    parts = pieces(tokenizer, prompt)
    most = model.config.max_position_embeddings
    if not 1 <= len(parts) <= most:
        raise CourseError(f"The model reads 1 to {most:,} tokens, and the prompt has {len(parts):,}.")
    ids = torch.tensor([part.id for part in parts])
    output = model(ids[None], output_hidden_states=True)
    logits = output.logits[0, -1]
    best = logits.topk(3).indices.tolist()

    def last(cells: list[str]) -> list[str]:
        return (
            cells
            if len(cells) <= MAX_TOKENS
            else [f"{len(cells) - MAX_TOKENS + 1} more", *cells[1 - MAX_TOKENS :]]
        )

    def ending(text: str) -> list[str]:
        shown = drawable(visible(text).replace("␣", " "))
        return [shown if len(shown) <= MAX_CHARACTERS else f"…{shown[-MAX_CHARACTERS:]}"]

    def vectors(rows: torch.Tensor) -> list[str]:
        return last([f"{row[0]:z.2f} {row[1]:z.2f} …" for row in rows])

    def leaders(values: torch.Tensor, style: str) -> list[str]:
        """In one cell, so that they don't seem to belong to the tokens above them."""
        shown = (f"{piece(tokenizer, i).text} {values[i]:{style}}" for i in best)
        return [f"{',  '.join(shown)},  and {len(values) - 3:,} more"]

    return [
        ("text", "", ending(prompt)),
        ("tokens", "tokenizer: lesson 01", last([f"{part.text} {part.id}" for part in parts])),
        ("vectors", "embedding: lesson 02", vectors(model.get_input_embeddings()(ids))),
        (
            "hidden states",
            "body, which mixes in the context: lesson 08",
            vectors(output.hidden_states[-1][0]),
        ),
        ("scores for the\nnext token", "head, on the last state alone: lesson 03", leaders(logits, ".1f")),
        ("probabilities", "softmax: lesson 04", leaders(logits.softmax(-1), ".1%")),
        ("text", "decoding: lesson 05", ending(prompt + tokenizer.decode(best[:1]))),
    ]


def pipeline_picture(model: Any, tokenizer: Any, prompt: str) -> Picture:
    """One step of a real model, with the real values at every stage."""
    stages = _stages(model, tokenizer, prompt)
    figure, axis = canvas(size=(9.4, 6.2))
    for level, (_, step, cells) in enumerate(stages):
        fill = tint(SKY if level < 3 else GREY if level == 3 else ORANGE)
        for place, cell in enumerate(cells):
            width = 1 / len(cells)
            axis.add_patch(
                Rectangle((place * width + 0.003, level - 0.24), width - 0.006, 0.48, facecolor=fill)
            )
            write(axis, (place + 0.5) * width, level, cell, size=11 if len(cells) < 5 else 9)
        if step:
            is_head = level == 4
            x = 1 - 0.5 / len(stages[3][2]) if is_head else 0.5
            axis.annotate("", (x, level - 0.25), (x, level - 0.75), arrowprops={"arrowstyle": "-|>"})
            axis.text(
                x + (-0.02 if is_head else 0.02),
                level - 0.5,
                step,
                va="center",
                ha="right" if is_head else "left",
            )
    axis.annotate(
        "", (1, 0), (1, 6), arrowprops={"arrowstyle": "-|>", "connectionstyle": "bar,fraction=0.05"}
    )
    axis.text(1.055, 3, "and again, for the next token", rotation=-90, va="center")
    title = "From text to text: the way in (blue), the body (grey) and the way out (orange)"
    axis.set(title=title, xlim=(0, 1.08), ylim=(6.4, -0.4), xticks=[])
    axis.set_yticks(range(len(stages)), [name for name, _, _ in stages], size=11)
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)
    told = "; ".join(f"{name}: {', '.join(cells)}" for name, _, cells in stages)
    return picture(figure, f"Flow chart. {title}. {told}.")


def eras_picture(guesses: Mapping[str, Mapping[str, float]], title: str) -> Picture:
    """Each model's five likeliest next words."""
    figure, axes = canvas(1, len(guesses), size=(9.4, 3.2), squeeze=False, sharex=True)
    told = []
    for place, (axis, (name, chances)) in enumerate(zip(axes[0], guesses.items(), strict=True)):
        best = sorted(chances, key=lambda word: -chances[word])[:5]
        bars = axis.barh(
            range(len(best)), [chances[word] for word in best], color=SERIES[place % len(SERIES)]
        )
        axis.bar_label(bars, fmt="{:.0%}", padding=2)
        axis.set_yticks(range(len(best)), [text_label(word) for word in best])
        axis.set(xlabel="probability", ylim=(4.6, -0.6))
        if not best:
            axis.text(0.5, 0.5, "no answer", ha="center", transform=axis.transAxes)
        axis.set_title(name, size=11)
        axis.margins(x=0.35)
        told.append(f"{name}: " + ", ".join(f"{word} {chances[word]:.0%}" for word in best))
    axes[0, 0].set_ylabel("next word")
    figure.suptitle(textwrap.fill(drawable(title), 90), parse_math=False)
    return picture(figure, f"Bar charts. {title}. {'; '.join(told)}.")
