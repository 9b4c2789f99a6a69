"""Train the new embeddings on unlabelled text, for a number of steps."""

import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import torch

from course_utils.adaptive.evaluation.sampling import sample_text, short_passages
from course_utils.adaptive.models.runtime import prepare_to_run
from course_utils.adaptive.tasks.base import ModelTask
from course_utils.adaptive.training.embeddings import fit_head_damping, trainable_embeddings

MAX_TEXT = 20_000_000  # characters of the domain
MAX_EPOCHS = 3  # With more, the embeddings memorize the text.
BUCKET_PASSAGES = 256  # This many passages are sorted by length together, for less padding.
LEARNING_RATE = 0.1  # in standard deviations of the old embeddings' entries
MIX_LEARNING_RATE = 0.03
WARM_UP_STEPS = 5


@dataclass(frozen=True)
class TrainingStats:
    """How much training was done."""

    seconds: float
    steps: int
    characters: int
    device: str


def estimate_steps(minutes: float, task: ModelTask) -> int:
    """Estimate how many steps one core does in this time. No clock is read, so runs are repeatable."""
    parameters = task.model.num_parameters(exclude_embeddings=not task.outputs_tokens)
    return math.ceil(min(60 * minutes / (0.1 + parameters / 50e6), 1e9))


def training_passages(domain: Iterable[str], base: Iterable[str], seed: int) -> list[str]:
    """Draw short passages. A quarter of the text is general, so that the model stays good on such text."""
    domain = sample_text(domain, MAX_TEXT, seed)
    general = sample_text(base, sum(map(len, domain)) // 3 + 1, seed)
    return [passage for text in domain + general for passage in short_passages(text)]


def _shuffled_batches(task: ModelTask, texts: Sequence[str], seed: int) -> Iterator[list[str]]:
    generator = random.Random(seed)
    for _ in range(MAX_EPOCHS):
        order = generator.sample(texts, len(texts))
        for first in range(0, len(order), BUCKET_PASSAGES):
            bucket = filter(task.is_affected, map(task.truncate, order[first : first + BUCKET_PASSAGES]))
            batches = list(task.batch_by_length(list(bucket)))
            yield from generator.sample(batches, len(batches))


def train_embeddings(
    task: ModelTask, texts: Sequence[str], steps: int, seed: int, advance: Callable[[float], None]
) -> TrainingStats:
    """Train an extended model in place until the steps or the text run out. `advance` gets the share done."""
    started, batches = time.perf_counter(), list(islice(_shuffled_batches(task, texts, seed), steps))
    with prepare_to_run(task.model), torch.enable_grad(), torch.random.fork_rng():
        torch.manual_seed(seed)  # A few architectures draw random numbers even outside training mode.
        damp = fit_head_damping(task.model, lambda: [task.loss(batch) for batch in batches[:3]])
        with trainable_embeddings(task.model, task.sequences, task.first_id, damp) as matrices:
            groups = [
                {"params": [matrix.token_shifts for matrix in matrices], "lr": LEARNING_RATE},
                {"params": [matrix.shared_shift for matrix in matrices], "lr": LEARNING_RATE / 4},
                {"params": [matrix.mix for matrix in matrices], "lr": MIX_LEARNING_RATE},
            ]
            _optimize(task, torch.optim.Adam(groups, betas=(0.8, 0.99), eps=1e-10), batches, advance)
        characters = sum(len(text) for batch in batches for text in batch)
        return TrainingStats(time.perf_counter() - started, len(batches), characters, task.model.device.type)


def _optimize(
    task: ModelTask, optimizer: torch.optim.Adam, batches: list[list[str]], advance: Callable[[float], None]
) -> None:
    """Take one step for each batch. The learning rate warms up, and then falls to 0."""
    rates = [group["lr"] for group in optimizer.param_groups]
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    for step, batch in enumerate(batches):
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / len(batches))
        optimizer.zero_grad()
        if (loss := task.loss(batch)).requires_grad:
            loss.backward()
            if torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
                optimizer.step()
        advance((step + 1) / len(batches))
