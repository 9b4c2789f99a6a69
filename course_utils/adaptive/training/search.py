"""Find a model within the tolerance: train the new embeddings, and halve the new tokens until it passes.

Half of the held-out passages, the validation set, decide how many tokens stay. The other half, the test set,
is read by the final model alone. It gives the reported figures, and can only reject that model.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from course_utils.adaptive.evaluation.degradation import Evaluation, Harm
from course_utils.adaptive.evaluation.generation import Generations, Writing
from course_utils.adaptive.evaluation.savings import measure_savings
from course_utils.adaptive.extend import extend_tokenizer
from course_utils.adaptive.layout import resize_vocabulary, token_tensors, vocabulary_size
from course_utils.adaptive.tasks import Task
from course_utils.errors import CourseError

FEWEST_PASSAGES = {"domain": 10, "general": 2}
LEAST_SAVING = 0.03  # A smaller vocabulary is not tried if it saves less than this.
RETRAINING = 0.25  # of the steps, after each halving


class OutsideTolerance(CourseError):
    """No adapted model was found that is close enough to the original."""


@dataclass(frozen=True)
class Attempt:
    """A number of new tokens, and how the trained model did on the validation set."""

    tokens: int
    saving: float
    harm: tuple[Harm, ...]
    stutters: bool

    @property
    def worst(self) -> Harm:
        return max(self.harm, key=lambda harm: (harm.is_large, harm.degradation + harm.margin))

    @property
    def passes(self) -> bool:
        """The whole 95% interval must be within the tolerance, so that the test set seldom disagrees."""
        within = all(harm.degradation + harm.margin <= harm.tolerance for harm in self.harm)
        return within and not self.stutters

    def __str__(self) -> str:
        worst = self.worst
        return (
            f"{self.tokens:,} tokens save {self.saving:.1%}, with a degradation of "
            f"{worst.degradation:+.1f}% ± {worst.margin:.1f} on {worst.text} text"
            + ("; the model writes one new token over and over" if self.stutters else "")
        )


class Search:
    """Make it before the model is extended, since it records the original's outputs."""

    def __init__(self, task: Task, passages: Mapping[str, Sequence[str]], tolerance: float) -> None:
        for name, fewest in FEWEST_PASSAGES.items():
            if len(passages[name]) < fewest:
                raise CourseError(
                    f"too little {name} text is held out to check the model: it takes {fewest} lines "
                    f"or short passages, and there are {len(passages[name])}. Bring more text."
                )
        self.tolerance, self.attempts = tolerance, list[Attempt]()
        validation, test = ({name: own[half::2] for name, own in passages.items()} for half in (0, 1))
        self.domain = validation["domain"]
        if not self._saving(task.old, task.new) > 0:
            raise OutsideTolerance(
                "the new tokens do not shorten the held-out text, so their effect cannot be checked. "
                "Bring more text, or name text like the domain's with --held-out."
            )
        self.validation = Evaluation(task, validation, task.sample_tokens)
        self.test = Evaluation(task, test, task.sample_tokens)
        self.generations = Generations(task, validation)
        self.writings: tuple[Writing, ...] = ()

    def _saving(self, old: Any, new: Any) -> float:
        return measure_savings(self.domain, old, new).share

    def run(
        self,
        task: Task,
        train: Callable[[float], None],
        open_original: Callable[[], Any],
        inside_words: bool,
        progress: Callable[[str], None],
    ) -> tuple[Harm, ...]:
        """Leave a passing model in `task`, and return its test figures. `train` takes a share of steps."""
        while True:
            train(RETRAINING if self.attempts else 1)
            progress("Checking on the validation set")
            self.writings = self.generations.compare(task)
            attempt = Attempt(
                len(task.sequences),
                self._saving(task.old, task.new),
                self.validation.measure(task, self.tolerance),
                any(writing.stutters for writing in self.writings),
            )
            self.attempts.append(attempt)
            if attempt.passes:
                break
            fewer = task.sequences[: attempt.tokens // 2]  # the best, with every merge that they need
            tokenizer = extend_tokenizer(task.old, fewer, inside_words)
            if self._saving(task.old, tokenizer) < LEAST_SAVING:
                raise self._failure(task, f"Fewer tokens would save under {LEAST_SAVING:.0%}.")
            progress(f"{attempt}. Keeping {len(fewer):,}")
            task.replace(_with_first_tokens(task, open_original(), len(fewer)), tokenizer, fewer)
        progress("Measuring on the test set")
        harm = self.test.measure(task, self.tolerance)
        if failed := [own for own in harm if own.is_large]:
            raise self._failure(task, f"The last one passed there, but failed on the test set: {failed[0]}.")
        return harm

    def _failure(self, task: Task, ending: str) -> OutsideTolerance:
        tried = "".join(f"\n  {attempt}" for attempt in self.attempts)
        return OutsideTolerance(
            f"no adapted {task.name} was within the tolerance of {self.tolerance:g}% ({task.measure}), "
            f"so none is written. On the validation set, with 95% margins that must fit in it too:"
            f"{tried}\n{ending}\n"
            "Keep the original, or try more text, more --steps, fewer --tokens or a larger --tolerance."
        )


@torch.no_grad()
def _with_first_tokens(task: Task, original: Any, n: int) -> Any:
    """Extend a fresh copy of the original with the first `n` of the task's trained tokens."""
    resize_vocabulary(original, max(task.first_id + n, vocabulary_size(original)))
    trained = token_tensors(task.model)
    for name, (tensor, axis) in token_tensors(original).items():
        tensor.narrow(axis, task.first_id, n).copy_(trained[name][0].narrow(axis, task.first_id, n))
    return original
