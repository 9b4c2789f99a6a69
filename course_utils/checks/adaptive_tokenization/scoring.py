"""Checks for `relevance` and `select_tokens`."""

from math import log

from course_utils.checks.adaptive_tokenization import TOKENS, Ids
from course_utils.checks.failure import error_causes
from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import AnswerTrial, Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import show

SCORES = {(1, 2): 1.0, (5, 6): 0.5, (7, 8): 1.5, (3, 4): 2.0}
DICT_ERRORS = {"relevance.whole-dict": r"unsupported operand type\(s\) for .*'dict'"}
TUPLE_ERRORS = {
    "select_tokens.negates-tuple": "bad operand type for unary -: 'tuple'",
    "select_tokens.compares-tuple": "not supported between instances of 'tuple' and '(int|float)'",
}


def draw_sequences(draw: Draw, number: int) -> list[Ids]:
    """Draw different sequences. Some share a prefix, and some are a prefix of another."""
    made: list[Ids] = []
    for _ in range(number):
        start = draw.one_of([(), *made])[: draw.integer(1, 2)]
        ids = (*start, *(draw.one_of(TOKENS) for _ in range(1 if start else draw.one_of([2, 2, 3, 1]))))
        while ids in made:
            ids = (*ids[:-1], ids[-1] + 1)
        made.append(ids)
    return made


def expect_left_out(trial: AnswerTrial, unshared: Ids) -> None:
    """Assert that only (1, 2) gets a score. Name the mistake if `unshared` gets one, whatever its value."""
    expected = {(1, 2): 0.346574}
    if isinstance(trial.result, dict) and unshared in trial.result:
        raise trial.fault("relevance.keeps-unshared", gave=show(trial.result), expected=show(expected))
    trial.gives(expected)


@checks("relevance")
def one_score(probe: Probe) -> None:
    with error_causes(DICT_ERRORS):
        probe({(1, 2): 0.8}, {(1, 2): 0.1}).gives({(1, 2): 1.663553})


@checks("relevance")
def negative_scores(probe: Probe) -> None:
    probe({(1, 2): 0.25}, {(1, 2): 0.5}).gives({(1, 2): -0.173287})


@checks("relevance")
def zero_scores(probe: Probe) -> None:
    probe({(1, 2): 0.5}, {(1, 2): 0.5}).gives({(1, 2): 0.0})


@checks("relevance")
def matched_by_key(probe: Probe) -> None:
    expected = {(1, 2): 0.346574, (3, 4, 5): 0.693147}
    probe({(1, 2): 0.5, (3, 4, 5): 1.0}, {(3, 4, 5): 0.5, (1, 2): 0.25}).gives(expected)


@checks("relevance")
def only_in_the_domain(probe: Probe) -> None:
    expect_left_out(probe({(6, 7): 0.3, (1, 2): 0.5}, {(1, 2): 0.25}), (6, 7))


@checks("relevance")
def only_in_the_base(probe: Probe) -> None:
    expect_left_out(probe({(1, 2): 0.5}, {(2, 1): 0.1, (1, 2): 0.25}), (2, 1))


@checks("relevance")
def nothing_shared(probe: Probe) -> None:
    probe({(1, 2): 0.5}, {(2, 1): 0.5}).gives({})
    probe({}, {(2, 1): 0.5}).gives({})
    probe({(1, 2): 0.5}, {}).gives({})


@checks("relevance")
def tiny_probabilities(probe: Probe) -> None:
    probe({(1, 2): 1.0}, {(1, 2): 1e-13}).gives({(1, 2): 29.933606})
    probe({(1, 2): 2e-7}, {(1, 2): 1e-7}).gives({(1, 2): 1.386294e-7}, atol=0)


