"""Assignment 09: `best_spelling`."""

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any
from unicodedata import normalize

from autograder.answers import valid, wrong
from autograder.answers.variants import Step, same, variants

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


@is_wrong("greedy")
def longest_match(word: str, scores: dict[str, float]) -> list[str]:
    return greedily(word, scores, len)


@is_wrong("greedy")
def greedy_by_score(word: str, scores: dict[str, float]) -> list[str]:
    return greedily(word, scores, scores.__getitem__)


@is_wrong("ignores-scores")
def fewest_tokens(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: -len(own))


@is_wrong("lowest-sum", "wrong-function", "reversed-test")
def lowest_sum(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: -sum(own))


@is_wrong("not-a-sum")
def mean_score(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: sum(own) / len(own))


@is_wrong("not-a-sum", "wrong-operator")
def multiplies(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, math.prod)


@is_wrong("partial-score")
def last_token(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, lambda own: own[-1])


@is_wrong("backwards", "needless-call")
def backwards(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum)[::-1]


@is_wrong("result")
def with_score(word: str, scores: dict[str, float]) -> list[str]:
    return (tokens := best(word, scores, sum)), sum(scores[token] for token in tokens)  # type: ignore[return-value]


@is_wrong("no-error")
def no_error(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum) if spellings(word, scores) else []


@is_wrong("no-error")
def gives_the_word(word: str, scores: dict[str, float]) -> list[str]:
    return best(word, scores, sum) if spellings(word, scores) else [word]


@is_wrong("partial-score")
def forgets_the_total(word: str, scores: dict[str, float]) -> list[str]:
    found: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for end in range(1, len(word) + 1):
        for start, (_, tokens) in list(found.items()):
            if scores.get(last := word[start:end], -math.inf) > found.get(end, (-math.inf,))[0]:
                found[end] = scores[last], [*tokens, last]
    if len(word) not in found:
        raise ValueError(word)
    return found[len(word)][1]


def template(
    word: str,
    scores: dict[str, float],
    *,
    before: Step = same,
    allows: Step = lambda tokens, scores: True,
    merit: Step = lambda tokens, scores: sum(map(scores.get, tokens)),
    no_segmentation: Step | None = None,
    result: Step = lambda tokens, total: tokens,
) -> Any:
    found = [tokens for tokens in spellings(before(word), scores) if allows(tokens, scores)]
    if no_segmentation and not found:
        return no_segmentation(word)
    found.sort(key=lambda tokens: list(map(len, tokens)))
    tokens = max(found, key=lambda tokens: merit(tokens, scores))
    return result(tokens, merit(tokens, scores))


def of_scores(combine: Step) -> Step:
    return lambda tokens, scores: combine([scores[token] for token in tokens])


