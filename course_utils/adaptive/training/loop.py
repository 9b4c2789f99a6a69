"""Train the new embeddings on unlabelled text, for a number of steps. No old weight changes."""

import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import torch

from course_utils.adaptive.samples import draw, short_passages
from course_utils.adaptive.tasks import Task
from course_utils.adaptive.training.embeddings import head_damper, trainable_embeddings
from course_utils.adaptive.working import working

MAX_TEXT = 20_000_000  # characters of the domain
EPOCHS = 3  # at most; with more, the embeddings learn the text by heart
POOL = 256  # passages that are sorted by length together
RATE = 0.1  # Adam's first learning rate, as a share of the spread of the old embeddings' entries
BLEND_RATE = 0.03
WARM_UP = 5  # steps


@dataclass(frozen=True)
class Training:
    seconds: float
    steps: int
    characters: int
    device: str

    def __add__(self, more: "Training") -> "Training":
        sums = self.seconds + more.seconds, self.steps + more.steps, self.characters + more.characters
        return Training(*sums, more.device)


def steps_in(minutes: float, task: Task) -> int:
    """Estimate how many steps one processor core takes in this time. No clock is read, so runs repeat."""
    parameters = task.model.num_parameters(exclude_embeddings=not task.writes)
    return math.ceil(min(60 * minutes / (0.1 + parameters / 50e6), 1e9))


def training_passages(domain: Iterable[str], base: Iterable[str], seed: int) -> list[str]:
    """Draw short passages. A quarter of the text is general, so that new tokens learn to stay out of it."""
    own = draw(domain, MAX_TEXT, seed)
    general = draw(base, sum(map(len, own)) // 3 + 1, seed)
    return [text for part in own + general for _, text in short_passages(part)]


def _batches(task: Task, texts: Sequence[str], seed: int) -> Iterator[list[str]]:
    generator = random.Random(seed)
    for _ in range(EPOCHS):
        order = generator.sample(texts, len(texts))
        for first in range(0, len(order), POOL):
            pool = filter(task.matters, map(task.shortened, order[first : first + POOL]))
            batches = list(task.in_batches(list(pool)))
            yield from generator.sample(batches, len(batches))


def train_embeddings(
    task: Task,
    texts: Sequence[str],
    steps: int,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Training:
    """Train an extended model in place, until the steps or the text run out. `advance` hears how far."""
    began, batches = time.perf_counter(), list(islice(_batches(task, texts, seed), steps))
    with working(task.model), torch.enable_grad(), torch.random.fork_rng():
        torch.manual_seed(seed)  # for the few architectures that draw numbers outside training mode too
        damp = head_damper(task.model, lambda: [task.loss(batch) for batch in batches[:3]])
        with trainable_embeddings(task.model, task.sequences, task.first_id, damp) as matrices:
            groups = [
                {"params": [matrix.own for matrix in matrices], "lr": RATE},
                {"params": [matrix.shift for matrix in matrices], "lr": RATE / 4},
                {"params": [matrix.blend for matrix in matrices], "lr": BLEND_RATE},
            ]
            _descend(task, torch.optim.Adam(groups, betas=(0.8, 0.99), eps=1e-10), batches, advance)
        characters = sum(len(text) for batch in batches for text in batch)
        return Training(time.perf_counter() - began, len(batches), characters, task.model.device.type)


def _descend(
    task: Task, optimizer: torch.optim.Optimizer, batches: list[list[str]], advance: Callable[[float], None]
) -> None:
    """Take a step for each batch. The learning rate warms up, and then falls to 0."""
    rates = [group["lr"] for group in optimizer.param_groups]
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    for step, batch in enumerate(batches):
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((step + 1) / WARM_UP, 1) * (1 - step / len(batches))
        optimizer.zero_grad()
        if (loss := task.loss(batch)).requires_grad:
            loss.backward()
            if torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
                optimizer.step()
        advance((step + 1) / len(batches))
