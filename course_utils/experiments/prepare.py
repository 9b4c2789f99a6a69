"""Applying a condition's method to its model, and measuring the effect for adaptations.csv."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from course_utils.adaptive import Ids, adapt_model, mean_rows, measure_savings, open_model, open_tokenizer
from course_utils.adaptive.models.folder import write_folder_atomically
from course_utils.adaptive.models.runtime import input_embeddings
from course_utils.adaptive.tokenizers.selection import NothingToAdd
from course_utils.data import load_documents
from course_utils.experiments import diagnostics
from course_utils.experiments.plan import METHODS, TAPT_EPOCHS, Condition
from course_utils.experiments.pretrain import pretrain
from course_utils.experiments.tasks import TASKS, domain_corpus
from course_utils.experiments.training import with_leading_space

SAVED_FIGURES = "prepared.json"
Pieces = dict[int, Ids]  # for each new token's id, the old ids that it replaces


@torch.no_grad()
def reset_non_words_to_mean(matrix: torch.Tensor, tokenizer: PreTrainedTokenizerFast, new: Pieces) -> None:
    """Give each new token that has no letter the mean of its pieces' rows of the embedding matrix."""
    for token, pieces in new.items():
        if not any(map(str.isalpha, tokenizer.decode(list(pieces)))):
            matrix[token] = mean_rows(matrix, [pieces])[0]


def _add_tokens(
    condition: Condition, domain: list[str], base: list[str]
) -> tuple[PreTrainedModel, PreTrainedTokenizerFast, Pieces]:
    """Adapt the model. If the method adds no tokens, or finds none, return the original."""
    method = METHODS[condition.method]
    if method.tokens:
        with suppress(NothingToAdd):
            adapt = partial(adapt_model, tokens=method.tokens, init=method.init, score=method.score)
            result = adapt(with_leading_space(domain), base, condition.model, held_out=[], inside_words=False)
            pieces = dict(enumerate(result.tokens, result.first_id))
            if method.words_only:
                reset_non_words_to_mean(input_embeddings(result.model), result.tokenizer, pieces)
            return result.model, result.tokenizer, pieces
    return open_model(condition.model), open_tokenizer(condition.model), {}


def prepare_model(
    condition: Condition, folder: Path, progress: Callable[[float], None]
) -> tuple[dict[str, float], Pieces]:
    """Apply the method, and return the figures for adaptations.csv and the new tokens' pieces.

    A model that will be fine-tuned is saved in `folder`. A resumed run finds it there, and adapts nothing.
    """
    if (folder / SAVED_FIGURES).is_file():
        figures, saved = json.loads((folder / SAVED_FIGURES).read_text(encoding="utf-8"))
        return figures, {int(token): tuple(ids) for token, ids in saved.items()}

    task, pretraining = TASKS[condition.task], METHODS[condition.method].pretrain
    splits, domain, base = task.read(), domain_corpus(condition.task), load_documents(task.base)
    # Opening the original first keeps its download out of the timing.
    old_model, old_tokenizer = open_model(condition.model), open_tokenizer(condition.model)

    start, cpu_start = time.perf_counter(), time.process_time()
    model, tokenizer, pieces = _add_tokens(condition, domain, base)
    if pretraining == "task":
        texts = [example.text for example in splits.train[: condition.settings.train_size or None]]
        pretrain(model, tokenizer, texts, TAPT_EPOCHS, None, progress, condition.bfloat16)
    elif pretraining:
        first_new_id = len(old_tokenizer) if pretraining == "new embeddings" else None
        pretrain(model, tokenizer, domain, 1, first_new_id, progress, condition.bfloat16)
    figures = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}

    dev_texts, embeddings = with_leading_space(ex.text for ex in splits.dev), input_embeddings(model)
    savings = measure_savings(dev_texts, old_tokenizer, tokenizer)
    figures |= {
        "vocabulary": len(old_tokenizer),
        "tokens_added": len(pieces),
        "parameters": old_model.num_parameters(),
        "parameters_added": model.num_parameters() - old_model.num_parameters(),
        "characters_a_token": sum(map(len, dev_texts)) / savings.before,
        "tokens_saved": 100 * savings.share,
        **diagnostics.compare_models((old_model, old_tokenizer), (model, tokenizer), dev_texts),
        **(diagnostics.describe_new_embeddings(embeddings, pieces) if len(pieces) > 1 else {}),
    }
    if splits.train and isinstance(splits.train[0].label, str):
        figures |= diagnostics.score_bag_of_embeddings(embeddings, tokenizer, splits, task.metric)
    if condition.seeds:
        with write_folder_atomically(folder, overwrite=False) as draft:
            model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)
            (draft / SAVED_FIGURES).write_text(json.dumps([figures, pieces]), encoding="utf-8")
    progress(1)
    return figures, pieces
