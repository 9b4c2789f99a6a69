"""A model that turns a text into one vector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from course_utils.adaptive.tasks.imitation import read_twice, state_loss
from course_utils.adaptive.tasks.task import Task

# A word that had four pieces must now weigh as much in one position, so its states cannot stay as they were.
STATES = 0.02
APART = 0.4  # 1 minus the cosine of two passages, below which a move counts for more


class Embedder(Task):
    name = "embedder"
    measure = "cosine"
    tolerance = 2.0
    tokens = 500
    steps = 900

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

    def similarity(self, before: list[Any], after: list[Any]) -> list[float]:
        return torch.cosine_similarity(torch.stack(before), torch.stack(after)).tolist()

    def degradation(self, old: np.ndarray, new: np.ndarray, before: list[Any]) -> np.ndarray:
        """1 minus the cosine; scaled up if the model puts all texts close together, as E5 does."""
        if len(before) < 2:
            return old - new
        apart = torch.pdist(torch.nn.functional.normalize(torch.stack(before))).square().mean().item() / 2
        return (old - new) / np.clip(apart / APART, 1e-6, 1)

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        readings = read_twice(self, self.body, self.framed(self.new, texts))
        old, new = (
            self._pooled(readings.old, readings.old_mask),
            self._pooled(readings.new, readings.new_mask),
        )
        return 1 - torch.cosine_similarity(old, new).mean() + STATES * state_loss(self.body, readings)
