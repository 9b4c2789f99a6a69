"""Train an adapted model's new rows on unlabelled text. No old weight changes."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import torch

from course_utils.adaptive.jobs import Job
from course_utils.adaptive.rows import head_damper, learning
from course_utils.adaptive.samples import draw, short_passages
from course_utils.adaptive.working import working

MINUTES = 10
MAX_TEXT = 20_000_000  # characters of the domain
PASSES = 3  # over the text; with more, the rows learn it by heart
POOL = 256  # passages that are sorted by length together
STEP = 0.1  # Adam's first learning rate, as a share of the spread of the old rows' entries
BLEND_STEP = 0.03
WARM_UP = 5  # steps

Batch = tuple[list[str], float]  # with the share of the text that has been used


@dataclass(frozen=True)
class Teaching:
    seconds: float
    steps: int
    characters: int
    device: str


def reading_list(domain: Iterable[str], base: Iterable[str], seed: int) -> list[str]:
    """Short passages. A quarter of the text is general, so that the new tokens learn to stay out of that."""
    own = draw(domain, MAX_TEXT, seed)
    general = draw(base, sum(map(len, own)) // 3 + 1, seed)
    return [text for part in own + general for _, text in short_passages(part)]


def batches_of(job: Job, texts: Sequence[str], seed: int) -> Iterator[Batch]:
    chance, total = random.Random(seed), PASSES * len(texts)
    for done in range(PASSES):
        order = chance.sample(texts, len(texts))
        for first in range(0, len(order), POOL):
            pool = order[first : first + POOL]
            batches = list(job.in_batches(list(filter(job.matters, map(job.shortened, pool)))))
            for number, batch in enumerate(chance.sample(batches, len(batches))):
                yield batch, (done * len(texts) + first + len(pool) * number / len(batches)) / total


def descend(
    job: Job,
    optimizer: torch.optim.Optimizer,
    batches: Iterable[Batch],
    seconds: float,
    steps: float,
    advance: Callable[[float], None],
) -> Teaching:
    """Until the time, the steps or the text run out. The learning rate falls to 0 at whichever is first."""
    began, rates = time.perf_counter(), [group["lr"] for group in optimizer.param_groups]
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    done = characters = 0
    for batch, used in batches:
        share = max(used, (time.perf_counter() - began) / seconds, done / steps)
        if share >= 1:
            break
        advance(share)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min((done + 1) / WARM_UP, 1) * (1 - share)
        optimizer.zero_grad()
        if (loss := job.loss(batch)).requires_grad:
            loss.backward()
            if torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
                optimizer.step()
        done, characters = done + 1, characters + sum(map(len, batch))
    advance(1)
    return Teaching(time.perf_counter() - began, done, characters, job.model.device.type)


def teach_rows(
    job: Job,
    texts: Sequence[str],
    *,
    seconds: float = torch.inf,
    steps: float = torch.inf,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Teaching:
    """In place, on a model that has been extended. `advance` is told the share that is done."""
    with working(job.model), torch.enable_grad():
        batches = batches_of(job, texts, seed)
        opening = list(islice(batches, 3))
        damp = head_damper(job.model, lambda: [job.loss(batch) for batch, _ in opening])
        with learning(job.model, job.sequences, job.first_id, damp) as rows:
            groups = [
                {"params": [own.own for own in rows], "lr": STEP},
                {"params": [own.shift for own in rows], "lr": STEP / 4},
                {"params": [own.blend for own in rows], "lr": BLEND_STEP},
            ]
            optimizer = torch.optim.Adam(groups, betas=(0.8, 0.99), eps=1e-10)
            return descend(job, optimizer, chain(opening, batches), seconds, steps, advance)
