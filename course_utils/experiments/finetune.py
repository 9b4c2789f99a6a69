"""One run: fine-tune a saved model on a task, and score it."""

import copy
import math
import random
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification

from course_utils.adaptive import Ids, measure_savings, open_tokenizer
from course_utils.adaptive.folder import loading
from course_utils.atomic_write import write_atomically
from course_utils.data.labelled import Labelled
from course_utils.experiments.batches import (
    DEVICE,
    by_length,
    encode,
    inputs,
    logits_of,
    padded,
    shuffled_batches,
    spaced,
)
from course_utils.experiments.checkpoint import Checkpoint
from course_utils.experiments.metrics import score
from course_utils.experiments.optimizer import Descent
from course_utils.experiments.packing import PACKABLE, skip_padding
from course_utils.experiments.plan import Arm
from course_utils.experiments.tasks import TASKS

IGNORED = -100


@dataclass(frozen=True)
class Example:
    ids: list[int]
    labels: Sequence[str]
    places: list[int]  # where each label is read: its word's first token. Words that were cut off have none.

    def targets(self, classes: Sequence[str]) -> list[int]:
        labels = dict(zip(self.places, self.labels, strict=False))
        return [classes.index(labels[i]) if i in labels else IGNORED for i in range(len(self.ids))]


def _labels(example: Labelled) -> Sequence[str]:
    return [example.label] if isinstance(example.label, str) else example.label


def examples_of(split: Sequence[Labelled], tokenizer: Any, max_length: int) -> list[Example]:
    encoded = encode(tokenizer, [example.text for example in split], max_length)
    examples = []
    for i, example in enumerate(split):
        if isinstance(example.label, str):
            places = [0]
        else:
            tokens = (
                encoded.char_to_token(i, word.start() + 1) for word in re.finditer(r"\S+", example.text)
            )
            places = [token for token in tokens if token is not None]
        examples.append(Example(encoded.input_ids[i], _labels(example), places))
    return examples


class UsedRows(torch.nn.Module):
    """An embedding that holds only the rows in use. The others get no gradient, so Adam would leave them.

    A token in `tied` has no row of its own: it is always the mean of its pieces' rows.
    """

    def __init__(self, weight: torch.Tensor, used: set[int], tied: Mapping[int, Ids]) -> None:
        super().__init__()
        pieces = {i: tied.get(i, (i,)) for i in used}
        kept = {i: row for row, i in enumerate(sorted(set().union(*pieces.values())))}
        self.rows = torch.nn.Parameter(weight.detach()[list(kept)])
        self.bags = {i: [kept[piece] for piece in own] for i, own in pieces.items()}

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        bags = padded([self.bags[i] for i in ids.flatten().tolist()], -1)
        real = (bags >= 0).unsqueeze(-1)
        vectors = torch.nn.functional.embedding(bags.clamp_min(0), self.rows)
        return ((vectors * real).sum(1) / real.sum(1)).unflatten(0, ids.shape)


def load_classifier(folder: str, classes: int, of_words: bool) -> Any:
    kind: Any = AutoModelForTokenClassification if of_words else AutoModelForSequenceClassification
    with loading(folder):
        model = kind.from_pretrained(folder, num_labels=classes, dtype=torch.float32)
    # Packed attention is one small product for each text, and a GPU is made for large ones.
    if DEVICE == "cpu" and model.config.model_type in PACKABLE:
        skip_padding(model, of_words)
    return model


def _since_best(history: Sequence[float]) -> int:
    return len(history) - 1 - history.index(max(history))


