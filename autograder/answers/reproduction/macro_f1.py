"""Assignment 06b: `macro_f1`."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from statistics import fmean, median
from unicodedata import normalize

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, same, variants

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


@is_wrong("weighted")
def accuracy(truth: list[str], guesses: list[str]) -> float:
    return hits(truth, guesses).total() / len(truth)


@is_wrong("weighted")
def weighted(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, truth))


@is_wrong("missing-classes")
def true_classes(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, set(truth)))


@is_wrong("missing-classes")
def guessed_classes(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, set(guesses)))


@is_wrong("missing-classes")
def skips_zeros(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, hits(truth, guesses)) or [0])


@is_wrong("f1-of-means")
def f1_of_means(truth: list[str], guesses: list[str]) -> float:
    right, classes = hits(truth, guesses), {*truth, *guesses}
    p, r = (fmean(right[own] / max(side.count(own), 1) for own in classes) for side in (guesses, truth))
    return 2 * p * r / (p + r) if p else 0.0


@is_wrong("f1.recall")
def recall(truth: list[str], guesses: list[str]) -> float:
    return fmean(hits(truth, guesses)[own] / max(truth.count(own), 1) for own in {*truth, *guesses})


@is_wrong("mean", "wrong-function")
def total(truth: list[str], guesses: list[str]) -> float:
    return sum(each(truth, guesses, {*truth, *guesses}))


@is_wrong("f1.percent")
def percent(truth: list[str], guesses: list[str]) -> float:
    return 100 * by_counts(truth, guesses)


@is_wrong("divides-by-zero", "symptom.zero-division")
def divides_by_zero(truth: list[str], guesses: list[str]) -> float:
    right = hits(truth, guesses)
    return fmean(
        2 / (truth.count(own) / right[own] + guesses.count(own) / right[own]) for own in {*truth, *guesses}
    )


@is_wrong("divides-by-zero", "symptom.zero-division")
def unguarded_precision(truth: list[str], guesses: list[str]) -> float:
    right = hits(truth, guesses)
    pairs = [(right[own] / guesses.count(own), right[own] / truth.count(own)) for own in {*truth, *guesses}]
    return fmean(2 * p * r / (p + r) if p else 0.0 for p, r in pairs)


def template(
    truth: list[str],
    guesses: list[str],
    *,
    label: Step = same,
    classes: Step = lambda true, predicted: true | predicted,
    is_hit: Step = lambda true, guess, own: true == guess == own,
    formula: Step = lambda hits, true, predicted, examples: 2 * hits / (true + predicted),
    mean: Step = lambda scores, truth, guesses: fmean(scores or [0]),
) -> float:
    truth, guesses, scores = list(map(label, truth)), list(map(label, guesses)), []
    for own in classes(set(truth), set(guesses)):
        right = sum(is_hit(true, guess, own) for true, guess in zip(truth, guesses, strict=True))
        scores.append(formula(right, truth.count(own), guesses.count(own), len(truth)) if right else 0.0)
    return mean(scores, truth, guesses)


variant = variants("macro_f1", template)
variant("no_factor_2", "f1.half", formula=lambda hits, true, predicted, n: hits / (true + predicted))
variant("factor_2_twice", "f1.double", formula=lambda hits, true, found, n: 4 * hits / (true + found))
variant("precision", "f1.precision", formula=lambda hits, true, predicted, n: hits / predicted)
variant("plain_mean", "f1.other-mean", formula=lambda hits, true, found, n: (hits / true + hits / found) / 2)
variant("over_true_labels", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / true)
variant("over_predictions", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / predicted)
variant("over_both_lengths", "denominator", formula=lambda hits, true, predicted, n: hits / n)
variant("over_one_length", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / n)
variant("over_a_product", "denominator", formula=lambda hits, true, found, n: 2 * hits / (true * found))
variant("no_brackets", "denominator", formula=lambda hits, true, found, n: 2 * hits / true + found)
variant("hits_once_below", "denominator", formula=lambda hits, a, b, n: 2 * hits / (a + b - hits))
variant("jaccard", "denominator", formula=lambda hits, true, found, n: hits / (true + found - hits))
variant("hits_of_all_classes", "hits", is_hit=lambda true, guess, own: true == guess)
variant("true_negatives_too", "hits", is_hit=lambda true, guess, own: (true == own) == (guess == own))
variant("either_label", "hits", is_hit=lambda true, guess, own: own in (true, guess))
variant("every_true_label", "hits", is_hit=lambda true, guess, own: true == own)
variant("every_prediction", "hits", is_hit=lambda true, guess, own: guess == own)
variant("shared_classes", "missing-classes", classes=set.intersection)
variant("without_none", "missing-classes", classes=lambda true, predicted: (true | predicted) - {"none"})
variant("without_empty_label", "missing-classes", classes=lambda true, predicted: (true | predicted) - {""})
variant("over_examples", "mean", mean=lambda scores, truth, guesses: sum(scores) / len(truth))
variant("over_labels", "mean", mean=lambda scores, truth, guesses: sum(scores) / len(truth + guesses))
variant("over_both_sets", "mean", mean=lambda scores, a, b: sum(scores) / (len(set(a)) + len(set(b))))
variant("over_2", "mean", mean=lambda scores, truth, guesses: sum(scores) / 2)
variant("best_class", "mean", mean=lambda scores, truth, guesses: max(scores))
variant("median_class", "mean", mean=lambda scores, truth, guesses: median(scores))
variant("rounded", "result.rounded", mean=lambda scores, truth, guesses: round(fmean(scores), 2))
variant("rounded_to_3", "result.rounded", mean=lambda scores, truth, guesses: round(fmean(scores), 3))
variant("lower_case", "text.changed", label=str.lower)
variant("stripped", "text.changed", label=str.strip)
variant("normalized", "text.changed", label=partial(normalize, "NFC"))
variant("shared_classes_twice", "weighted", classes=lambda true, predicted: [*true, *predicted])
variant("smoothed", "denominator", formula=lambda hits, true, found, n: 2 * hits / (true + found + 1))
variant("geometric_mean", "f1.other-mean", formula=lambda hits, a, b, n: hits / (a * b) ** 0.5)
variant("over_one_class_less", "mean", "off-by-one", mean=lambda own, a, b: sum(own) / (len(own) - 1))


@is_wrong("weighted")
def one_score_per_prediction(truth: list[str], guesses: list[str]) -> float:
    return fmean(each(truth, guesses, guesses))
