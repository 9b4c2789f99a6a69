"""Assignment 06b: `micro_f1`."""

from functools import partial

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "micro_f1"), valid("micro_f1")


def tally(truth: list[str], guesses: list[str], ignore: str | None) -> tuple[int, int, int]:
    """Count the hits, the true labels and the predictions, leaving out the ignored class."""
    hits = sum(real == guess != ignore for real, guess in zip(truth, guesses, strict=True))
    return hits, len(truth) - truth.count(ignore or ""), len(guesses) - guesses.count(ignore or "")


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


@is_wrong("accuracy", "hard-coded")
def accuracy(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return by_sets(truth, guesses, None)


@is_wrong("recall")
def recall(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return share(*tally(truth, guesses, ignore)[:2])


@is_wrong("precision")
def precision(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return share(*tally(truth, guesses, ignore)[::2])


@is_wrong("drops-both")
def drops_both(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    kept = [pair for pair in zip(truth, guesses, strict=True) if ignore not in pair]
    return share(sum(real == guess for real, guess in kept), len(kept))


@is_wrong("plain-mean")
def plain_mean(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return (recall(truth, guesses, ignore) + precision(truth, guesses, ignore)) / 2


@is_wrong("one-error")
def one_error(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits = tally(truth, guesses, ignore)[0]
    return share(2 * hits, 2 * hits + sum(real != guess for real, guess in zip(truth, guesses, strict=True)))


@is_wrong("any-class")
def any_class(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits = sum(ignore not in pair for pair in zip(truth, guesses, strict=True))
    return share(2 * hits, sum(tally(truth, guesses, ignore)[1:]))


@is_wrong("percent")
def percent(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    return 100 * by_sets(truth, guesses, ignore)


@is_wrong("divides-by-zero", "symptom.zero-division")
def divides_by_zero(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    hits, real, found = tally(truth, guesses, ignore)
    return 2 * hits / (real + found)


@is_wrong("library")
def by_sklearn(truth: list[str], guesses: list[str], ignore: str | None = None) -> float:
    from sklearn.metrics import f1_score

    labels = sorted({*truth, *guesses} - {ignore or ""})
    return float(f1_score(truth, guesses, labels=labels or ["?"], average="micro", zero_division=0))
