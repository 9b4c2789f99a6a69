"""A model that labels or scores a text, or each word of it."""

from collections.abc import Sequence
from typing import Any

import torch

from course_utils.adaptive.jobs.imitation import first_pieces, read_twice, state_loss
from course_utils.adaptive.jobs.job import Job

CLOSE = 0.1  # Two scores agree within this share of the spread of the original's.


def _distance(new: torch.Tensor, old: torch.Tensor) -> torch.Tensor:
    return (new.float() - old).square().mean() / old.float().square().mean().clamp_min(1e-6)


class Classifier(Job):
    name = "classifier"
    measure = "agreement"
    limit = 0.97

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        return list(self.model(**self.inputs(self.framed(tokenizer, texts))).logits.float().cpu())

    def likeness(self, before: list[Any], after: list[Any]) -> list[float]:
        old, new, problem = torch.stack(before), torch.stack(after), self.model.config.problem_type
        if problem == "multi_label_classification":
            same = ((old > 0) == (new > 0)).all(-1)
        elif problem == "regression" or old.shape[-1] == 1:
            same = ((old - new).abs() <= CLOSE * old.std(0, correction=0)).all(-1)
        else:
            same = old.argmax(-1) == new.argmax(-1)
        return (same & new.isfinite().all(-1)).float().tolist()

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        readings = read_twice(self, self.model, self.framed(self.new, texts))
        return state_loss(self.model, readings) + _distance(readings.new.logits, readings.old.logits)


class Tagger(Job):
    """Most words have the commonest label, whatever the harm. So a text agrees only if all its words do."""

    name = "tagger"
    measure = "agreement on every word"
    limit = 0.95

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        labels = self.model(**self.inputs(self.framed(tokenizer, texts))).logits.argmax(-1).tolist()
        words = (self.encoders[tokenizer].encode(text).word_ids for text in texts)
        start = len(self.frame[0])
        return [
            [row[start + own.index(word)] for word in dict.fromkeys(own)]
            for row, own in zip(labels, words, strict=True)
        ]

    def likeness(self, before: list[Any], after: list[Any]) -> list[float]:
        return [float(old == new) for old, new in zip(before, after, strict=True)]

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        readings = read_twice(self, self.model, self.framed(self.new, texts))
        wanted, real = first_pieces(readings.spans) @ readings.old.logits.float(), readings.new_mask
        return state_loss(self.model, readings) + _distance(readings.new.logits[real], wanted[real])
