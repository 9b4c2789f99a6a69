"""Continued masked-language pretraining, on a small scale, for the methods DAPT, TAPT and exBERT."""

import math
import random
from collections.abc import Callable, Sequence

import torch
from transformers import DataCollatorForLanguageModeling, PreTrainedModel, PreTrainedTokenizerFast

from course_utils.adaptive.models.runtime import input_embeddings
from course_utils.experiments import training

BATCH_SIZE, POOL, MAX_LENGTH = 32, 8, 64
LEARNING_RATE, EMBEDDING_LEARNING_RATE = 1e-4, 1e-2  # Random embeddings need much larger steps.


def pretrain(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerFast,
    texts: Sequence[str],
    epochs: int,
    first_new_id: int | None,
    progress: Callable[[float], None],
    bfloat16: bool,
) -> None:
    """Train the model in place to fill masks. With `first_new_id`, only embeddings from that id on change."""
    torch.manual_seed(0)
    texts = training.with_leading_space(texts)
    ids = tokenizer(texts, truncation=True, max_length=MAX_LENGTH, return_overflowing_tokens=True).input_ids
    add_masks, rng = DataCollatorForLanguageModeling(tokenizer), random.Random(0)
    model.to(training.DEVICE).train().requires_grad_(first_new_id is None)
    labels = torch.empty(0)  # The loop sets it for each batch. It is negative where nothing is masked.
    # The head is as large as the rest of the model, so this hook gives it only the masked positions.
    hooks = [model.get_output_embeddings().register_forward_pre_hook(lambda _, args: args[0][labels >= 0])]
    if first_new_id is not None:
        embeddings = input_embeddings(model).requires_grad_(True)
        is_new = torch.arange(len(embeddings), device=training.DEVICE).unsqueeze(1) >= first_new_id
        hooks.append(embeddings.register_hook(lambda gradient: gradient * is_new))
    lengths, steps = list(map(len, ids)), epochs * math.ceil(len(ids) / BATCH_SIZE)
    rate = LEARNING_RATE if first_new_id is None else EMBEDDING_LEARNING_RATE
    optimizer = training.ScheduledAdam(model, rate, steps)
    batches = (b for _ in range(epochs) for b in training.shuffle_batches(lengths, BATCH_SIZE, POOL, rng))
    for step, indices in enumerate(batches, 1):
        batch = add_masks([{"input_ids": ids[i]} for i in indices]).to(training.DEVICE)
        labels = batch.pop("labels")
        if (labels >= 0).any():
            logits = training.compute_logits(model, batch, bfloat16)
            optimizer.step(torch.nn.functional.cross_entropy(logits, labels[labels >= 0]))
        progress(step / steps)
    for hook in hooks:
        hook.remove()
    model.cpu().eval().requires_grad_(True)
