"""Check the text that a decoder generates. Bits per byte is a mean, so it can miss one harmful token."""

from dataclasses import dataclass
from itertools import groupby

import torch
from transformers import GenerationConfig, PreTrainedTokenizerFast

from course_utils.adaptive.evaluation.degradation import PassagesByCorpus
from course_utils.adaptive.models.runtime import generate, prepare_to_run
from course_utils.adaptive.tasks.base import ModelTask
from course_utils.adaptive.tasks.decoder import Decoder
from course_utils.adaptive.tokenizers.backend import decode

PROMPTS_PER_CORPUS = 2
PROMPT_WORDS, PROMPT_CHARACTERS = 4, 40
MAX_TOKENS = 20
TOO_MANY_REPEATS = 4


@dataclass(frozen=True)
class Continuation:
    """What the original and the adapted model generate after one prompt."""

    prompt: str
    old: str
    new: str
    repeats_token: bool  # The adapted model repeats a new token, although the original repeats none.


class GenerationCheck:
    """The original's continuations of a few prompts, if it is a decoder. Build this before extending it."""

    def __init__(self, task: ModelTask, passages: PassagesByCorpus) -> None:
        texts = [text for corpus in passages.values() for text in corpus[:PROMPTS_PER_CORPUS]]
        starts = [" ".join(text.split()[:PROMPT_WORDS])[:PROMPT_CHARACTERS] for text in texts]
        prefix = "Write about: " if task.old_tokenizer.chat_template else ""
        self.prompts = [prefix + start for start in starts] if isinstance(task, Decoder) else []
        self.old_ids = _generate(task, task.old_tokenizer, self.prompts)

    def compare(self, task: ModelTask) -> tuple[Continuation, ...]:
        """Continue the prompts with the adapted model, and flag any new token that it keeps repeating."""
        visible = ([i for i in ids if decode(task.old_tokenizer, [i]).strip()] for ids in self.old_ids)
        original_repeats = any(map(_repeats_token, visible))
        new_ids, continuations = _generate(task, task.new_tokenizer, self.prompts), []
        for prompt, old, new in zip(self.prompts, self.old_ids, new_ids, strict=True):
            texts = decode(task.old_tokenizer, old), decode(task.new_tokenizer, new)
            repeats = not original_repeats and _repeats_token(new, task.first_id)
            continuations.append(Continuation(prompt, *texts, repeats))
        return tuple(continuations)


def _encode_prompt(task: ModelTask, tokenizer: PreTrainedTokenizerFast, prompt: str) -> list[int]:
    """Tokenize a prompt. A chat model gets it as a user's message."""
    if not task.old_tokenizer.chat_template:
        return [*task.start_ids, *task.encode(tokenizer, prompt)]
    chat = [{"role": "user", "content": prompt}]
    text = task.old_tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
    return tokenizer.encode(str(text), add_special_tokens=False)


def _generate(task: ModelTask, tokenizer: PreTrainedTokenizerFast, prompts: list[str]) -> list[list[int]]:
    """Continue the prompts greedily, as one batch that is padded on the left."""
    if not prompts:
        return []
    eos = tokenizer.eos_token_id
    greedy = GenerationConfig(max_new_tokens=MAX_TOKENS, do_sample=False, eos_token_id=eos, pad_token_id=eos)
    with prepare_to_run(task.model), torch.no_grad():
        backwards = task.collate([_encode_prompt(task, tokenizer, prompt)[::-1] for prompt in prompts])
        inputs = {name: tensor.flip(-1) for name, tensor in backwards.items()}
        batch = generate(task.model, **inputs, generation_config=greedy)[:, inputs["input_ids"].shape[1] :]
    return [ids[: ids.index(eos)] if eos in ids else ids for ids in batch.tolist()]


def _repeats_token(ids: list[int], min_id: int = 0) -> bool:
    """Tell whether an id of at least `min_id` occurs too many times in a row.

    >>> _repeats_token([5, 9, 9, 9, 9], 7), _repeats_token([5, 5, 5, 5], 7), _repeats_token([9, 9, 5, 9, 9])
    (True, False, False)
    """
    return any(i >= min_id and len(list(run)) >= TOO_MANY_REPEATS for i, run in groupby(ids))
