"""Reading a text twice, in old tokens and in new, and pulling the second reading towards the first.

No old weight changes, so the model that is given the old tokens is still the original.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from course_utils.adaptive.tasks.task import Row, Task, reads_left_to_right


class Readings(NamedTuple):
    old: Any  # the model's outputs
    new: Any
    old_mask: torch.Tensor
    new_mask: torch.Tensor
    spans: torch.Tensor  # (text, new position, old position): 1 where the new token stands for the old one


def read_twice(task: Task, model: Any, rows: Sequence[Row], **more: Any) -> Readings:
    pieces = [
        [task.sequences[i - task.first_id] if i >= task.first_id else (i,) for i in row] for row in rows
    ]
    old, new = task.inputs([[i for token in row for i in token] for row in pieces]), task.inputs(rows)
    owners = torch.full(old["input_ids"].shape, -1)
    for number, row in enumerate(pieces):
        own = [position for position, token in enumerate(row) for _ in token]
        owners[number, : len(own)] = torch.tensor(own)
    spans = owners[:, None, :] == torch.arange(new["input_ids"].shape[1])[:, None]
    with torch.no_grad():
        original = model(**old, **more, output_hidden_states=True)
    adapted = model(**new, **more, output_hidden_states=True)
    masks = old["attention_mask"].bool(), new["attention_mask"].bool()
    return Readings(original, adapted, *masks, spans.float().to(model.device))


def first_pieces(spans: torch.Tensor) -> torch.Tensor:
    return spans * (spans.cumsum(-1) == 1)


def state_loss(model: Any, readings: Readings) -> torch.Tensor:
    """From the second layer on, each state should be the mean of its pieces' old ones, or the last one."""
    spans = readings.spans
    if reads_left_to_right(model) and not model.config.is_encoder_decoder:
        spans = first_pieces(spans.flip(-1)).flip(-1)
    weights = spans / spans.sum(-1, keepdim=True).clamp_min(1)
    old, new = (output.get("encoder_hidden_states") or output.hidden_states for output in readings[:2])
    losses = []
    for layer in range(min(2, len(old) - 1), len(old)):
        states = old[layer].float()
        difference = (new[layer] - weights @ states)[readings.new_mask]
        spread = states[readings.old_mask].std(0).clamp_min(1e-6)  # a few dimensions are huge
        losses.append((difference / spread).square().mean())
    return torch.stack(losses).mean()
