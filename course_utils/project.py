"""The texts, the CPU budget and the score of the final project. See project/project.ipynb."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import torch
from torch import Tensor, nn

from course_utils.data import wikipedia_articles
from course_utils.errors import CourseError

BUDGET_MINUTES = 10
HELD_OUT_CHARACTERS = 12_000  # Each held-out article is cut here, so that no long one decides the score.
WINDOWS_PER_BATCH = 16

Encode = Callable[[str], Sequence[int]]
Decode = Callable[[Sequence[int]], str]


class Texts(NamedTuple):
    """The training, development and test sets."""

    train: list[str]
    dev: list[str]
    test: list[str]


def texts() -> Texts:
    """Split the Wikipedia articles: of every ten, eight are for training, one for dev and one for test."""
    articles = wikipedia_articles()
    dev, test = ([article[:HELD_OUT_CHARACTERS] for article in articles[first::10]] for first in (3, 8))
    return Texts([article for number, article in enumerate(articles) if number % 5 != 3], dev, test)


class Clock:
    """A stopwatch for CPU time, summed over all cores. Time spent waiting does not count."""

    def __init__(self) -> None:
        self._began = time.process_time()

    @property
    def minutes(self) -> float:
        return (time.process_time() - self._began) / 60

    def __repr__(self) -> str:
        warning = "" if self.minutes <= BUDGET_MINUTES else ", which is over the budget"
        return f"{self.minutes:.1f} of {BUDGET_MINUTES} minutes of CPU{warning}"


@torch.no_grad()
def score(model: nn.Module, encode: Encode, decode: Decode, context: int, held_out: Sequence[str]) -> float:
    """Return the model's loss on the held-out texts, in bits per byte.

    `model` takes ids `(B, T)`, with T up to `context`, and gives logits `(B, T, V)`. A text's first token
    costs log2(V) bits. Each other token is predicted once, in windows that overlap by half.
    """
    if isinstance(held_out, str) or not any(held_out) or context < 2:
        raise CourseError("Give a list of texts, and a context of at least 2 tokens.")
    was_training, nats = model.training, 0.0
    try:
        model.eval()
        for text in filter(None, held_out):
            ids = list(encode(text))
            _check_round_trip(text, decode(ids))
            nats += _total_loss(model, torch.tensor(ids), context)
    finally:
        model.train(was_training)
    return nats / math.log(2) / sum(len(text.encode()) for text in held_out)


def _check_round_trip(text: str, decoded: str) -> None:
    if decoded != text:
        position = next((i for i, (a, b) in enumerate(zip_longest(text, decoded)) if a != b), len(text))
        around = slice(max(position - 10, 0), position + 10)
        example = f"{text[around]!r} comes back as {decoded[around]!r}"
        raise CourseError(f"The tokenizer loses text, so its score would be too good: {example}.")


def _total_loss(model: nn.Module, ids: Tensor, context: int) -> float:
    """Return the loss of one text in nats, summed over its tokens."""
    length = max(min(context, len(ids) - 1), 1)
    size = _check_model(model, ids[:length])
    if not 0 <= ids.min() <= ids.max() < size:
        raise CourseError(f"The tokenizer gives the id {ids.max()}, and the model scores only {size} tokens.")
    ends = [*range(length, len(ids) - 1, context // 2), len(ids) - 1] if len(ids) > 1 else []
    # Only the last tokens of a window count: those that the window before it did not reach.
    new_tokens = torch.tensor(ends, dtype=torch.long).diff(prepend=torch.tensor([0]))
    nats = math.log(size)
    for first in range(0, len(ends), WINDOWS_PER_BATCH):
        batch = slice(first, first + WINDOWS_PER_BATCH)
        windows = torch.stack([ids[end - length : end + 1] for end in ends[batch]])
        losses = -model(windows[:, :-1]).float().log_softmax(-1).gather(-1, windows[:, 1:, None])[..., 0]
        nats += float(losses[torch.arange(length) >= length - new_tokens[batch, None]].sum())
    if not math.isfinite(nats):
        raise CourseError("The loss is not finite. Has training diverged? Try a lower learning rate.")
    return nats


def _check_model(model: nn.Module, ids: Tensor) -> int:
    """Check that the model gives logits and cannot see later tokens. Return the size of its vocabulary."""
    logits = model(ids.repeat(2, 1))
    if not isinstance(logits, Tensor) or logits.shape[:-1] != (2, len(ids)):
        raise CourseError("The model must give a tensor of logits (B, T, V) for ids (B, T).")
    for kept in {1, len(ids) // 2, len(ids) - 1} - {0}:
        # The second text changes too: windows overlap, so a model could find its targets in another row.
        other = torch.cat([ids[:kept], (ids[kept:] + 1) % logits.shape[-1]])
        changed = model(torch.stack([other, other.flip(0)]))
        if not torch.allclose(changed[0, :kept], logits[0, :kept], atol=1e-3, rtol=1e-3, equal_nan=True):
            raise CourseError(
                "The model sees ahead: its logits change with a later token, or another text of the batch. "
                "Is the causal mask missing, or `batch_first=True`?"
            )
    return logits.shape[-1]
