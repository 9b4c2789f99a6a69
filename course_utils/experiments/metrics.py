"""Scores, in percent."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import f1_score

Tags = Sequence[str]


def entities(tags: Tags) -> set[tuple[int, int, str]]:
    """The start, end and kind of each. As in CoNLL's own scoring, an I that continues nothing starts one.

    >>> sorted(entities(["B-X", "I-X", "B-X", "O", "I-X"]))
    [(0, 2, 'X'), (2, 3, 'X'), (4, 5, 'X')]
    """
    found, start, kind = set(), 0, ""
    for position, tag in enumerate([*tags, "O"]):
        if tag != f"I-{kind}":
            if kind:
                found.add((start, position, kind))
            start, kind = position, tag[2:]
    return found


def score(metric: str, truth: Sequence[Tags], guesses: Sequence[Tags]) -> float:
    """Each example has a sequence of labels: one long for a class, and one a word for entities."""
    if metric == "entity-F1":
        real, found = ({(i, e) for i, tags in enumerate(x) for e in entities(tags)} for x in (truth, guesses))
        return 200 * len(real & found) / (len(real) + len(found) or 1)
    classes = ([labels[0] for labels in x] for x in (truth, guesses))
    return 100 * float(f1_score(*classes, average=metric.removesuffix("-F1"), zero_division=0))


def resampled_scores(
    metric: str, truth: Sequence[str], guesses: Sequence[str], draws: np.ndarray
) -> np.ndarray:
    """A classification's `score` on each row of `draws`, which holds numbers of examples."""
    classes = np.unique([*truth, *guesses])
    real, guessed = (np.array(labels)[:, None] == classes for labels in (truth, guesses))
    times = np.stack([np.bincount(row, minlength=len(truth)) for row in draws])
    hits, either = times @ (real & guessed), times @ real + times @ guessed
    if metric == "micro-F1":
        return np.asarray(200 * hits.sum(1) / either.sum(1))
    return np.asarray((200 * hits / either.clip(1)).sum(1) / (either > 0).sum(1))