variant = variants("best_spelling", template)
variant("score_first", "result", result=lambda tokens, total: (total, tokens))
variant("only_the_score", "result", result=lambda tokens, total: total)
variant("joined", "result", result=lambda tokens, total: "".join(tokens))
variant("joined_by_spaces", "result", result=lambda tokens, total: " ".join(tokens))
variant("in_a_list", "result", result=lambda tokens, total: [tokens])
variant("only_the_last_token", "incomplete", result=lambda tokens, total: tokens[-1:])
variant("without_the_first_token", "incomplete", result=lambda tokens, total: tokens[1:])
variant("without_the_last_token", "incomplete", result=lambda tokens, total: tokens[:-1])
variant("with_an_empty_token", "incomplete", result=lambda tokens, total: ["", *tokens])
variant("prefixes", "incomplete", result=lambda tokens, total: list(accumulate(tokens)))
variant("single_characters", "result", result=lambda tokens, total: list("".join(tokens)))
variant("first_found", "ignores-scores", merit=lambda tokens, scores: 0)
variant("last_found", "ignores-scores", merit=lambda tokens, scores: list(map(len, tokens)))
variant("longest_last", "ignores-scores", merit=lambda tokens, scores: list(map(len, tokens[::-1])))
variant("shortest_last", "ignores-scores", merit=lambda tokens, scores: [-len(t) for t in tokens[::-1]])
variant("most_tokens", "ignores-scores", merit=lambda tokens, scores: len(tokens))
variant("greatest_list", "ignores-scores", merit=lambda tokens, scores: tokens)
variant("best_token", "partial-score", merit=of_scores(max))
variant("worst_token", "partial-score", merit=of_scores(min))
variant("first_token", "partial-score", merit=of_scores(same))
variant("sum_of_probabilities", "not-a-sum", merit=of_scores(lambda own: sum(map(math.exp, own))))
variant("product_of_probabilities", "underflows", merit=of_scores(lambda own: math.exp(sum(own))))
variant("rounded_scores", "not-a-sum", merit=of_scores(lambda own: round(sum(own), 2)))
variant("each_token_once", "once", allows=lambda tokens, scores: len(set(tokens)) == len(tokens))
variant("at_most_two_tokens", "misses", allows=lambda tokens, scores: len(tokens) <= 2)
variant("at_least_two_tokens", "misses", allows=lambda tokens, scores: len(tokens) >= 2)
variant("short_tokens", "misses", allows=lambda tokens, scores: max(map(len, tokens)) <= 4)
variant("above_minus_1000", "floor", allows=lambda tokens, scores: sum(map(scores.get, tokens)) > -1000)
variant("above_minus_100", "floor", allows=lambda tokens, scores: sum(map(scores.get, tokens)) > -100)
variant("known_word_stays_whole", "whole-word", allows=lambda t, own: len(t) == 1 or "".join(t) not in own)
variant("lower_case", "text.changed", before=str.lower)
variant("stripped", "text.changed", before=str.strip)
variant("normalized", "text.changed", before=partial(normalize, "NFKC"))
variant("composed", "text.changed", before=partial(normalize, "NFC"))
variant("none_for_no_segmentation", "no-error", no_segmentation=lambda word: None)
variant("characters_for_no_segmentation", "no-error", no_segmentation=list)
variant("three_characters_at_most", "misses", allows=lambda tokens, scores: max(map(len, tokens)) <= 3)
variant("end_positions", "result", result=lambda tokens, total: list(accumulate(map(len, tokens))))


@is_wrong("no-error")
def looks_up_the_end(word: str, scores: dict[str, float]) -> list[str]:
    return {len(word): best(word, scores, sum) for _ in spellings(word, scores)[:1]}[len(word)]


@is_wrong("no-error")
def spells_the_longest_prefix(word: str, scores: dict[str, float]) -> list[str]:
    prefix = next(word[:end] for end in range(len(word), -1, -1) if spellings(word[:end], scores))
    return best(prefix, scores, sum)


@is_wrong("greedy")
def shortest_match(word: str, scores: dict[str, float]) -> list[str]:
    return greedily(word, scores, lambda token: -len(token))


@is_wrong("dead-end")
def gives_up_at_a_dead_end(word: str, scores: dict[str, float]) -> list[str]:
    starts = [token for token in scores if word.startswith(token)]
    ways = [[token, *gives_up_at_a_dead_end(word[len(token) :], scores)] for token in starts]
    return max(ways, key=lambda tokens: sum(scores[token] for token in tokens)) if word else []


def viterbi(
    word: str,
    scores: dict[str, float],
    *,
    earlier: Step = dict.get,
    score_of: Step = dict.get,
    compared: Step = lambda before, last: before + last,
    stored: Step = lambda before, last: before + last,
) -> list[str]:
    """Search from left to right, and keep the best score and tokens before each position."""
    found: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for end in range(1, len(word) + 1):
        for start in range(end):
            score = score_of(scores, last := word[start:end])
            way = score is not None and earlier(found, start)
            if way and (end not in found or compared(way[0], score) > found[end][0]):
                found[end] = stored(way[0], score), [*way[1], last]
    if len(word) not in found:
        raise ValueError(word)
    return found[len(word)][1]


variant = variants("best_spelling", viterbi)
variant("unreached_scores_0", "unreached", earlier=lambda found, start: found.get(start, (0.0, [])))
variant("reads_unreached", "unreached", "symptom.key", earlier=lambda found, start: found[start])
variant("unknown_scores_0", "unknown-tokens", score_of=lambda scores, token: scores.get(token, 0))
variant("unknown_scores_low", "no-error", score_of=lambda scores, token: scores.get(token, -1e9))
variant("compares_the_last_score", "ignores-scores", compared=lambda before, last: last)
variant("compares_the_earlier_score", "partial-score", compared=lambda before, last: before)
variant("stores_the_last_score", "partial-score", stored=lambda before, last: last)
