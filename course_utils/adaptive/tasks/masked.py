"""A model that fills in masked tokens."""

import math
import random
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from course_utils.adaptive.tasks.imitation import read_twice, state_loss
from course_utils.adaptive.tasks.task import Loss, Row

SHARE = 0.2  # of the tokens are masked
PREDICTION = 0.05  # the weight of the masked tokens' loss, which keeps the new rows fit for the head


class Masked(Loss):
    name = "masked-word model"
    measure = "bits per masked token"
    tolerance = 5.0
    steps = 200

    def _tokens(self, tokenizer: Any, text: str) -> list[tuple[Any, int]]:
        encoded = self.encoders[tokenizer].encode(text)
        return list(zip(encoded.offsets, encoded.ids, strict=True))

    def _masked(self, tokenizer: Any, text: str, among: Sequence[Any]) -> tuple[Row, Row]:
        """The framed ids with masks, and the ids that these hide. All of `among` have the masked tokens."""
        shared = sorted(set.intersection(*(set(self._tokens(other, text)) for other in among)))
        hidden = set(random.Random(text).sample(shared, math.ceil(SHARE * len(shared))))
        tokens = self._tokens(tokenizer, text)
        start, end = self.frame
        ids = [tokenizer.mask_token_id if token in hidden else token[1] for token in tokens]
        targets = [token[1] if token in hidden else -100 for token in tokens]
        return [*start, *ids, *end], [-100] * len(start) + targets + [-100] * len(end)

    def _batch(self, tokenizer: Any, texts: Sequence[str], among: Sequence[Any]) -> tuple[Any, torch.Tensor]:
        """The masked ids of each text, and a padded tensor of the hidden ids, with -100 in other places."""
        rows, hidden = zip(*(self._masked(tokenizer, text, among) for text in texts), strict=True)
        targets = pad_sequence(list(map(torch.tensor, hidden)), batch_first=True, padding_value=-100)
        return rows, targets.to(self.model.device)

    def _predicting(self, targets: torch.Tensor) -> AbstractContextManager[Any]:
        """Run the head at the masked places alone, which saves a quarter of the work."""

        def select(_: Any, args: tuple[torch.Tensor]) -> torch.Tensor:
            is_this_batch = args[0].shape[:2] == targets.shape  # and not the same texts in old tokens
            return args[0][targets >= 0][None] if is_this_batch else args[0][:, :1]

        return self.model.get_output_embeddings().register_forward_pre_hook(select)

    def _nats(self, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """The loss at each masked place. A head that multiplies for itself gives logits for all places."""
        logits = logits[targets >= 0] if logits.shape[:2] == targets.shape else logits[0]
        return torch.nn.functional.cross_entropy(logits.float(), targets[targets >= 0], reduction="none")

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        """Every model must predict the same tokens, so only those that no new token replaces are masked."""
        longest = max(self.encoders, key=len)  # which has all the tokens that were ever added
        rows, targets = self._batch(tokenizer, texts, [self.old, longest])
        with self._predicting(targets):
            nats = self._nats(self.model(**self.inputs(rows))[0], targets)
        by_text = nats.split((targets >= 0).sum(1).tolist())
        return [(own.sum().item() / math.log(2), len(own)) for own in by_text]

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        rows, targets = self._batch(self.new, texts, [self.new])
        with self._predicting(targets):
            readings = read_twice(self, self.model, rows)
        return state_loss(self.model, readings) + PREDICTION * self._nats(readings.new[0], targets).mean()
