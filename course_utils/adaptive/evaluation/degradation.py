"""Measure how much worse the adapted model does its task. Old and new read the same held-out passages."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from course_utils.adaptive.samples import short_passages
from course_utils.adaptive.tasks import Task
from course_utils.adaptive.working import working

MAX_PASSAGES = 2_000
RESAMPLES = 500


@dataclass(frozen=True)
class Harm:
    """The degradation on one kind of text. It, its 95% margin and the tolerance are in percent."""

    text: str  # "domain" or "general"
    measure: str
    old: float
    new: float
    is_loss: bool  # If not, the figure is a similarity to the original, whose own is 1.
    passages: int
    is_large: bool  # whether the degradation is over the tolerance
    degradation: float = 0.0
    margin: float = 0.0
    tolerance: float = 0.0

    def __str__(self) -> str:
        figure = f"{self.old:.3f} before, {self.new:.3f} now" if self.is_loss else f"{self.new:.3f}"
        return (
            f"{self.text} text, {self.passages:,} passages: {self.measure} {figure}; "
            f"degradation {self.degradation:+.1f}% ± {self.margin:.1f}, tolerance {self.tolerance:g}%"
        )


def shuffled_passages(text: str) -> list[str]:
    """The text as short passages, in a fixed random order."""
    found = [passage.text for passage in short_passages(text)]
    random.Random(0).shuffle(found)
    return found


class Sample:
    """The first passages, up to a number of tokens, with the original model's outputs on them."""

    def __init__(self, task: Task, name: str, passages: Sequence[str], tokens: int) -> None:
        self.name, self.passages = name, list[str]()
        self.unchanged = 0  # passages that the new tokens cannot affect: they count, but need not be run
        for passage in map(task.shortened, passages[:MAX_PASSAGES]):
            if tokens <= 0:
                break
            if task.matters(passage):
                self.passages.append(passage)
                tokens -= len(task.ids(task.old, passage))
            elif not task.writes:
                self.unchanged += 1
        self.before = self._read(task, task.old)

    def __len__(self) -> int:
        return len(self.passages) + self.unchanged

    def _read(self, task: Task, tokenizer: Any) -> list[Any]:
        with working(task.model), torch.no_grad():
            return [out for batch in task.in_batches(self.passages) for out in task.read(tokenizer, batch)]

    def measure(self, task: Task, tolerance: float) -> Harm:
        """Compare the task's model with the original. The margin comes from resampling the passages."""
        scores = task.scores(self.before, self._read(task, task.new)) if self.passages else []
        table = np.array(scores + [(1, 1, 1, 1)] * self.unchanged, dtype=float)
        draws = np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))
        sums = np.vstack([table.sum(0), table[draws].sum(1)])  # the sample itself, then the resamples
        old, new = sums[:, 0] / sums[:, 1].clip(1), sums[:, 2] / sums[:, 3].clip(1)
        percent = 100 * task.degradation(old, new, self.before)
        return Harm(
            *(self.name, task.measure, float(old[0]), float(new[0]), task.is_loss, len(self)),
            is_large=not percent[0] <= tolerance,  # or NaN
            degradation=float(percent[0]),
            margin=float(1.96 * percent[1:].std()),
            tolerance=tolerance,
        )


class Evaluation:
    """A sample of each kind of text that has any. Make it before the model is extended."""

    def __init__(self, task: Task, passages: Mapping[str, Sequence[str]], tokens: int) -> None:
        samples = (Sample(task, name, own, tokens) for name, own in passages.items())
        self.samples = {sample.name: sample for sample in samples if len(sample)}

    def measure(self, task: Task, tolerance: float) -> tuple[Harm, ...]:
        return tuple(sample.measure(task, tolerance) for sample in self.samples.values())
