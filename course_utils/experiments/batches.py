"""Examples as ids, and ids as batches."""

import random
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from course_utils.experiments.precision import mixed_precision

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def logits_of(model: Any, batch: Mapping[str, torch.Tensor], bfloat16: bool) -> torch.Tensor:
    """With `bfloat16` the matrix products are rounded to it. Weights and the result stay in float32."""
    with mixed_precision(DEVICE) if bfloat16 else nullcontext():
        logits: torch.Tensor = model(**batch).logits
    return logits.float()


def spaced(texts: Iterable[str]) -> list[str]:
    """Each on one line with a space in front. Without one, BPE cuts a word as it does the middle of one."""
    return [" " + " ".join(text.splitlines()) for text in texts]


def encode(tokenizer: Any, texts: Sequence[str], max_length: int, **options: Any) -> Any:
    return tokenizer(spaced(texts), truncation=True, max_length=max_length, **options)


def padded(rows: Sequence[Sequence[int]], value: int) -> torch.Tensor:
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value).to(DEVICE)


def inputs(rows: Sequence[Sequence[int]], pad_id: int) -> dict[str, torch.Tensor]:
    return {"input_ids": padded(rows, pad_id), "attention_mask": padded([[1] * len(row) for row in rows], 0)}


def by_length(numbers: Sequence[int], lengths: Sequence[int], size: int) -> list[list[int]]:
    """These examples' numbers, shortest first, in batches."""
    order = sorted(numbers, key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)]


def shuffled_batches(lengths: Sequence[int], size: int, pool: int, chance: random.Random) -> list[list[int]]:
    """One epoch. Examples are drawn `pool` batches at a time, and those of like length share a batch."""
    order = chance.sample(range(len(lengths)), len(lengths))
    pools = (order[start : start + size * pool] for start in range(0, len(order), size * pool))
    batches = [batch for numbers in pools for batch in by_length(numbers, lengths, size)]
    return chance.sample(batches, len(batches))
