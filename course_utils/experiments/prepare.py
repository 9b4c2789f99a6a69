"""Apply an arm's method to its model, and measure what that cost."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from course_utils.adaptive import Ids, adapt_model, mean_rows, measure_savings, open_model, open_tokenizer
from course_utils.adaptive.folder import whole_folder
from course_utils.adaptive.selection import NothingToAdd
from course_utils.data import load_documents
from course_utils.experiments.batches import spaced
from course_utils.experiments.drift import compare_readers, describe_rows
from course_utils.experiments.plan import METHODS, TAPT_PASSES, Arm
from course_utils.experiments.pretrain import pretrain
from course_utils.experiments.probe import probe_rows
from course_utils.experiments.tasks import TASKS, domain_corpus

RECORD = "prepared.json"
Pieces = dict[int, Ids]  # of each new id


@torch.no_grad()
def average_marks(weight: torch.Tensor, tokenizer: Any, pieces: Pieces) -> None:
    """Give each new token that has no letter the mean of its pieces' rows, in place."""
    for i, own in pieces.items():
        if not any(map(str.isalpha, tokenizer.decode(list(own)))):
            weight[i] = mean_rows(weight, [own])[0]


def _adapt(arm: Arm, domain: list[str], base: list[str]) -> tuple[Any, Any, Pieces]:
    """A method that finds no token to add leaves the model as it is."""
    method = METHODS[arm.method]
    if method.tokens:
        with suppress(NothingToAdd):
            options: dict[str, Any] = {"tokens": method.tokens, "init": method.init, "score": method.score}
            result = adapt_model(spaced(domain), base, arm.model, held_out=[], inside_words=False, **options)
            pieces = dict(enumerate(result.tokens, result.first_id))
            if method.words_only:
                average_marks(result.model.get_input_embeddings().weight, result.tokenizer, pieces)
            return result.model, result.tokenizer, pieces
    return open_model(arm.model), open_tokenizer(arm.model), {}


def prepare(arm: Arm, folder: Path, progress: Callable[[float], None]) -> tuple[dict[str, float], Pieces]:
    """An arm that will be fine-tuned keeps its model in `folder`, where a resumed run finds it."""
    if (folder / RECORD).is_file():
        costs, saved = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        return costs, {int(i): tuple(own) for i, own in saved.items()}

    task, further = TASKS[arm.task], METHODS[arm.method].pretrain
    train, dev, _ = task.read()
    domain, base = domain_corpus(arm.task), load_documents(task.base)
    old_model, old_tokenizer = open_model(arm.model), open_tokenizer(arm.model)  # no download is timed

    start, cpu_start = time.perf_counter(), time.process_time()
    model, tokenizer, pieces = _adapt(arm, domain, base)
    if further == "task":
        texts = [example.text for example in train[: arm.settings.train_size or None]]
        pretrain(model, tokenizer, texts, TAPT_PASSES, progress=progress, bfloat16=arm.bfloat16)
    elif further:
        first_new_id = len(old_tokenizer) if further == "new rows" else None
        pretrain(model, tokenizer, domain, 1, first_new_id, progress, arm.bfloat16)
    costs = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu_start}

    texts = [example.text for example in dev]
    savings = measure_savings(spaced(texts), old_tokenizer, tokenizer)
    costs |= {
        "vocabulary": len(old_tokenizer),
        "tokens_added": len(pieces),
        "parameters": old_model.num_parameters(),
        "parameters_added": model.num_parameters() - old_model.num_parameters(),
        "characters_a_token": sum(map(len, spaced(texts))) / savings.before,
        "tokens_saved": 100 * savings.share,
        **compare_readers((old_model, old_tokenizer), (model, tokenizer), texts),
        **(describe_rows(model.get_input_embeddings().weight, pieces) if len(pieces) > 1 else {}),
    }
    if train and isinstance(train[0].label, str):
        costs |= probe_rows(model.get_input_embeddings().weight, tokenizer, train, dev, task.metric)
    if arm.seeds:
        with whole_folder(folder, overwrite=False) as new:
            model.save_pretrained(new)
            tokenizer.save_pretrained(new)
            (new / RECORD).write_text(json.dumps([costs, pieces]), encoding="utf-8")
    progress(1)
    return costs, pieces
