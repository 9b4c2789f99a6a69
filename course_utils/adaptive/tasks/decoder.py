"""A model that predicts the next token."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from course_utils.adaptive.tasks.task import Loss


class Decoder(Loss):
    name = "decoder"
    measure = "bits per byte"
    tolerance = 1.0
    tokens = 2_500
    inside_words = True  # which saved distilgpt2 more, and cost it less, than twice as many word starts

    def _nats(self, tokenizer: Any, texts: Sequence[str]) -> torch.Tensor:
        """For each token of each text, which follows BOS or the like; 0 on padding."""
        known = (tokenizer.bos_token_id, tokenizer.eos_token_id, *self.frame[0], *self.ids(self.old, "\n"), 0)
        first = next(i for i in known if i is not None)
        ids, mask = self.inputs([[first, *self.ids(tokenizer, text)] for text in texts]).values()
        logits = self.model(input_ids=ids[:, :-1], attention_mask=mask[:, :-1], use_cache=False).logits
        targets = ids[:, 1:]
        nats = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), targets.flatten(), reduction="none"
        )
        return nats.view_as(targets) * mask[:, 1:]

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        bits = (self._nats(tokenizer, texts).sum(1) / math.log(2)).tolist()
        return list(zip(bits, (len(text.encode()) for text in texts), strict=True))

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        nats = self._nats(self.new, texts)
        return nats.sum() / nats.numel()
