"""What adaptation does to a model before any fine-tuning: how far its states move, and how fast it runs."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from course_utils.adaptive import Ids, mean_rows
from course_utils.experiments.batches import DEVICE, by_length, encode, inputs

BUDGET, MAX_LENGTH = 3000, 256  # old tokens, in all and in a text
Reader = tuple[Any, Any]  # a model and its tokenizer


def drift(old: torch.Tensor, new: torch.Tensor) -> float:
    """The mean distance that a text's state has moved, where 1 is the mean distance between two texts."""
    return ((new - old).norm(dim=1).mean() / torch.pdist(old).mean()).item()


@torch.no_grad()
def compare_readers(old: Reader, new: Reader, texts: Sequence[str]) -> dict[str, float]:
    """The drift of the first position's last state, which a classifier reads, and the ratio of times."""
    lengths = list(map(len, encode(old[1], texts, MAX_LENGTH).input_ids))
    count = max(2, int(np.searchsorted(np.cumsum(lengths), BUDGET)))
    # The CPU's own clock does not count other programs' turns. A GPU works while that clock stands still.
    clock = time.process_time if DEVICE == "cpu" else time.perf_counter
    states, seconds = [], []
    for model, tokenizer in (old, new):
        body, rows = (
            model.base_model.to(DEVICE).eval(),
            encode(tokenizer, texts[:count], MAX_LENGTH).input_ids,
        )
        found = torch.empty(len(rows), model.config.hidden_size)
        body(**inputs(rows[:2], tokenizer.pad_token_id))  # the first call is slow
        start = clock()
        for batch in by_length(range(len(rows)), list(map(len, rows)), max(1, 400 * count // BUDGET)):
            output = body(**inputs([rows[i] for i in batch], tokenizer.pad_token_id))
            found[batch] = output.last_hidden_state[:, 0].cpu()
        seconds.append(clock() - start)
        states.append(found)
        body.cpu()
    return {"drift": drift(*states), "inference_time": seconds[1] / seconds[0]}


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
