"""What a model's input alone says of a task's classes, with none of its layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from course_utils.data.labelled import Labelled
from course_utils.experiments.batches import spaced
from course_utils.experiments.metrics import score

EXAMPLES = 1000  # of each split, as in fine-tuning


def probe_rows(
    weight: torch.Tensor, tokenizer: Any, train: Sequence[Labelled], dev: Sequence[Labelled], metric: str
) -> dict[str, float]:
    """Two measures on development data, in percent.

    `unseen` is the share of its tokens that no training example has. `probe` is the score of a logistic
    regression that reads only the direction of the sum of a text's centred rows.
    """
    train, dev = train[:EXAMPLES], dev[:EXAMPLES]
    known, new = (
        tokenizer(
            spaced(example.text for example in split), add_special_tokens=False, verbose=False
        ).input_ids
        for split in (train, dev)
    )
    rows = (weight - weight.mean(0)).detach().numpy()
    x_train, x_dev = (normalize([rows[ids].sum(0) for ids in split]) for split in (known, new))
    classifier = LogisticRegression(C=10, max_iter=1000).fit(x_train, [example.label for example in train])
    guesses = [[label] for label in classifier.predict(x_dev)]
    return {
        "unseen": 100 * np.isin(np.concatenate(new), np.concatenate(known), invert=True).mean().item(),
        "probe": score(metric, [[str(example.label)] for example in dev], guesses),
    }
