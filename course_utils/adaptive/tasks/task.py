"""What all tasks share: a model, its old and new tokenizer, and batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from course_utils.adaptive.layout import settings_of
from course_utils.adaptive.tokenizers import Ids, plain_encoder
from course_utils.data.passages import batches, passages

MAX_TOKENS = 80  # in a passage
BATCH = 400  # tokens

Row = list[int]
Scores = tuple[float, float, float, float]  # of a text: the old score and its weight, then the new


class Task:
    """A model with two tokenizers. `read` gets `old` before the model is extended, and then `new`."""

    name = ""
    measure = ""
    is_loss = False  # If not, the measure is a similarity to the original.
    writes = False  # If it does, new tokens can change its output on a text that has none of them.
    tolerance = 0.0  # the degradation that is allowed by default, in percent
    tokens = 2_000  # new ones that are tried first
    inside_words = False  # whether they are merges inside words by default
    steps = 300  # of training
    sample_tokens = 6_000  # that are read of each kind of text, to measure the degradation

    def __init__(self, model: Any, old: Any, pooling: str | None = None) -> None:
        self.old, self.first_id, self.pooling = old, len(old), pooling
        self.encoders, self.frame = {old: plain_encoder(old)}, frame_of(old)
        positions = [n - 4 for n in settings_of(model, "max_position_embeddings") if n > 4]
        self.max_tokens = min([MAX_TOKENS, *positions])
        self.replace(model, old, [])

    def replace(self, model: Any, new: Any, sequences: Sequence[Ids]) -> None:
        """Go on with this model, whose tokenizer `new` has a token for each of the sequences."""
        self.model, self.new, self.sequences = model, new, sequences
        self.encoders[new] = plain_encoder(new)

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        """Run the model on a batch, and return an output for each text."""
        raise NotImplementedError

    def similarity(self, before: list[Any], after: list[Any]) -> list[float]:
        """Score each text: 1 if the two outputs are the same, and less as they differ."""
        raise NotImplementedError

    def scores(self, before: list[Any], after: list[Any]) -> list[Scores]:
        return [(1, 1, own, 1) for own in self.similarity(before, after)]

    def degradation(self, old: np.ndarray, new: np.ndarray, before: list[Any]) -> np.ndarray:
        """Return the share by which the new figures are worse. `before` has the original's outputs."""
        return old - new

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        """What training lowers, on a batch."""
        raise NotImplementedError

    def ids(self, tokenizer: Any, text: str) -> Row:
        return self.encoders[tokenizer].encode(text).ids

    def framed(self, tokenizer: Any, texts: Sequence[str]) -> list[Row]:
        start, end = self.frame
        return [[*start, *self.ids(tokenizer, text), *end] for text in texts]

    def shortened(self, text: str) -> str:
        while len(text) > 1 and len(self.ids(self.old, text)) > self.max_tokens:
            text = next(passages([text], len(text) * 3 // 4))
        return text

    def matters(self, text: str) -> bool:
        """Whether the new tokens can have any effect on this text."""
        ids = self.ids(self.new, text)
        return bool(ids) and (self.writes or max(ids) >= self.first_id)

    def in_batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Group the texts into batches of similar length, the shortest first."""
        lengths = {text: len(self.ids(self.old, text)) + 1 for text in texts}
        return batches(sorted(texts, key=lengths.__getitem__), BATCH, lengths.__getitem__)

    def inputs(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        pad = max([*settings_of(self.model, "pad_token_id"), 0][0], 0)
        ids = pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=pad)
        mask = pad_sequence([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
        return {"input_ids": ids.to(self.model.device), "attention_mask": mask.to(self.model.device)}


class Loss(Task):
    """A task whose measure is a loss. An output is a text's bits, and the amount that they are for."""

    is_loss = writes = True

    def scores(self, before: list[Any], after: list[Any]) -> list[Scores]:
        return [(*old, *new) for old, new in zip(before, after, strict=True)]

    def degradation(self, old: np.ndarray, new: np.ndarray, before: list[Any]) -> np.ndarray:
        return (new - old) / old.clip(1e-9)


def frame_of(tokenizer: Any) -> tuple[Row, Row]:
    """The special ids that go before a text and after it."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    start = encoded.input_ids[: encoded.special_tokens_mask.index(0)]
    return start, encoded.input_ids[len(start) + encoded.special_tokens_mask.count(0) :]


def reads_left_to_right(model: Any) -> bool:
    return any(getattr(module, "is_causal", False) for module in model.modules())
