"""What a decoder writes, old and new. Bits per byte is a mean, and can miss one token that derails a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from transformers import GenerationConfig

from course_utils.adaptive.jobs.job import Job, Row
from course_utils.adaptive.samples import Passage

PROMPTS = 2  # from each corpus
WORDS, CHARACTERS = 4, 40  # in a prompt, at most
TOKENS = 20  # that are written
STUTTER = 4  # times the same token in a row


@dataclass(frozen=True)
class Writing:
    prompt: str
    old: str
    new: str
    stutters: bool  # on a new token, where the original does not stutter


class Essays:
    """Like an exam, it is made before the model is changed. A chat model gets the prompts as requests."""

    def __init__(self, job: Job, passages: Sequence[Passage]) -> None:
        self.job = job
        openings = [" ".join(text.split()[:WORDS])[:CHARACTERS] for _, text in passages]
        self.prompts = [f"Write about: {text}" for text in openings] if job.old.chat_template else openings
        self.before = self._write(job.old)

    def _ids(self, tokenizer: Any, prompt: str) -> Row:
        if not self.job.old.chat_template:
            return [*self.job.frame[0], *self.job.ids(tokenizer, prompt)]
        chat = [{"role": "user", "content": prompt}]
        text = self.job.old.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        return tokenizer.encode(text, add_special_tokens=False)

    def _write(self, tokenizer: Any) -> list[Row]:
        """Greedily, and as one batch that is padded on the left."""
        backwards = self.job.inputs([self._ids(tokenizer, prompt)[::-1] for prompt in self.prompts])
        inputs, end = {name: rows.flip(-1) for name, rows in backwards.items()}, tokenizer.eos_token_id
        greedy = GenerationConfig(max_new_tokens=TOKENS, do_sample=False, eos_token_id=end, pad_token_id=end)
        with torch.no_grad():
            rows = self.job.model.generate(**inputs, generation_config=greedy)[
                :, inputs["input_ids"].shape[1] :
            ]
        return [row[: row.index(end)] if end in row else row for row in rows.tolist()]

    def writings(self) -> tuple[Writing, ...]:
        job = self.job
        return tuple(
            Writing(
                prompt,
                job.old.decode(old),
                job.new.decode(new),
                _stutters(new, job.first_id) > _stutters(old),
            )
            for prompt, old, new in zip(self.prompts, self.before, self._write(job.new), strict=True)
        )


def _stutters(ids: Row, least_id: int = 0) -> bool:
    """
    >>> _stutters([5, 9, 9, 9, 9], 7), _stutters([5, 5, 5, 5, 9], 7), _stutters([9, 9, 5, 9, 9], 7)
    (True, False, False)
    """
    return any(i >= least_id and len(list(run)) >= STUTTER for i, run in groupby(ids))
