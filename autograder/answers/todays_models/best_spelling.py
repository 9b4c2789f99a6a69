"""Assignment 09: `best_spelling`."""

import math
from collections.abc import Callable
from functools import partial

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "best_spelling"), valid("best_spelling")


def spellings(word: str, scores: dict[str, float]) -> list[list[str]]:
    starts = [token for token in scores if word.startswith(token)]
    return [[t, *rest] for t in starts for rest in spellings(word[len(t) :], scores)] if word else [[]]


def best(word: str, scores: dict[str, float], merit: Callable[[list[float]], float]) -> list[str]:
    """Return the segmentation with the highest merit. If there is none, `max` raises the ValueError."""
    return max(spellings(word, scores), key=lambda tokens: merit([scores[token] for token in tokens]))


def greedily(word: str, scores: dict[str, float], key: Callable[[str], float]) -> list[str]:
    first = max((token for token in scores if word.startswith(token)), key=key) if word else ""
    return [first, *greedily(word[len(first) :], scores, key)] if word else []


@is_valid
def by_trying_all(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum)


@is_valid
def from_the_end(word: str, scores: dict[str, float]) -> list[str]:
    rest: dict[str, tuple[float, list[str]]] = {"": (0, [])}
    for ending in (word[i:] for i in reversed(range(len(word)))):
        onward = [
            (t, rest[ending[len(t) :]]) for t in scores if ending.startswith(t) and ending[len(t) :] in rest
        ]
        if onward:
            rest[ending] = max((scores[t] + total, [t, *tokens]) for t, (total, tokens) in onward)
    if word not in rest:
        raise ValueError(word)
    return rest[word][1]


@is_wrong("longest-match")
def longest_match(word: str, scores: dict[str, float]) -> list[str]:
    return greedily(word, scores, len)


@is_wrong("greedy-by-score")
def greedy_by_score(word: str, scores: dict[str, float]) -> list[str]:
    return greedily(word, scores, scores.__getitem__)


@is_wrong("fewest-tokens")
def fewest_tokens(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: -len(own))


@is_wrong("lowest-sum", "wrong-function", "reversed-test")
def lowest_sum(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: -sum(own))


@is_wrong("mean-score")
def mean_score(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: sum(own) / len(own))


@is_wrong("multiplies", "wrong-operator")
def multiplies(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, math.prod)


@is_wrong("last-token")
def last_token(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: own[-1])


@is_wrong("backwards", "needless-call")
def backwards(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum)[::-1]


@is_wrong("with-score")
def with_score(word: str, scores: dict[str, float]) -> list[str]:
    return (tokens := best(word, scores, sum)), sum(scores[token] for token in tokens)  # type: ignore[return-value]


@is_wrong("no-error")
def no_error(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum) if spellings(word, scores) else []


@is_wrong("no-error")
def gives_the_word(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum) if spellings(word, scores) else [word]


@is_wrong("last-token")
def forgets_the_total(word: str, scores: dict[str, float]) -> list[str]:
    found: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for end in range(1, len(word) + 1):
        for start, (_, tokens) in list(found.items()):
            if scores.get(last := word[start:end], -math.inf) > found.get(end, (-math.inf,))[0]:
                found[end] = scores[last], [*tokens, last]
    if len(word) not in found:
        raise ValueError(word)
    return found[len(word)][1]
