"""A model that turns a text into one vector."""

from collections.abc import Sequence
from typing import Any

import torch

from course_utils.adaptive.jobs.imitation import read_twice, state_loss
from course_utils.adaptive.jobs.job import Job
from course_utils.adaptive.kinds import Ids

# A word that had four pieces must now weigh as much in one position, so its states cannot stay as they were.
STATES = 0.02
MAX_MOVE = 0.05  # of the distance between two passages


class Embedder(Job):
    name = "embedder"
    measure = "cosine"
    limit = 0.98

    def __init__(self, model: Any, old: Any, new: Any, sequences: Sequence[Ids], pooling: str) -> None:
        super().__init__(model, old, new, sequences)
        self.pooling = pooling

    @property
    def body(self) -> Any:
        return self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model.base_model

    def _pooled(self, output: Any, mask: torch.Tensor) -> torch.Tensor:
        states, real = output.last_hidden_state.float(), mask.bool()[..., None]
        if self.pooling == "cls":
            return states[:, 0]
        if self.pooling == "lasttoken":
            return states[range(len(states)), mask.sum(1) - 1]
        if self.pooling == "max":
            return states.masked_fill(~real, -torch.inf).amax(1)
        return (states * real).sum(1) / real.sum(1)

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        inputs = self.inputs(self.framed(tokenizer, texts))
        return list(self._pooled(self.body(**inputs), inputs["attention_mask"]).cpu())

    def likeness(self, before: list[Any], after: list[Any]) -> list[float]:
        return torch.cosine_similarity(torch.stack(before), torch.stack(after)).tolist()

    def is_harmed(self, old: float, new: float, before: list[Any]) -> bool:
        """E5 and its like put all texts close together. There a high cosine can hide a large move."""
        if super().is_harmed(old, new, before):
            return True
        if len(before) < 2:
            return False
        apart = torch.pdist(torch.nn.functional.normalize(torch.stack(before))).square().mean().item() / 2
        return 1 - new > MAX_MOVE * apart  # Both are 1 minus a cosine.

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        readings = read_twice(self, self.body, self.framed(self.new, texts))
        old, new = (
            self._pooled(readings.old, readings.old_mask),
            self._pooled(readings.new, readings.new_mask),
        )
        return 1 - torch.cosine_similarity(old, new).mean() + STATES * state_loss(self.body, readings)
