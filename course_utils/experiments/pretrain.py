"""More masked-language training, in miniature: DAPT, TAPT and exBERT's idea."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import DataCollatorForLanguageModeling

from course_utils.experiments.batches import DEVICE, encode, logits_of, shuffled_batches
from course_utils.experiments.optimizer import Descent

BATCH, LENGTH = 32, 64
RATE, RATE_FOR_ROWS = 1e-4, 1e-2  # random rows have far to go


def pretrain(
    model: Any,
    tokenizer: Any,
    texts: Sequence[str],
    passes: int,
    first_new_id: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
    bfloat16: bool = False,
) -> None:
    """Train the model in place to fill masks. With `first_new_id`, only the rows from there on change."""
    torch.manual_seed(0)
    rows = encode(tokenizer, texts, LENGTH, return_overflowing_tokens=True).input_ids
    mask, chance = DataCollatorForLanguageModeling(tokenizer), random.Random(0)
    model.to(DEVICE).train().requires_grad_(first_new_id is None)
    labels = torch.empty(0)
    # The head is as large as the rest of the model, so it is shown the masked positions alone.
    hooks = [model.get_output_embeddings().register_forward_pre_hook(lambda _, args: args[0][labels >= 0])]
    if first_new_id is not None:
        weight = model.get_input_embeddings().weight.requires_grad_(True)
        is_new = torch.arange(len(weight), device=DEVICE).unsqueeze(1) >= first_new_id
        hooks.append(weight.register_hook(lambda gradient: gradient * is_new))
    steps = passes * math.ceil(len(rows) / BATCH)
    descent = Descent(model.parameters(), RATE if first_new_id is None else RATE_FOR_ROWS, steps)
    batches = (b for _ in range(passes) for b in shuffled_batches(list(map(len, rows)), BATCH, 8, chance))
    for done, numbers in enumerate(batches, 1):
        batch = mask([{"input_ids": rows[i]} for i in numbers]).to(DEVICE)
        labels = batch.pop("labels")
        if (labels >= 0).any():
            logits = logits_of(model, batch, bfloat16)
            descent.step(torch.nn.functional.cross_entropy(logits, labels[labels >= 0]))
        progress(done / steps)
    for hook in hooks:
        hook.remove()
    model.cpu().eval().requires_grad_(True)
