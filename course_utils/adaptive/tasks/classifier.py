"""A model that labels or scores a text, or each word of it."""

from collections.abc import Sequence
from typing import Any

import torch

from course_utils.adaptive.tasks.imitation import first_pieces, read_twice, state_loss
from course_utils.adaptive.tasks.task import Row, Task
from course_utils.data.passages import passages

CLOSE = 0.1  # Two scores agree within this share of the spread of the original's.


def _distance(new: torch.Tensor, old: torch.Tensor) -> torch.Tensor:
    return (new.float() - old).square().mean() / old.float().square().mean().clamp_min(1e-6)


class Classifier(Task):
    name = "classifier"
    measure = "agreement"
    tolerance = 3.0
    sample_tokens = 20_000  # A label changes or not, so it takes many passages to measure a small share.

    @property
    def reads_pairs(self) -> bool:
        """Whether it is a reranker or judges entailment, going by its labels."""
        labels = list(self.model.config.id2label.values())
        return bool(self.old.sep_token) and (len(labels) == 1 or "entail" in str(labels).lower())

    def framed(self, tokenizer: Any, texts: Sequence[str]) -> list[Row]:
        """Encode the texts. A model that reads pairs gets each text's first third, and the rest."""
        if not self.reads_pairs:
            return super().framed(tokenizer, texts)
        firsts = (next(passages([text], len(text) // 3 + 1)) for text in texts)
        return [
            tokenizer.encode(first, text[len(first) :]) for first, text in zip(firsts, texts, strict=True)
        ]

    def inputs(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        inputs = super().inputs(rows)
        if self.reads_pairs and getattr(self.model.config, "type_vocab_size", 0) > 1:
            ends = (inputs["input_ids"] == self.old.sep_token_id).long()
            inputs["token_type_ids"] = (ends.cumsum(-1) - ends).clamp(max=1)
        return inputs

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        return list(self.model(**self.inputs(self.framed(tokenizer, texts))).logits.float().cpu())

    def similarity(self, before: list[Any], after: list[Any]) -> list[float]:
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


class Tagger(Task):
    """A model that labels each word. Most have the commonest label, so a text agrees only if all do."""

    name = "tagger"
    measure = "agreement on every word"
    tolerance = 5.0
    sample_tokens = Classifier.sample_tokens

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        labels = self.model(**self.inputs(self.framed(tokenizer, texts))).logits.argmax(-1).tolist()
        words = (self.encoders[tokenizer].encode(text).word_ids for text in texts)
        start = len(self.frame[0])
        return [
            [row[start + own.index(word)] for word in dict.fromkeys(own)]
            for row, own in zip(labels, words, strict=True)
        ]

    def similarity(self, before: list[Any], after: list[Any]) -> list[float]:
        return [float(old == new) for old, new in zip(before, after, strict=True)]

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        readings = read_twice(self, self.model, self.framed(self.new, texts))
        wanted, real = first_pieces(readings.spans) @ readings.old.logits.float(), readings.new_mask
        return state_loss(self.model, readings) + _distance(readings.new.logits[real], wanted[real])
