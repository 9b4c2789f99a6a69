"""Run a model on a text in old tokens and in new ones, and train the second run to match the first.

No old weight changes, so the run with the old tokens gives the outputs of the original model.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from transformers.utils import ModelOutput

from course_utils.adaptive.models.runtime import Model
from course_utils.adaptive.tasks.base import ModelTask
from course_utils.adaptive.tokenizers.backend import Ids


class OutputPair(NamedTuple):
    """A model's outputs and attention masks for one batch, in old tokens and in new ones."""

    old: ModelOutput
    new: ModelOutput
    old_mask: torch.Tensor
    new_mask: torch.Tensor
    alignment: torch.Tensor  # (text, new position, old position): 1 where the new token replaces the old one


def run_old_and_new(task: ModelTask, model: Model, batch: list[list[int]], **more: object) -> OutputPair:
    """Run the model on a batch in new tokens, and without gradients in old ones. Both runs get `more`."""
    pieces = [[pieces_of(i, task.sequences, task.first_id) for i in ids] for ids in batch]
    old, new = task.collate([[i for token in text for i in token] for text in pieces]), task.collate(batch)
    new_position = torch.full(old["input_ids"].shape, -1)  # for each old position
    for number, text in enumerate(pieces):
        positions = [position for position, token in enumerate(text) for _ in token]
        new_position[number, : len(positions)] = torch.tensor(positions)
    alignment = new_position[:, None, :] == torch.arange(new["input_ids"].shape[1])[:, None]
    with torch.no_grad():
        original = model(**old, **more, output_hidden_states=True)
    adapted = model(**new, **more, output_hidden_states=True)
    masks = old["attention_mask"].bool(), new["attention_mask"].bool()
    return OutputPair(original, adapted, *masks, alignment.float().to(model.device))


def pieces_of(i: int, sequences: Sequence[Ids], first_id: int) -> Ids:
    """Return the old ids that a token stands for. An old token stands for itself."""
    return sequences[i - first_id] if i >= first_id else (i,)


def first_pieces(alignment: torch.Tensor) -> torch.Tensor:
    """Align each new token with its first piece only."""
    return alignment * (alignment.cumsum(-1) == 1)


def is_causal(model: torch.nn.Module) -> bool:
    """Tell whether the model has attention that looks only at earlier tokens."""
    return any(getattr(module, "is_causal", False) for module in model.modules())


def hidden_state_loss(model: Model, pair: OutputPair) -> torch.Tensor:
    """Compare each token's states, from layer 2 on, with its pieces' mean (the last piece if causal)."""
    alignment = pair.alignment
    if is_causal(model) and not model.config.is_encoder_decoder:
        alignment = first_pieces(alignment.flip(-1)).flip(-1)
    weights = alignment / alignment.sum(-1, keepdim=True).clamp_min(1)
    old, new = (out.get("encoder_hidden_states") or out["hidden_states"] for out in (pair.old, pair.new))
    losses = []
    for layer in range(min(2, len(old) - 1), len(old)):
        states = old[layer].float()
        difference = (new[layer] - weights @ states)[pair.new_mask]
        std = states[pair.old_mask].std(0).clamp_min(1e-6)  # Unscaled, a few huge dimensions would dominate.
        losses.append((difference / std).square().mean())
    return torch.stack(losses).mean()
