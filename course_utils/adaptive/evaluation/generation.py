"""What a decoder writes, old and new. Bits per byte is a mean, and can miss one token that derails a text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from transformers import GenerationConfig

from course_utils.adaptive.tasks import Decoder
from course_utils.adaptive.tasks.task import Row, Task
from course_utils.adaptive.working import working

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


class Generations:
    """What a decoder, and no other model, writes after a few prompts. Make it before extending the model."""

    def __init__(self, task: Task, passages: Mapping[str, Sequence[str]]) -> None:
        texts = [text for own in passages.values() for text in own[:PROMPTS] if isinstance(task, Decoder)]
        openings = [" ".join(text.split()[:WORDS])[:CHARACTERS] for text in texts]
        self.prompts = [f"Write about: {text}" for text in openings] if task.old.chat_template else openings
        self.before = _write(task, task.old, self.prompts)

    def compare(self, task: Task) -> tuple[Writing, ...]:
        """Let the adapted model write too. A stutter counts unless the original repeats a visible token."""
        visible = ([i for i in row if task.old.decode([i]).strip()] for row in self.before)
        is_fluent, after = not any(map(_stutters, visible)), _write(task, task.new, self.prompts)
        return tuple(
            Writing(
                prompt,
                task.old.decode(old),
                task.new.decode(new),
                is_fluent and _stutters(new, task.first_id),
            )
            for prompt, old, new in zip(self.prompts, self.before, after, strict=True)
        )


def _ids(task: Task, tokenizer: Any, prompt: str) -> Row:
    """Encode a prompt. A chat model gets it as a request."""
    if not task.old.chat_template:
        return [*task.frame[0], *task.ids(tokenizer, prompt)]
    chat = [{"role": "user", "content": prompt}]
    text = task.old.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
    return tokenizer.encode(text, add_special_tokens=False)


def _write(task: Task, tokenizer: Any, prompts: Sequence[str]) -> list[Row]:
    """Continue the prompts greedily, as one batch that is padded on the left."""
    if not prompts:
        return []
    end = tokenizer.eos_token_id
    greedy = GenerationConfig(max_new_tokens=TOKENS, do_sample=False, eos_token_id=end, pad_token_id=end)
    with working(task.model), torch.no_grad():
        backwards = task.inputs([_ids(task, tokenizer, prompt)[::-1] for prompt in prompts])
        inputs = {name: rows.flip(-1) for name, rows in backwards.items()}
        rows = task.model.generate(**inputs, generation_config=greedy)[:, inputs["input_ids"].shape[1] :]
    return [row[: row.index(end)] if end in row else row for row in rows.tolist()]


def _stutters(ids: Row, least_id: int = 0) -> bool:
    """
    >>> _stutters([5, 9, 9, 9, 9], 7), _stutters([5, 5, 5, 5, 9], 7), _stutters([9, 9, 5, 9, 9], 7)
    (True, False, False)
    """
    return any(i >= least_id and len(list(run)) >= STUTTER for i, run in groupby(ids))
