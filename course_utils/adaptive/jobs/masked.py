"""A model that fills in masked tokens."""

import math
import random
from collections.abc import Sequence
from typing import Any

import torch

from course_utils.adaptive.jobs.imitation import read_twice, state_loss
from course_utils.adaptive.jobs.job import Loss, Row

SHARE = 0.2  # of the tokens are masked
GUESSING = 0.05  # the weight of the masked tokens' loss, which keeps the new rows fit for the head


class Masked(Loss):
    name = "masked-word model"
    measure = "bits per masked token"

    def _masked(self, tokenizer: Any, text: str, among: Any) -> tuple[Row, Row]:
        """The framed ids with masks, and the ids that these hide. Only tokens of `among` are masked too."""
        own, other = (self.encoders[t].encode(text) for t in (tokenizer, among))
        shared = sorted(
            set(zip(own.offsets, own.ids, strict=True)) & set(zip(other.offsets, other.ids, strict=True))
        )
        hidden = set(random.Random(text).sample(shared, math.ceil(SHARE * len(shared))))
        tokens = list(zip(own.offsets, own.ids, strict=True))
        start, end = self.frame
        ids = [tokenizer.mask_token_id if token in hidden else token[1] for token in tokens]
        targets = [token[1] if token in hidden else -100 for token in tokens]
        return [*start, *ids, *end], [-100] * len(start) + targets

    def _nats(self, logits: torch.Tensor, targets: Row) -> torch.Tensor:
        wanted = torch.tensor(targets, device=logits.device)
        places = (wanted >= 0).nonzero()[:, 0]
        return torch.nn.functional.cross_entropy(logits[places].float(), wanted[places], reduction="none")

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        """Both models must guess the same tokens, so only those that both tokenizers cut alike are masked."""
        other = self.new if tokenizer is self.old else self.old
        rows, targets = zip(*(self._masked(tokenizer, text, other) for text in texts), strict=True)
        nats = map(self._nats, self.model(**self.inputs(rows)).logits, targets)
        return [(own.sum().item() / math.log(2), len(own)) for own in nats]

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        rows, targets = zip(*(self._masked(self.new, text, self.new) for text in texts), strict=True)
        readings = read_twice(self, self.model, rows)
        guessing = torch.cat(list(map(self._nats, readings.new.logits, targets))).mean()
        return state_loss(self.model, readings) + GUESSING * guessing
