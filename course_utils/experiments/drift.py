"""What adaptation does to a model before any fine-tuning: how far its states move, and how fast it runs."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from course_utils.adaptive import Ids, mean_rows
from course_utils.experiments.batches import DEVICE, by_length, encode, inputs

BUDGET, MAX_LENGTH = 3000, 256  # old tokens, in all and in a text
ROUNDS = 2
# The CPU's own clock does not count other programs' turns. A GPU works while that clock stands still.
CLOCK = time.process_time if DEVICE == "cpu" else time.perf_counter
Reader = tuple[Any, Any]  # a model and its tokenizer


def drift(old: torch.Tensor, new: torch.Tensor) -> float:
    """The mean distance that a text's state has moved, where 1 is the mean distance between two texts."""
    return ((new - old).norm(dim=1).mean() / torch.pdist(old).mean()).item()


class _Reading:
    """One model's pass over some texts, in batches of like length. It keeps each batch's best time."""

    def __init__(self, model: Any, tokenizer: Any, texts: Sequence[str], batch_size: int) -> None:
        self.body, self.pad_id = model.base_model.to(DEVICE).eval(), tokenizer.pad_token_id
        self.rows = encode(tokenizer, texts, MAX_LENGTH).input_ids
        self.batches = by_length(range(len(texts)), list(map(len, self.rows)), batch_size)
        self.states = torch.empty(len(texts), model.config.hidden_size)
        self.seconds = [math.inf] * len(self.batches)

    def read(self, batch: int) -> None:
        numbers, start = self.batches[batch], CLOCK()
        output = self.body(**inputs([self.rows[i] for i in numbers], self.pad_id))
        self.states[numbers] = output.last_hidden_state[:, 0].cpu()
        self.seconds[batch] = min(self.seconds[batch], CLOCK() - start)


@torch.no_grad()
def compare_readers(old: Reader, new: Reader, texts: Sequence[str]) -> dict[str, float]:
    """The drift of the first position's last state, which a classifier reads, and the ratio of times."""
    lengths = list(map(len, encode(old[1], texts, MAX_LENGTH).input_ids))
    count = max(2, int(np.searchsorted(np.cumsum(lengths), BUDGET)))
    size = max(1, 400 * count // BUDGET)
    readings = [_Reading(*reader, texts[:count], size) for reader in (old, new)]
    # The two take turns, so that a slow spell of the machine falls on both.
    for _ in range(ROUNDS):
        for batch in range(math.ceil(len(texts[:count]) / size)):
            for reading in readings:
                reading.read(batch)
    for reading in readings:
        reading.body.cpu()
    before, after = readings
    return {
        "drift": drift(before.states, after.states),
        "inference_time": sum(after.seconds) / sum(before.seconds),
    }


@torch.no_grad()
def describe_rows(weight: torch.Tensor, pieces: Mapping[int, Ids]) -> dict[str, float]:
    """How the new rows lie among the old.

    `spread` is their distance from their own centre, where the old rows' is 1. `directions` is the number of
    principal axes that hold 90% of their variance. `spelling` is their mean cosine with their pieces' mean.
    """
    old, new = weight[: min(pieces)], weight[list(pieces)]
    centre, around = old.mean(0), new - new.mean(0)
    variances = torch.linalg.svdvals(around).square()
    means = mean_rows(weight, list(pieces.values()))
    return {
        "spread": (around.norm(dim=1).mean() / (old - centre).norm(dim=1).mean()).item(),
        "directions": int((variances.cumsum(0) < 0.9 * variances.sum()).sum()) + 1,
        "spelling": torch.cosine_similarity(new - centre, means - centre).mean().item(),
    }
