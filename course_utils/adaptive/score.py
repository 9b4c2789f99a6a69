"""Steps 2 and 3: how typical of the domain is each sequence?"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from course_utils.adaptive.tokenizers import Ids
from course_utils.errors import CourseError


class Candidate(NamedTuple):
    """A sequence's counts, the probability that its last token follows the others, and its score."""

    domain_count: int
    base_count: int
    p_domain: float
    p_base: float
    score: float


class Evidence(NamedTuple):
    occurrences: int
    p_domain: float
    p_base: float
    p_last: float  # that the sequence's last token follows any start of a word, in the domain


SCORES: dict[str, Callable[[Evidence], float]] = {
    "kl": lambda s: s.p_domain * math.log(s.p_domain / s.p_base),
    "pmi": lambda s: math.log(s.p_domain / s.p_base),  # a log ratio between corpora, whatever its name says
    "domain-pmi": lambda s: math.log(s.p_domain / s.p_last),  # P(y | x) / P(y) is P(x, y) / (P(x) P(y))
    "frequency": lambda s: float(s.occurrences),
}
MIN_COUNT = {"smoothed": 5, "strict": 20}


def require_one_of(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise CourseError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def score_sequences(
    domain: Mapping[Ids, int],
    base: Mapping[Ids, int],
    score: str = "kl",
    rule: str = "smoothed",
    min_count: int | None = None,
) -> dict[Ids, Candidate]:
    """Score every sequence of two or more tokens that the rule admits, given both corpora's counts.

    The strict rule asks for `min_count` occurrences (20) in each corpus. The smoothed rule asks for 5 in
    the domain alone. It imagines two more words in the base corpus, one that goes on with the last token
    and one that does not, so that P_S is never 0, and is 1/2 where nothing is known.

    >>> score_sequences({(1,): 10, (1, 2): 9}, {(1,): 98})[1, 2][:4]
    (9, 0, 0.9, 0.01)
    """
    require_one_of("score", score, SCORES)
    require_one_of("rule", rule, MIN_COUNT)
    least = MIN_COUNT[rule] if min_count is None else max(min_count, 1)
    imagined = 1 if rule == "smoothed" else 0
    # Each start of a word is followed by a token, or by the word's end.
    starts, following = sum(domain.values()), Counter[int]()
    for sequence, count in domain.items():
        if len(sequence) > 1:
            following[sequence[-1]] += count
    candidates = {}
    for sequence, count in domain.items():
        if len(sequence) < 2 or count < least:
            continue
        base_count = base.get(sequence, 0)
        if rule == "strict" and base_count < least:
            continue
        p_domain = count / domain[sequence[:-1]]
        p_base = (base_count + imagined) / (base.get(sequence[:-1], 0) + 2 * imagined)
        value = SCORES[score](Evidence(count, p_domain, p_base, following[sequence[-1]] / starts))
        candidates[sequence] = Candidate(count, base_count, p_domain, p_base, value)
    return candidates
