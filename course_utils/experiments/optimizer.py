"""The one way in which every experiment takes a training step."""

from collections.abc import Iterable

import torch
from transformers import get_linear_schedule_with_warmup


class Descent:
    """Adam with clipped gradients. The rate rises over the first 6% of the steps, then falls to 0."""

    def __init__(self, parameters: Iterable[torch.nn.Parameter], learning_rate: float, steps: int) -> None:
        self.parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self.adam = torch.optim.Adam(self.parameters, learning_rate, fused=True)
        self.schedule = get_linear_schedule_with_warmup(self.adam, round(0.06 * steps), steps)

    def step(self, loss: torch.Tensor) -> None:
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
        self.adam.step()
        self.schedule.step()
        self.adam.zero_grad()
