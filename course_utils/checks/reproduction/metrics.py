"""Checks for `micro_f1`, `macro_f1` and `paired_interval`."""

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks

# By n: n differences with mean 0 and standard error `s / sqrt(n)` = 1.
UNIT_ERROR = {2: [-1.0, 1.0], 3: [-1.0, -1.0, 2.0], 4: [-1.0, -1.0, -1.0, 3.0]}
# Labels that are easily confused: by case, white space or Unicode normalization, or with "no label".
SIMILAR_LABELS = [["no", "No", "no ", ""], ["\xe9", "e\u0301", "\u212b", "\xc5"], ["none", "None", "O", "0"]]


def as_labels(pairs: list[str], names: dict[str, str]) -> list[list[str]]:
    """Turn pairs of letters into the true labels and the predictions. `names` renames some letters."""
    return [[names.get(letter, letter) for letter in side] for side in zip(*pairs, strict=True)]


def similar_names(draw: Draw) -> dict[str, str]:
    return dict(zip("abcd", draw.shuffled(draw.one_of(SIMILAR_LABELS)), strict=True))


@checks("micro_f1")
def pooled(probe: Probe) -> None:
    probe(list("aaab"), list("aabb")).gives(0.75)


@checks("micro_f1")
def an_ignored_class(probe: Probe) -> None:
    probe(list("aab--"), list("a----"), ignore="-").gives(0.5)
    probe(["a", "a", "b", ""], ["a", "", "", ""], ignore="").gives(0.5)


@checks("micro_f1")
def false_alarms(probe: Probe) -> None:
    probe(list("a---"), list("aab-"), ignore="-").gives(0.5)


@checks("micro_f1")
def one_class_for_another(probe: Probe) -> None:
    probe(list("aab-"), list("abb-"), ignore="-").gives(2 / 3)


@checks("micro_f1")
def nothing_found(probe: Probe) -> None:
    for pair in ["ab", "a-", "-a", "--"]:
        probe([pair[0]], [pair[1]], ignore="-").gives(0.0)


@cases("micro_f1", 50)
def from_outcomes(draw: Draw) -> Case | None:
    """Draw the numbers of hits, wrong classes, misses, false alarms and ignored examples, and shuffle."""
    is_ignoring = draw.maybe("ignore")
    hits, swaps = draw.integer(1, 4), draw.integer(0, 3)
    misses, alarms, ignored = (draw.integer(0, 3) * is_ignoring for _ in range(3))
    pairs = [draw.one_of(["aa", "bb", "cc"]) for _ in range(hits)]
    pairs += [draw.one_of(["ab", "ba", "ad", "cd"]) for _ in range(swaps)]
    pairs += ["b-"] * misses + ["-c"] * alarms + ["--"] * ignored
    names = similar_names(draw) if is_ignoring else {"a": draw.one_of(["a", "None", "none"])}
    names["-"] = draw.one_of([name for name in ("-", "", "none") if name not in names.values()])
    truth, predictions = as_labels(draw.shuffled(pairs), names)
    options = {"ignore": names["-"]} if is_ignoring else {}
    expected = hits / (hits + swaps + (misses + alarms) / 2)
    return lambda probe, hint: probe(truth, predictions, **options).gives(expected, hint)


@checks("macro_f1")
def each_class_alike(probe: Probe) -> None:
    probe(list("aaaab"), list("aabbb")).gives(7 / 12)


@checks("macro_f1")
def a_class_never_guessed(probe: Probe) -> None:
    probe(list("aaab"), list("aaaa")).gives(3 / 7)


@checks("macro_f1")
def a_class_never_true(probe: Probe) -> None:
    probe(list("aaaa"), list("aaab")).gives(3 / 7)


@checks("macro_f1")
def all_wrong_or_all_right(probe: Probe) -> None:
    probe(list("ab"), list("ba")).gives(0.0)
    probe(["cat"], ["cat"]).gives(1.0)


@cases("macro_f1", 50)
def from_class_pairs(draw: Draw) -> Case:
    """Draw pairs of classes that are confused only with each other, so that both have the same errors."""
    pairs, scores, least = [], [], 0 if draw.maybe("rare") else 1
    for first, second in [("a", "b"), ("c", "d")][: draw.integer(1, 2)]:
        hits, errors = [draw.integer(least, 4), draw.integer(least, 2)], draw.integer(1, 3)
        pairs += [first * 2] * hits[0] + [second * 2] * hits[1]
        pairs += [draw.one_of([first + second, second + first]) for _ in range(errors)]
        scores += [n / (n + errors / 2) for n in hits]
    truth, predictions = as_labels(draw.shuffled(pairs), similar_names(draw) if draw.maybe("rare") else {})
    return lambda probe, hint: probe(truth, predictions).gives(sum(scores) / len(scores), hint)


@checks("paired_interval")
def around_the_mean(probe: Probe) -> None:
    probe({0: 71.0, 1: 71.0, 2: 74.0}, {0: 70.0, 1: 70.0, 2: 70.0}, 4.0).gives((-2.0, 6.0))


@checks("paired_interval")
def pairs(probe: Probe) -> None:
    probe({0: 59.0, 1: 79.0}, {0: 60.0, 1: 80.0}, 10.0).gives((-1.0, -1.0))


@checks("paired_interval")
def by_seed(probe: Probe) -> None:
    probe({7: 61.0, 3: 83.0}, {3: 80.0, 7: 60.0}, 3.0).gives((-1.0, 5.0))


@checks("paired_interval")
def seeds_of_one_arm(probe: Probe) -> None:
    probe({0: 61.0, 1: 83.0, 2: 10.0}, {0: 60.0, 1: 80.0, 5: 99.0}, 3.0).gives((-1.0, 5.0))


@checks("paired_interval")
def too_few(probe: Probe) -> None:
    probe({0: 1.0}, {0: 2.0}, 3.0).raises(ValueError, "paired_interval.no-error")
    probe({0: 1.0, 1: 2.0}, {1: 2.0, 2: 3.0}, 3.0).raises(ValueError, "paired_interval.no-error")
    probe({0: 1.0, 1: 2.0}, {}, 3.0).raises(ValueError, "paired_interval.no-error")


@cases("paired_interval", 50)
def from_an_interval(draw: Draw) -> Case:
    centre, error, t = (
        draw.one_of([1.0, 0.0, -1.0, 3.0, -2.125, 0.375]),
        draw.one_of([1.0, 0.5, 3.0, 0.0]),
        draw.one_of([2.0, 4.5, 12.5, 0.0]),
    )
    differences = [centre + error * unit for unit in draw.shuffled(UNIT_ERROR[draw.integer(2, 4)])]
    baseline = {seed: draw.one_of([60.0, 72.0, 85.0, 0.0, -4.0]) for seed in range(len(differences))}
    method = {seed: baseline[seed] + difference for seed, difference in enumerate(differences)}
    if draw.maybe("seeds"):
        method = dict(draw.shuffled([*method.items(), *[(8, 50.0)] * draw.maybe()]))
        baseline |= {9: 90.0} if draw.maybe() else {}
    expected = centre - t * error, centre + t * error
    return lambda probe, hint: probe(method, baseline, t).gives(expected, hint, atol=1e-4)
