"""Assignment 06b: `macro_f1`."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from statistics import fmean

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "macro_f1"), valid("macro_f1")


def hits(truth: list[str], guesses: list[str]) -> Counter[str]:
    return Counter(real for real, guess in zip(truth, guesses, strict=True) if real == guess)


def each(truth: list[str], guesses: list[str], classes: Iterable[str]) -> list[float]:
    return [2 * hits(truth, guesses)[own] / (truth + guesses).count(own) for own in classes]


@is_valid
def by_counts(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, {*truth, *guesses}))


@is_valid
def by_errors(truth: list[str], guesses: list[str]) -> float:
    right = hits(truth, guesses)
    wrong = Counter(truth + guesses) - right - right
    return fmean(right[own] / (right[own] + wrong[own] / 2) for own in right | wrong)


@is_wrong("accuracy")
def accuracy(truth: list[str], guesses: list[str]) -> float:
    return hits(truth, guesses).total() / len(truth)


@is_wrong("weighted")
def weighted(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, truth))


@is_wrong("true-classes")
def true_classes(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, set(truth)))


@is_wrong("guessed-classes")
def guessed_classes(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, set(guesses)))


@is_wrong("skips-zeros")
def skips_zeros(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, hits(truth, guesses)) or [0])


@is_wrong("f1-of-means")
def f1_of_means(truth: list[str], guesses: list[str]) -> float:
    right, classes = hits(truth, guesses), {*truth, *guesses}
    p, r = (fmean(right[own] / max(side.count(own), 1) for own in classes) for side in (guesses, truth))
    return 2 * p * r / (p + r) if p else 0.0


@is_wrong("recall")
def recall(truth: list[str], guesses: list[str]) -> float:
    return fmean(hits(truth, guesses)[own] / max(truth.count(own), 1) for own in {*truth, *guesses})


@is_wrong("sum", "wrong-function")
def total(truth: list[str], guesses: list[str]) -> float:
    return sum(each(truth, guesses, {*truth, *guesses}))


@is_wrong("percent")
def percent(truth: list[str], guesses: list[str]) -> float:
    return 100 * by_counts(truth, guesses)


@is_wrong("divides-by-zero", "symptom.zero-division")
def divides_by_zero(truth: list[str], guesses: list[str]) -> float:
    right = hits(truth, guesses)
    return fmean(
        2 / (truth.count(own) / right[own] + guesses.count(own) / right[own]) for own in {*truth, *guesses}
    )
