"""What all jobs share: a model, its old and new tokenizer, and batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from course_utils.adaptive.kinds import Ids, plain_encoder
from course_utils.data.passages import batches, passages

MAX_TOKENS = 80  # in a passage
BATCH = 400  # tokens

Row = list[int]


class Job:
    """The model is extended in place. `read` is called before that with `old`, and afterwards with `new`."""

    name = ""
    measure = ""
    limit = 0.0  # A figure is a likeness to the original, and harm is large below this; but see `Loss`.
    writes = False  # If it does, new tokens can change its output on a text that has none of them.
    cost = 1  # of reading a token, in forward passes

    def __init__(self, model: Any, old: Any, new: Any, sequences: Sequence[Ids]) -> None:
        self.model, self.old, self.new, self.sequences = model, old, new, sequences
        self.first_id = len(old)
        self.encoders = {old: plain_encoder(old), new: plain_encoder(new)}
        self.frame = frame_of(old)
        positions = getattr(model.config, "max_position_embeddings", None) or MAX_TOKENS + 4
        self.max_tokens = min(MAX_TOKENS, positions - 4)

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        """What the model makes of each of a batch of texts."""
        raise NotImplementedError

    def likeness(self, before: list[Any], after: list[Any]) -> list[float]:
        """For each text, 1 if the two readings are the same, and less as they differ."""
        raise NotImplementedError

    def figures(self, before: list[Any], after: list[Any], unchanged: int) -> tuple[float, float]:
        """The old model's and the new one's. `unchanged` more texts had no new token, and were not run."""
        likeness = self.likeness(before, after) if before else []
        return 1.0, (sum(likeness) + unchanged) / (len(likeness) + unchanged)

    def is_harmed(self, old: float, new: float, before: list[Any]) -> bool:
        return not new >= self.limit  # or NaN

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        """What teaching lowers, on a batch."""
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
        """Of like length, the shortest first."""
        lengths = {text: len(self.ids(self.old, text)) + 1 for text in texts}
        return batches(sorted(texts, key=lengths.__getitem__), BATCH, lengths.__getitem__)

    def inputs(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        pad = max(getattr(self.model.config, "pad_token_id", 0) or 0, 0)
        ids = pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=pad)
        mask = pad_sequence([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
        return {"input_ids": ids.to(self.model.device), "attention_mask": mask.to(self.model.device)}


class Loss(Job):
    """A job whose figure is a loss. A reading is a text's bits, and the amount that they are for."""

    limit = 1.05  # times the original's
    writes = True

    def figures(self, before: list[Any], after: list[Any], unchanged: int) -> tuple[float, float]:
        amount = max(sum(size for _, size in before), 1)
        return sum(bits for bits, _ in before) / amount, sum(bits for bits, _ in after) / amount

    def is_harmed(self, old: float, new: float, before: list[Any]) -> bool:
        return not new <= self.limit * old


def frame_of(tokenizer: Any) -> tuple[Row, Row]:
    """The special ids that go before a text and after it."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    start = encoded.input_ids[: encoded.special_tokens_mask.index(0)]
    return start, encoded.input_ids[len(start) + encoded.special_tokens_mask.count(0) :]


def reads_left_to_right(model: Any) -> bool:
    return any(getattr(module, "is_causal", False) for module in model.modules())
