"""The project's texts, its clock and its score. See project/project.ipynb."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from course_utils.data import wikipedia_articles
from course_utils.errors import CourseError

MINUTES = 10
CHARACTERS = 12_000  # of each held-out article, so that no long one decides the score
BATCH = 16  # windows

Encode = Callable[[str], Sequence[int]]
Decode = Callable[[Sequence[int]], str]


class Texts(NamedTuple):
    train: list[str]
    dev: list[str]
    test: list[str]


def texts() -> Texts:
    """Of every ten Wikipedia articles, eight are for training, one for development and one for the test."""
    articles = wikipedia_articles()
    dev, test = ([article[:CHARACTERS] for article in articles[first::10]] for first in (3, 8))
    return Texts([article for number, article in enumerate(articles) if number % 5 != 3], dev, test)


class Clock:
    """The processor time since it was made, on all cores together. Time spent waiting does not count."""

    def __init__(self) -> None:
        self._began = time.process_time()

    @property
    def minutes(self) -> float:
        return (time.process_time() - self._began) / 60

    def __repr__(self) -> str:
        verdict = "" if self.minutes <= MINUTES else ", which is over the budget"
        return f"{self.minutes:.1f} of {MINUTES} minutes of CPU{verdict}"


@torch.no_grad()
def score(model: nn.Module, encode: Encode, decode: Decode, context: int, held_out: Sequence[str]) -> float:
    """Bits per byte. `model` takes ids `(B, T)`, with T up to `context`, and gives logits `(B, T, V)`.

    A text's first token costs log2 V bits. Each of the others is predicted once, from half a context or more.
    """
    if isinstance(held_out, str) or not any(held_out) or context < 2:
        raise CourseError("Give a list of texts, and a context of at least 2 tokens.")
    was_training, nats = model.training, 0.0
    try:
        model.eval()
        for text in filter(None, held_out):
            ids = list(encode(text))
            if decode(ids) != text:
                raise CourseError(
                    f"The tokenizer loses text, so its score would be too good: {_lost(text, decode(ids))}"
                )
            nats += _nats(model, torch.tensor(ids), context)
    finally:
        model.train(was_training)
    return nats / math.log(2) / sum(len(text.encode()) for text in held_out)


def _lost(text: str, back: str) -> str:
    place = next(
        (i for i, (a, b) in enumerate(zip(text, back, strict=False)) if a != b), min(len(text), len(back))
    )
    around = slice(max(place - 10, 0), place + 10)
    return f"{text[around]!r} comes back as {back[around]!r}."


def _nats(model: nn.Module, ids: Tensor, context: int) -> float:
    length = max(min(context, len(ids) - 1), 1)
    size = _vocabulary(model, ids[:length])
    if not 0 <= ids.min() <= ids.max() < size:
        raise CourseError(f"The tokenizer gives the id {ids.max()}, and the model scores only {size} tokens.")
    ends = [*range(length, len(ids) - 1, context // 2), len(ids) - 1] if len(ids) > 1 else []
    fresh = torch.tensor(ends, dtype=torch.long).diff(prepend=torch.tensor([0]))
    nats = math.log(size)
    for first in range(0, len(ends), BATCH):
        windows = torch.stack([ids[end - length : end + 1] for end in ends[first : first + BATCH]])
        losses = -model(windows[:, :-1]).float().log_softmax(-1).gather(-1, windows[:, 1:, None])[..., 0]
        nats += float(losses[torch.arange(length) >= length - fresh[first : first + BATCH, None]].sum())
    if not math.isfinite(nats):
        raise CourseError("The loss is not finite. Has training diverged? Try a lower learning rate.")
    return nats


def _vocabulary(model: nn.Module, ids: Tensor) -> int:
    """How many tokens the model scores, once it has shown that it can't see its targets."""
    logits = model(ids.repeat(2, 1))
    if not isinstance(logits, Tensor) or logits.shape[:-1] != (2, len(ids)):
        raise CourseError("The model must give a tensor of logits (B, T, V) for ids (B, T).")
    for kept in {1, len(ids) // 2, len(ids) - 1} - {0}:
        # The second text changes too, since windows overlap: a model might read its neighbour's.
        other = torch.cat([ids[:kept], (ids[kept:] + 1) % logits.shape[-1]])
        changed = model(torch.stack([other, other.flip(0)]))
        if not torch.allclose(changed[0, :kept], logits[0, :kept], atol=1e-3, rtol=1e-3, equal_nan=True):
            raise CourseError(
                "The model sees ahead: its logits change with a later token, or another text of the batch. "
                "Is the causal mask missing, or `batch_first=True`?"
            )
    return logits.shape[-1]
