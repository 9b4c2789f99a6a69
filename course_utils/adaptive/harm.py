"""Does the adapted model still do its job? Old and new read the same held-out passages."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from jinja2 import TemplateError

from course_utils.adaptive.essays import PROMPTS, Essays, Writing
from course_utils.adaptive.jobs import Decoder, Job
from course_utils.adaptive.jobs.job import Loss
from course_utils.adaptive.samples import Passage, short_passages
from course_utils.adaptive.working import working

WORK = 120 * 10**9  # tokens times parameters, for one model on one corpus: some seconds
FEWEST, MOST = 400, 4_000  # tokens
MAX_PASSAGES = 2_000


@dataclass(frozen=True)
class Harm:
    text: str  # "domain" or "general"
    measure: str
    old: float
    new: float
    is_loss: bool  # If not, the figure is a likeness to the original, whose own is 1.
    passages: int
    is_large: bool


def affordable_tokens(job: Job) -> int:
    parameters = job.model.num_parameters(exclude_embeddings=not job.writes)
    return min(max(WORK // (parameters * job.cost), FEWEST), MOST)


class Exam:
    """Passages drawn from a text. It is made, and the original sits it, before the model is changed."""

    def __init__(self, job: Job, name: str, text: Passage, tokens: int | None = None) -> None:
        self.job, self.name = job, name
        candidates = list(short_passages(text.text, text.start))
        random.Random(0).shuffle(candidates)
        self.passages: list[Passage] = []
        self.unchanged, left = 0, tokens or affordable_tokens(job)
        for start, whole in candidates[:MAX_PASSAGES]:
            if left <= 0:
                break
            if job.matters(short := job.shortened(whole)):
                self.passages.append(Passage(start, short))
                left -= len(job.ids(job.old, short))
            elif not job.writes:
                self.unchanged += 1
        self.before = self.read(job.old)

    def __len__(self) -> int:
        return len(self.passages) + self.unchanged

    @torch.no_grad()
    def read(self, tokenizer: Any) -> list[Any]:
        batches = self.job.in_batches([text for _, text in self.passages])
        return [reading for batch in batches for reading in self.job.read(tokenizer, batch)]

    def harm(self) -> Harm:
        old, new = self.job.figures(self.before, self.read(self.job.new), self.unchanged)
        return Harm(
            self.name,
            self.job.measure,
            old,
            new,
            isinstance(self.job, Loss),
            len(self),
            self.job.is_harmed(old, new, self.before),
        )


class Exams:
    """One for each text. A model that cannot sit them is still adapted, and `unmeasured` says why."""

    def __init__(self, job: Job, texts: Mapping[str, Passage]) -> None:
        self.job, self.unmeasured = job, ""
        self.exams: dict[str, Exam] = {}
        self.essays: Essays | None = None
        if not texts:
            return
        try:
            with working(job.model):
                exams = {name: Exam(job, name, text) for name, text in texts.items()}
                openings = [passage for exam in exams.values() for passage in exam.passages[:PROMPTS]]
                self.essays = Essays(job, openings) if openings and isinstance(job, Decoder) else None
        except (AttributeError, IndexError, RuntimeError, TemplateError, TypeError, ValueError) as error:
            self.unmeasured = f"at all, since the original could not be run on text alone ({error})."
            return
        self.exams = {name: exam for name, exam in exams.items() if len(exam)}
        if missing := " or ".join(name for name in texts if name not in self.exams):
            self.unmeasured = f"on {missing} text, since there is too little of it to set any aside."

    def passages(self, name: str) -> list[Passage]:
        """Nothing may be trained on these."""
        return self.exams[name].passages if name in self.exams else []

    def harm(self) -> tuple[Harm, ...]:
        if not self.exams:
            return ()
        with working(self.job.model):
            return tuple(exam.harm() for exam in self.exams.values())

    def writings(self) -> tuple[Writing, ...]:
        if not self.essays:
            return ()
        with working(self.job.model):
            return self.essays.writings()
