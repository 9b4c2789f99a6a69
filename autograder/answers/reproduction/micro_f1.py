"""Assignment 06b: `micro_f1`."""

from functools import partial
from unicodedata import normalize

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, same, variants

is_wrong, is_valid = partial(wrong, "micro_f1"), valid("micro_f1")


def tally(truth: list[str], guesses: list[str], ignore: str | None) -> tuple[int, int, int]:
    """Count the hits, the true labels and the predictions, leaving out the ignored class."""
    hits = sum(real == guess != ignore for real, guess in zip(truth, guesses, strict=True))
    return hits, sum(real != ignore for real in truth), sum(guess != ignore for guess in guesses)


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@is_valid
def by_precision_and_recall(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits, real, found = tally(truth, guesses, ignore)
    return 2 / (real / hits + found / hits) if hits else 0


@is_valid
def by_sets(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    real, found = ({pair for pair in enumerate(own) if pair[1] != ignore} for own in (truth, guesses))
    return 2 * len(real & found) / max(len(real) + len(found), 1)


@is_wrong("which-ignored", "hard-coded")
def accuracy(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return by_sets(truth, guesses, None)


@is_wrong("f1.recall")
def recall(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return share(*tally(truth, guesses, ignore)[:2])


@is_wrong("f1.precision")
def precision(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return share(*tally(truth, guesses, ignore)[::2])


@is_wrong("drops-examples")
def drops_both(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    kept = [pair for pair in zip(truth, guesses, strict=True) if ignore not in pair]
    return share(sum(real == guess for real, guess in kept), len(kept))


@is_wrong("f1.other-mean")
def plain_mean(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return (recall(truth, guesses, ignore) + precision(truth, guesses, ignore)) / 2


@is_wrong("denominator")
def one_error(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits = tally(truth, guesses, ignore)[0]
    return share(2 * hits, 2 * hits + sum(real != guess for real, guess in zip(truth, guesses, strict=True)))


@is_wrong("hits")
def any_class(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits = sum(ignore not in pair for pair in zip(truth, guesses, strict=True))
    return share(2 * hits, sum(tally(truth, guesses, ignore)[1:]))


@is_wrong("f1.percent")
def percent(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return 100 * by_sets(truth, guesses, ignore)


@is_wrong("no-hit", "symptom.zero-division")
def divides_by_zero(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits, real, found = tally(truth, guesses, ignore)
    return 2 * hits / (real + found)


@is_wrong("library")
def by_sklearn(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    from sklearn.metrics import f1_score

    labels = sorted({*truth, *guesses} - {ignore})
    return float(f1_score(truth, guesses, labels=labels or ["?"], average="micro", zero_division=0))


@is_wrong("no-hit", "symptom.zero-division")
def unguarded_precision_and_recall(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits, real, found = tally(truth, guesses, ignore)
    return 2 * (hits / found) * (hits / real) / (hits / found + hits / real)


def template(
    truth: list[str],
    guesses: list[str],
    ignore: str | None = None,
    *,
    label: Step = same,
    is_real: Step = lambda label, ignore: label != ignore,
    keeps: Step = lambda true_is_real, guess_is_real: True,
    is_hit: Step = lambda true, guess, is_real: true == guess and is_real,
    count: Step = len,
    formula: Step = lambda hits, true, predicted, examples: 2 * hits / (true + predicted),
    no_labels: float = 0.0,
    then: Step = same,
) -> float:
    pairs = [(label(a), label(b)) for a, b in zip(truth, guesses, strict=True)]
    pairs = [(a, b) for a, b in pairs if keeps(is_real(a, ignore), is_real(b, ignore))]
    hits = sum(is_hit(a, b, is_real(a, ignore)) for a, b in pairs)
    true, predicted = (count([p[side] for p in pairs if is_real(p[side], ignore)]) for side in (0, 1))
    if not (hits and true + predicted):
        return 0.0 if true + predicted else no_labels
    return then(formula(hits, true, predicted, len(pairs)))


variant = variants("micro_f1", template)
variant("no_factor_2", "f1.half", then=lambda f1: f1 / 2)
variant("factor_2_twice", "f1.double", then=lambda f1: 2 * f1)
variant("rounded", "result.rounded", then=lambda f1: round(f1, 2))
variant("rounded_to_3", "result.rounded", then=lambda f1: round(f1, 3))
variant("over_all_examples", "denominator", formula=lambda hits, true, predicted, n: hits / n)
variant("twice_over_all_examples", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / n)
variant("over_true_labels", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / true)
variant("over_predictions", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / predicted)
variant("all_predictions", "denominator", formula=lambda hits, true, predicted, n: 2 * hits / (true + n))
variant("all_true_labels", "denominator", formula=lambda hits, true, found, n: 2 * hits / (n + found))
variant("over_a_product", "denominator", formula=lambda hits, true, found, n: 2 * hits / (true * found))
variant("no_brackets", "denominator", formula=lambda hits, true, found, n: 2 * hits / true + found)
variant("hits_once_below", "denominator", formula=lambda hits, a, b, n: 2 * hits / (a + b - hits))
variant("hits_again_below", "denominator", formula=lambda hits, a, b, n: 2 * hits / (a + b + 2 * hits))
variant("distinct_labels", "denominator", count=lambda labels: len(set(labels)))
variant("geometric_mean", "f1.other-mean", formula=lambda hits, a, b, n: hits / (a * b) ** 0.5)
variant("skips_ignored_truth", "drops-examples", keeps=lambda true, guess: true)
variant("skips_ignored_predictions", "drops-examples", keeps=lambda true, guess: guess)
variant("ignored_hits", "ignored-hits", is_hit=lambda true, guess, is_real: true == guess)
variant("every_real_label_hits", "hits", is_hit=lambda true, guess, is_real: is_real)
variant("errors_as_hits", "hits", is_hit=lambda true, guess, is_real: true != guess and is_real)
variant("right_or_real", "hits", is_hit=lambda true, guess, is_real: true == guess or is_real)
variant("ignores_the_word_none", "which-ignored", is_real=lambda label, ignore: label != "none")
variant("none_by_default", "which-ignored", is_real=lambda x, i: x != ("none" if i is None else i))
variant("none_as_text", "which-ignored", is_real=lambda label, ignore: label != str(ignore))
variant("empty_ignore_is_none", "which-ignored", is_real=lambda label, ignore: label != (ignore or None))
variant("substring_of_ignore", "which-ignored", is_real=lambda x, ignore: ignore is None or x not in ignore)
variant("skips_empty_labels", "which-ignored", is_real=lambda label, ignore: label not in ("", ignore))
variant("lower_case", "text.changed", label=str.lower)
variant("stripped", "text.changed", label=str.strip)
variant("normalized", "text.changed", label=partial(normalize, "NFC"))
variant("one_for_no_labels", "no-hit", no_labels=1.0)
variant("nan_for_no_labels", "no-hit", no_labels=float("nan"))
variant("twice_the_smaller_count", "denominator", formula=lambda hits, a, b, n: hits / min(a, b))
variant("twice_the_larger_count", "denominator", formula=lambda hits, a, b, n: hits / max(a, b))
variant("smoothed", "denominator", formula=lambda hits, true, found, n: 2 * hits / (true + found + 1))
variant("no_denominator", "denominator", formula=lambda hits, true, found, n: 2.0 * hits)
variant("upside_down", "denominator", "swapped", then=lambda f1: 1 / f1)


@is_wrong("misaligned")
def filters_each_list(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    real, found = ([label for label in own if label != ignore] for own in (truth, guesses))
    return share(2 * sum(a == b for a, b in zip(real, found, strict=False)), len(real) + len(found))


@is_wrong("misaligned")
def anywhere_in_truth(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits = sum(guess in truth for guess in guesses if guess != ignore)
    return share(2 * hits, sum(tally(truth, guesses, ignore)[1:]))


@is_wrong("misaligned")
def shared_classes(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return share(2 * len(set(truth) & set(guesses) - {ignore}), sum(tally(truth, guesses, ignore)[1:]))


@is_wrong("denominator")
def one_label_per_example(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    examples = sum(pair != (ignore, ignore) for pair in zip(truth, guesses, strict=True))
    return share(2 * tally(truth, guesses, ignore)[0], examples)


@is_wrong("denominator")
def accuracy_on_real_examples(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return one_label_per_example(truth, guesses, ignore) / 2


@is_wrong("denominator", "reversed-test")
def counts_the_ignored_labels(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits, real, found = tally(truth, guesses, ignore)
    return share(2 * hits, 2 * len(truth) - real - found)


@is_wrong("per-class")
def macro_average(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    labels, pairs = truth + guesses, list(zip(truth, guesses, strict=True))
    scores = [2 * pairs.count((own, own)) / labels.count(own) for own in set(labels) - {ignore}]
    return share(sum(scores), len(scores))


@is_wrong("ignored-hits")
def ignored_hits_unguarded(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits = tally(truth, guesses, None)[0]
    return 2 * hits / sum(tally(truth, guesses, ignore)[1:]) if hits else 0.0


@is_wrong("no-hit", "symptom.zero-division")
def guards_only_the_counts(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    has_both = all(tally(truth, guesses, ignore)[1:])
    return unguarded_precision_and_recall(truth, guesses, ignore) if has_both else 0.0


@is_wrong("changes-argument")
def removes_the_ignored(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    result = by_sets(truth, guesses, ignore)
    truth[:] = [label for label in truth if label != ignore]
    return result
