"""An encoder with a decoder, which reads one text and writes another: a translation or a summary."""

import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import torch

from course_utils.adaptive.tasks.imitation import read_twice, state_loss
from course_utils.adaptive.tasks.task import Task

WRITTEN = 32  # tokens


class Translator(Task):
    name = "encoder-decoder"
    measure = "overlap of what they write"
    tolerance = 10.0
    tokens = 500
    writes = True

    def _prompts(self, texts: Sequence[str]) -> list[str]:
        """T5's configuration lists the prefixes that name its tasks."""
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        prefixes = [task["prefix"] for task in tasks.values() if task.get("prefix")] or [""]
        return [random.Random(text).choice(prefixes) + text for text in texts]

    def _write(self, tokenizer: Any, texts: Sequence[str]) -> torch.Tensor:
        """Greedily, and only in ids that the tokenizer has."""
        inputs = self.inputs(self.framed(tokenizer, self._prompts(texts)))
        unknown = list(range(len(tokenizer), len(self.model.get_output_embeddings().weight))) or None
        settings = {"max_new_tokens": WRITTEN, "min_length": 0, "num_beams": 1, "do_sample": False}
        return self.model.generate(**inputs, **settings, suppress_tokens=unknown)

    def read(self, tokenizer: Any, texts: Sequence[str]) -> list[Any]:
        written = tokenizer.batch_decode(self._write(tokenizer, texts), skip_special_tokens=True)
        return [text.split() for text in written]

    def similarity(self, before: list[Any], after: list[Any]) -> list[float]:
        return [SequenceMatcher(None, old, new).ratio() for old, new in zip(before, after, strict=True)]

    def loss(self, texts: Sequence[str]) -> torch.Tensor:
        """The decoder should go on as the original did, in old tokens."""
        written = self._write(self.old, texts)
        rows = self.framed(self.new, self._prompts(texts))
        readings = read_twice(self, self.model, rows, decoder_input_ids=written[:, :-1], use_cache=False)
        real = written[:, 1:] != (self.old.pad_token_id or 0)
        old = readings.old.logits[real][:, : self.first_id].float().log_softmax(-1)
        new = readings.new.logits[real].float().log_softmax(-1)[:, : self.first_id]
        divergence = (old.exp() * (old - new)).sum() / real.sum().clamp_min(1)
        return state_loss(self.model, readings) + divergence
