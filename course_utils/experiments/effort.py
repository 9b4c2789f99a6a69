"""A rough measure of a step's work, for the time left: tokens trained on, in a model of six layers."""

from functools import cache

from course_utils.experiments.plan import METHODS, TAPT_PASSES, Arm
from course_utils.experiments.tasks import TASKS, domain_corpus
from course_utils.models import DISTILROBERTA

CHARACTERS_A_TOKEN = 4
ADAPTING = {"mean": 3_000, "random": 3_000, "projection": 40_000, "network": 40_000}
DISTILLING = 40  # a new token


@cache
def _tokens(task: str, split: str, size: int, max_length: int) -> int:
    examples = getattr(TASKS[task].read(), split)[: size or None]
    return sum(min(len(example.text) // CHARACTERS_A_TOKEN + 2, max_length) for example in examples)


def effort(arm: Arm, seed: int | None) -> float:
    """Of adapting if there is no seed, and otherwise of one fine-tuning run."""
    method, settings = METHODS[arm.method], arm.settings
    depth = 1 if arm.model == DISTILROBERTA else 2
    train = _tokens(arm.task, "train", settings.train_size, settings.max_length)
    if seed is not None:
        scored = sum(_tokens(arm.task, s, settings.test_size, settings.max_length) for s in ("dev", "test"))
        return depth * (settings.epochs * train + scored / 3)
    if method.pretrain == "task":
        return depth * TAPT_PASSES * train
    if method.pretrain:
        return depth * sum(map(len, domain_corpus(arm.task))) / CHARACTERS_A_TOKEN
    return DISTILLING * min(method.tokens, 5000) if method.init == "distill" else ADAPTING[method.init]
