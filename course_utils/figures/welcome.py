"""Lesson 00: the pipeline from text to text, and what models of four eras predict after one prompt."""

import textwrap
from collections.abc import Mapping

import torch
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from course_utils.errors import CourseError
from course_utils.figures.boxes import PALE_BLUE, PALE_GREY, draw_arrow, draw_box, draw_text, tint
from course_utils.figures.labels import drawable, text_label
from course_utils.figures.style import ORANGE, SERIES, Picture, new_figure, render
from course_utils.pieces import make_visible, piece, tokenize

MAX_CELLS, MAX_CHARACTERS = 6, 70  # This many fit across the figure.

Stage = tuple[str, str, list[str]]  # Its name, the step that leads to it, and the text of its cells.


def _last_cells(cells: list[str]) -> list[str]:
    """Keep the last cells that fit. The first cell then says how many are left out."""
    left_out = len(cells) - MAX_CELLS + 1
    return cells if len(cells) <= MAX_CELLS else [f"{left_out} more", *cells[left_out:]]


def _text_cell(text: str) -> list[str]:
    text = drawable(make_visible(text).replace("␣", " "))
    return [text if len(text) <= MAX_CHARACTERS else f"…{text[-MAX_CHARACTERS:]}"]


def _vector_cells(vectors: Tensor) -> list[str]:
    return _last_cells([f"{vector[0]:z.2f} {vector[1]:z.2f} …" for vector in vectors])


@torch.no_grad()
def _run_pipeline(model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, prompt: str) -> list[Stage]:
    """Predict one token, and return the values at each stage on the way."""
    tokens, context = tokenize(tokenizer, prompt), model.config.max_position_embeddings
    if not 1 <= len(tokens) <= context:
        raise CourseError(f"The model reads 1 to {context:,} tokens, and the prompt has {len(tokens):,}.")
    ids = torch.tensor([token.id for token in tokens])
    output = model(ids[None], output_hidden_states=True)
    hidden, logits = output.hidden_states[-1][0], output.logits[0, -1]
    best = logits.topk(3).indices.tolist()

    def top_cell(values: Tensor, number_format: str) -> list[str]:
        """Write the three best tokens in one cell, so that they don't seem to belong to the tokens above."""
        entries = (f"{piece(tokenizer, i).text} {values[i]:{number_format}}" for i in best)
        return [f"{',  '.join(entries)},  and {len(values) - 3:,} more"]

    return [
        ("text", "", _text_cell(prompt)),
        ("tokens", "tokenizer: lesson 01", _last_cells([f"{token.text} {token.id}" for token in tokens])),
        ("vectors", "embedding: lesson 02", _vector_cells(model.get_input_embeddings()(ids))),
        ("hidden states", "body, which mixes in the context: lesson 08", _vector_cells(hidden)),
        ("scores for the\nnext token", "head, on the last state alone: lesson 03", top_cell(logits, ".1f")),
        ("probabilities", "softmax: lesson 04", top_cell(logits.softmax(-1), ".1%")),
        ("text", "decoding: lesson 05", _text_cell(f"{prompt}{tokenizer.decode(best[:1])}")),
    ]


def pipeline_picture(model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, prompt: str) -> Picture:
    """Draw how a real model predicts one token, with the real values at every stage."""
    stages = _run_pipeline(model, tokenizer, prompt)
    figure, axis = new_figure(size=(9.4, 6.2))
    body = 3  # The index of the hidden states in `stages`.
    for y, (_, step, cells) in enumerate(stages):
        colour = PALE_BLUE if y < body else PALE_GREY if y == body else tint(ORANGE)
        width = 1 / len(cells)
        for i, cell in enumerate(cells):
            draw_box(axis, (i + 0.5) * width, y, width - 0.006, 0.48, facecolor=colour)
            draw_text(axis, (i + 0.5) * width, y, cell, size=11 if len(cells) < 5 else 9)
        if step:
            is_head = y == body + 1  # Its arrow starts under the last hidden state.
            x = 1 - 0.5 / len(stages[body][2]) if is_head else 0.5
            draw_arrow(axis, (x, y - 0.75), (x, y - 0.25))
            offset, alignment = (-0.02, "right") if is_head else (0.02, "left")
            axis.text(x + offset, y - 0.5, step, va="center", ha=alignment)
    draw_arrow(axis, (1, 6), (1, 0), connectionstyle="bar,fraction=0.05")
    axis.text(1.055, 3, "and again, for the next token", rotation=-90, va="center")
    title = "From text to text: the way in (blue), the body (grey) and the way out (orange)"
    axis.set(title=title, xlim=(0, 1.08), ylim=(6.4, -0.4), xticks=[])
    axis.set_yticks(range(len(stages)), [name for name, _, _ in stages], size=11)
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)
    alt = "; ".join(f"{name}: {', '.join(cells)}" for name, _, cells in stages)
    return render(figure, f"Flow chart. {title}. {alt}.")


def eras_picture(guesses: Mapping[str, Mapping[str, float]], title: str) -> Picture:
    """Plot each model's five likeliest next words. `guesses` has each model's predicted probabilities."""
    figure, axes = new_figure(1, len(guesses), size=(9.4, 3.2), squeeze=False, sharex=True)
    alt = []
    for i, (axis, (name, probs)) in enumerate(zip(axes[0], guesses.items(), strict=True)):
        best = sorted(probs, key=lambda word: -probs[word])[:5]
        bars = axis.barh(range(len(best)), [probs[word] for word in best], color=SERIES[i % len(SERIES)])
        axis.bar_label(bars, fmt="{:.0%}", padding=2)
        axis.set_yticks(range(len(best)), [text_label(word) for word in best])
        axis.set(xlabel="probability", ylim=(4.6, -0.6))
        if not best:
            axis.text(0.5, 0.5, "no answer", ha="center", transform=axis.transAxes)
        axis.set_title(name, size=11)
        axis.margins(x=0.35)
        alt.append(f"{name}: " + ", ".join(f"{word} {probs[word]:.0%}" for word in best))
    axes[0, 0].set_ylabel("next word")
    figure.suptitle(textwrap.fill(drawable(title), 90), parse_math=False)
    return render(figure, f"Bar charts. {title}. {'; '.join(alt)}.")