@cases("relevance")
def from_ratios(draw: Draw) -> Case:
    """Compute one probability from the other, by a factor whose logarithm is known."""
    shared = draw.integer(1, 4) if draw.usually("several") else 1
    unshared = draw.integer(1, 3) if draw.maybe("unshared") else 0
    has_any_sign, is_tiny = draw.usually("sign"), draw.rarely("tiny")
    domain: dict[Ids, float] = {}
    base: dict[Ids, float] = {}
    scores: dict[Ids, float] = {}
    for place, ids in enumerate(draw_sequences(draw, shared + unshared)):
        high = draw.one_of([0.5, 0.8, 1.0, 0.3, 0.04, 0.9])
        factor = draw.one_of([1e6, 1e12, 1e9] if is_tiny else [2, 4, 10, 5])
        low = float(f"{high / factor:.6g}")
        if place >= shared:
            draw.one_of([domain, base])[ids] = high
        elif not has_any_sign or draw.maybe():
            domain[ids], base[ids], scores[ids] = high, low, high * log(factor)
        elif draw.integer(0, 2):
            domain[ids], base[ids], scores[ids] = low, high, -low * log(factor)
        else:
            domain[ids], base[ids], scores[ids] = high, high, 0.0
    p_domain, p_base = dict(draw.shuffled(domain.items())), dict(draw.shuffled(base.items()))
    atol = 1e-12 if 0 in scores.values() else 0
    return lambda probe, hint: probe(p_domain, p_base).gives(scores, hint, atol=atol)


@checks("select_tokens")
def highest_first(probe: Probe) -> None:
    with error_causes(TUPLE_ERRORS):
        probe(SCORES, 3).gives([(3, 4), (7, 8), (1, 2)])


@checks("select_tokens")
def fewer_than_n(probe: Probe) -> None:
    probe(SCORES, 9).gives([(3, 4), (7, 8), (1, 2), (5, 6)])


@checks("select_tokens")
def no_budget(probe: Probe) -> None:
    probe(SCORES, 0).gives([])


@checks("select_tokens")
def positive_only(probe: Probe) -> None:
    probe({(1, 2): -5.0, (3, 4): 1.0}, 2).gives([(3, 4)])
    probe({(1, 2): 0.0, (3, 4): 1e-15}, 2).gives([(3, 4)])


@checks("select_tokens")
def no_candidates(probe: Probe) -> None:
    probe({(1, 2): -1.0}, 2).gives([])
    probe({}, 2).gives([])


@checks("select_tokens")
def ties(probe: Probe) -> None:
    probe({(5, 1): 1.0, (2, 7): 1.0, (9, 0): 1.0}, 2).gives([(2, 7), (5, 1)])


@checks("select_tokens")
def ties_of_any_length(probe: Probe) -> None:
    scores = {(10, 1): 1.0, (2, 9, 0): 1.0, (20, 20): 3.0, (2, 30): 1.0, (2, 9): 1.0}
    probe(scores, 5).gives([(20, 20), (2, 9), (2, 9, 0), (2, 30), (10, 1)])


@checks("select_tokens")
def close_scores(probe: Probe) -> None:
    probe({(1, 2): 1.0, (3, 4): 1.0000000000001}, 1).gives([(3, 4)])


@cases("select_tokens")
def from_a_ranking(draw: Draw) -> Case:
    """Draw the ranking first, and then scores that fall along it."""
    levels, has_ties = draw.integer(1, 3) if draw.usually("ranks") else 0, draw.usually("ties")
    sizes = [draw.integer(1, 3 if levels else 5) if has_ties else 1 for _ in range(levels + 1)]
    non_positive = draw.integer(1, 3) if draw.maybe("non-positive") else 0
    left = draw.shuffled(draw_sequences(draw, sum(sizes) + non_positive))
    scores = {left.pop(): draw.one_of([-1.0, 0.0, -20.0, -1e-14]) for _ in range(non_positive)}
    ranking: list[Ids] = []
    score = draw.one_of([1.0, 0.25, 0.004, *([1e-14] if non_positive else [])])
    for size in sizes:
        tied = sorted(left.pop() for _ in range(size))
        ranking, scores = tied + ranking, scores | dict.fromkeys(tied, score)
        score = round(score + draw.one_of([1.0, 0.5, 9.0, 0.25, 0.001]), 3)
    n = len(ranking) + non_positive - draw.integer(0, len(ranking) + non_positive - 1)
    if draw.maybe("budget") and draw.maybe():
        n = draw.one_of([len(scores) + 1, 0, 100])
    given = dict(draw.shuffled(scores.items()))
    return lambda probe, hint: probe(given, n).gives(ranking[:n], hint)