def finetune(
    arm: Arm,
    seed: int,
    folder: str,
    tied: Mapping[int, Ids],
    progress: Callable[[float], None],
    checkpoint: Checkpoint | None = None,
    predictions: Path | None = None,
) -> dict[str, float]:
    """The seed settles the head, dropout and the batches. The head and the batches are alike in all arms.

    `predictions` gets one line for each test example, in the split's order, with the labels predicted for it.
    """
    task, settings = TASKS[arm.task], arm.settings
    sizes = settings.train_size, settings.test_size, settings.test_size
    splits = [split[: size or None] for split, size in zip(task.read(), sizes, strict=True)]
    tokenizer, original = open_tokenizer(folder), open_tokenizer(arm.model)
    train, dev, test = (examples_of(split, tokenizer, settings.max_length) for split in splits)
    lengths = [len(example.ids) for example in examples_of(splits[0], original, settings.max_length)]
    seen = Counter(label for example in train for label in example.labels)
    classes, of_words = sorted(seen), task.metric == "entity-F1"

    torch.manual_seed(seed)
    model = load_classifier(folder, max(2, len(classes)), of_words)
    used = {tokenizer.pad_token_id}.union(*(example.ids for example in train + dev + test))
    model.set_input_embeddings(UsedRows(model.get_input_embeddings().weight, used, tied))
    model.to(DEVICE)

    def logits(batch: Sequence[Example]) -> torch.Tensor:
        scores = logits_of(
            model, inputs([example.ids for example in batch], tokenizer.pad_token_id), arm.bfloat16
        )
        return (scores if of_words else scores.unsqueeze(1))[..., : len(classes)]

    @torch.no_grad()
    def predict(examples: Sequence[Example]) -> list[list[str]]:
        model.eval()
        guesses = {}
        for numbers in by_length(range(len(examples)), [len(example.ids) for example in examples], 32):
            for i, best in zip(
                numbers, logits([examples[i] for i in numbers]).argmax(-1).tolist(), strict=True
            ):
                guesses[i] = [classes[best[place]] for place in examples[i].places]
        return [guesses[i] for i in range(len(examples))]

    def evaluate(examples: Sequence[Example]) -> float:
        return score(task.metric, [example.labels for example in examples], predict(examples))

    steps_per_epoch = math.ceil(len(train) / settings.batch_size)
    steps = settings.epochs * steps_per_epoch
    descent, chance = Descent(model.parameters(), settings.learning_rate, steps), random.Random(seed)
    parts = {"model": model, "adam": descent.adam, "schedule": descent.schedule}
    epoch, history, best = 0, [], None
    if checkpoint and (saved := checkpoint.state):
        for name, part in parts.items():
            part.load_state_dict(saved.pop(name))
        epoch, history, best = saved["epoch"], saved["history"], saved.pop("best")
        chance.setstate(saved["batches"])
        torch.set_rng_state(saved["dropout"])

    while epoch < settings.epochs and not (history and _since_best(history) == settings.patience):
        model.train()
        batches = shuffled_batches(lengths, settings.batch_size, settings.pool, chance)
        for done, numbers in enumerate(batches, epoch * steps_per_epoch + 1):
            scores = logits([train[i] for i in numbers])
            targets = padded([train[i].targets(classes) for i in numbers], IGNORED)[:, : scores.shape[1]]
            descent.step(torch.nn.functional.cross_entropy(scores.flatten(0, 1), targets.flatten()))
            progress(done / steps)
        epoch += 1
        if settings.patience:
            history.append(evaluate(dev))
            if _since_best(history) == 0:
                best = copy.deepcopy(model.state_dict())
        if checkpoint:
            position = {"epoch": epoch, "history": history, "best": best}
            chances = {"batches": chance.getstate(), "dropout": torch.get_rng_state()}
            checkpoint.save({name: part.state_dict() for name, part in parts.items()} | position | chances)
    if best:
        model.load_state_dict(best)

    guesses = predict(test)
    if predictions:
        write_atomically(predictions, "".join(" ".join(labels) + "\n" for labels in guesses))
    commonest = [[seen.most_common(1)[0][0]] * len(example.labels) for example in test]
    texts = spaced(example.text for example in splits[2])
    return {
        "score": score(task.metric, [example.labels for example in test], guesses),
        "dev_score": max(history) if history else evaluate(dev),
        "majority": score(task.metric, [example.labels for example in test], commonest),
        "tokens_saved": 100 * measure_savings(texts, original, tokenizer).share,
    }
