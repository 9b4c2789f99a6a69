"""Lesson 00: the pipeline from text to text, and four eras' answers to one prompt."""

from collections.abc import Mapping
from typing import Any

import torch
from matplotlib.patches import Rectangle

from course_utils.errors import CourseError
from course_utils.figures.chips import drawable, tint, write
from course_utils.figures.style import GREY, ORANGE, SERIES, SKY, Picture, canvas, picture
from course_utils.pieces import piece, pieces

MAX_TOKENS = 6  # as many as fit across the figure


@torch.no_grad()
def _stages(model: Any, tokenizer: Any, prompt: str) -> list[tuple[str, str, list[str]]]:
    """Each stage's name, the step that leads to it, and its values."""
    parts = pieces(tokenizer, prompt)
    if not 1 <= len(parts) <= MAX_TOKENS:
        raise CourseError(
            f"The figure has room for 1 to {MAX_TOKENS} tokens, and the prompt has {len(parts)}."
        )
    ids = torch.tensor([part.id for part in parts])
    output = model(ids[None], output_hidden_states=True)
    logits = output.logits[0, -1]
    best = logits.topk(3).indices.tolist()

    def vectors(rows: torch.Tensor) -> list[str]:
        return [f"{row[0]:z.2f} {row[1]:z.2f} …" for row in rows]

    def leaders(values: torch.Tensor, style: str) -> list[str]:
        return [
            *(f"{piece(tokenizer, i).text} {values[i]:{style}}" for i in best),
            f"{len(values) - 3:,} more",
        ]

    return [
        ("text", "", [prompt]),
        ("tokens", "tokenizer: lesson 01", [f"{part.text} {part.id}" for part in parts]),
        ("vectors", "embedding: lesson 02", vectors(model.get_input_embeddings()(ids))),
        ("hidden states", "the model's body: mixes in the context", vectors(output.hidden_states[-1][0])),
        ("scores", "head, on the last state: lesson 03", leaders(logits, ".1f")),
        ("probabilities", "softmax: lesson 04", leaders(logits.softmax(-1), ".1%")),
        ("text", "decoding: lesson 05", [prompt + tokenizer.decode(best[:1])]),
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
            axis.annotate("", (0.5, level - 0.25), (0.5, level - 0.75), arrowprops={"arrowstyle": "-|>"})
            axis.text(0.52, level - 0.5, step, va="center")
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
        axis.set_yticks(range(len(best)), [drawable(word) for word in best], parse_math=False)
        axis.set(xlabel="probability", ylim=(4.6, -0.6))
        axis.set_title(name, size=11)
        axis.margins(x=0.35)
        told.append(f"{name}: " + ", ".join(f"{word} {chances[word]:.0%}" for word in best))
    axes[0, 0].set_ylabel("next word")
    figure.suptitle(title)
    return picture(figure, f"Bar charts. {title}. {'; '.join(told)}.")
