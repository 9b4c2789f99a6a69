"""Assignment 06: `select_tokens`."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from autograder.answers import TWO_MISTAKES, valid, wrong
from autograder.answers.adaptive_tokenization import Ids

Scores = dict[Ids, float]

is_wrong, is_valid = partial(wrong, "select_tokens"), valid("select_tokens")


def ranked(scores: Scores, n: int, key: Callable[[Ids], Any]) -> list[Ids]:
    return sorted((s for s in scores if scores[s] > 0), key=key)[:n]


@is_valid
def by_a_heap(scores: Scores, n: int) -> list[Ids]:
    return [s for _, s in heapq.nsmallest(n, [(-r, s) for s, r in scores.items() if r > 0])]


@is_valid
def by_two_stable_sorts(scores: Scores, n: int) -> list[Ids]:
    return [s for s in sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:n] if scores[s] > 0]


@is_wrong("lowest-first")
def lowest_first(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (scores[s], s))


@is_wrong("ties-by-position")
def ties_by_insertion(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: -scores[s])


@is_wrong("ties")
def ties_to_the_shorter(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], len(s), s))


@is_wrong("ties")
def ties_as_text(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], str(s)))


@is_wrong("ties")
def ties_by_the_first_id(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], s[0]))


@is_wrong("entries.rounded")
def ranks_rounded_scores(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-round(scores[s], 9), s))


@is_wrong("ties-to-the-larger")
def ties_to_the_larger(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, len(scores), lambda s: (scores[s], s))[::-1][:n]


@is_wrong("no-filter")
def keeps_all_scores(scores: Scores, n: int) -> list[Ids]:
    return sorted(scores, key=lambda s: (-scores[s], s))[:n]


@is_wrong("keeps-zero")
def keeps_zero(scores: Scores, n: int) -> list[Ids]:
    return [s for s in keeps_all_scores(scores, n) if scores[s] >= 0]


@is_wrong("wrong-filter")
def drops_tiny_scores(scores: Scores, n: int) -> list[Ids]:
    return [s for s in keeps_all_scores(scores, n) if scores[s] > 1e-12]


@is_wrong("no-filter")
def by_magnitude(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap({s: abs(r) for s, r in scores.items()}, n)


@is_wrong("ignores-n")
def ignores_n(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, len(scores))


@is_wrong("some-for-zero")
def all_for_zero(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, n or len(scores))


@is_wrong("by-ids")
def right_set_in_id_order(scores: Scores, n: int) -> list[Ids]:
    return sorted(by_a_heap(scores, n))


@is_wrong("lowest-first", TWO_MISTAKES)
def lowest_first_by_score_alone(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: scores[s])


@is_wrong("lowest-first")
def minus_and_reverse(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, len(scores))[::-1][:n]


@is_wrong("lowest-first")
def lowest_first_then_filtered(scores: Scores, n: int) -> list[Ids]:
    return [s for s in sorted(scores, key=lambda s: (scores[s], s))[:n] if scores[s] > 0]


@is_wrong("lowest-first")
def best_at_the_end(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, n)[::-1]


@is_wrong("lowest-first", TWO_MISTAKES)
def last_n_of_a_rising_sort(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, len(scores), lambda s: (scores[s], s))[-n:]


@is_wrong("ties-by-position")
def ties_by_reversed_insertion(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, len(scores), lambda s: scores[s])[::-1][:n]


@is_wrong("ties")
def ties_by_length_alone(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], len(s)))


@is_wrong("ties")
def ties_by_the_sum(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], sum(s)))


@is_wrong("ties")
def negates_each_id(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, len(scores), lambda s: (scores[s], [-i for i in s]))[::-1][:n]


@is_wrong("loses-ties")
def dict_by_score(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap({s: r for r, s in {r: s for s, r in scores.items()}.items()}, n)


@is_wrong("loses-ties")
def finds_each_score_again(scores: Scores, n: int) -> list[Ids]:
    return [next(t for t in scores if scores[t] == scores[s]) for s in by_a_heap(scores, n)]


@is_wrong("no-filter")
def all_but_zero(scores: Scores, n: int) -> list[Ids]:
    return [s for s in keeps_all_scores(scores, len(scores)) if scores[s]][:n]


@is_wrong("wrong-filter")
def one_or_more(scores: Scores, n: int) -> list[Ids]:
    return [s for s in by_a_heap(scores, n) if scores[s] >= 1]


@is_wrong("wrong-filter")
def above_one(scores: Scores, n: int) -> list[Ids]:
    return [s for s in by_a_heap(scores, n) if scores[s] > 1]


@is_wrong("wrong-count")
def n_plus_one(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, n + 1)


@is_wrong("wrong-count")
def n_minus_one(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, len(scores))[: n - 1]


@is_wrong("wrong-count")
def n_minus_one_in_a_loop(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, n - 1)


@is_wrong("wrong-count")
def after_the_first_n(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, len(scores))[n:]


@is_wrong("some-for-zero")
def one_for_zero(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, max(n, 1))


@is_wrong("needs-n")
def indexes_n_times(scores: Scores, n: int) -> list[Ids]:
    ranking = by_a_heap(scores, n)
    return [ranking[i] for i in range(n)]


@is_wrong("needs-n")
def indexes_then_filters(scores: Scores, n: int) -> list[Ids]:
    ranking = keeps_all_scores(scores, n)
    return [ranking[i] for i in range(n) if scores[ranking[i]] > 0]


@is_wrong("by-ids")
def smallest_ids(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: s)


@is_wrong("by-ids")
def largest_ids(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, len(scores), lambda s: s)[::-1][:n]


@is_wrong("by-ids")
def second_id_for_the_score(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-s[1], s[0]))


@is_wrong("not-sorted")
def unsorted(scores: Scores, n: int) -> list[Ids]:
    return [s for s in scores if scores[s] > 0][:n]


@is_wrong("not-sorted")
def cuts_then_sorts(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap({s: scores[s] for s in unsorted(scores, n)}, n)


@is_wrong("not-sorted")
def cuts_then_filters(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(dict(islice(scores.items(), n)), n)


@is_wrong("wrong-count")
def the_best_alone(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, min(n, 1))


@is_wrong("with-scores")
def items(scores: Scores, n: int) -> Any:
    return [(s, scores[s]) for s in by_a_heap(scores, n)]


@is_wrong("with-scores")
def score_first_pairs(scores: Scores, n: int) -> Any:
    return [(scores[s], s) for s in by_a_heap(scores, n)]


@is_wrong("with-scores")
def negated_pairs(scores: Scores, n: int) -> Any:
    return [(-scores[s], s) for s in by_a_heap(scores, n)]


@is_wrong("with-scores")
def as_a_dict(scores: Scores, n: int) -> Any:
    return {s: scores[s] for s in by_a_heap(scores, n)}


@is_wrong("with-scores")
def values_alone(scores: Scores, n: int) -> Any:
    return [scores[s] for s in by_a_heap(scores, n)]


@is_wrong("negates-tuple")
def minus_on_the_tuple(scores: Scores, n: int) -> list[Ids]:
    keys: list[Any] = [s for s in scores if scores[s] > 0]
    return sorted(keys, key=lambda s: (scores[s], -s), reverse=True)[:n]


@is_wrong("compares-tuple")
def filters_the_keys(scores: Scores, n: int) -> list[Ids]:
    keys: list[Any] = keeps_all_scores(scores, n)
    return [s for s in keys if s > 0]


@is_wrong("changes-argument")
def deletes_low_scores(scores: Scores, n: int) -> list[Ids]:
    for s in [s for s in scores if scores[s] <= 0]:
        del scores[s]
    return by_a_heap(scores, n)


@is_wrong("ties")
def ties_in_first_place_only(scores: Scores, n: int) -> list[Ids]:
    best = max(scores.values(), default=0)
    return ranked(scores, n, lambda s: (-scores[s], s if scores[s] == best else ()))


@is_wrong("needs-n", "symptom.empty")
def needs_a_score(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, n) if max(scores.values()) > 0 else []


@is_wrong("wrong-count")
def keeps_all_ties_at_the_cut(scores: Scores, n: int) -> list[Ids]:
    lowest = min((scores[s] for s in by_a_heap(scores, n)), default=math.inf)
    return [s for s in by_a_heap(scores, len(scores)) if scores[s] >= lowest]


@is_wrong("ties")
def ties_by_the_last_id(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-scores[s], s[-1]))


@is_wrong("by-ids")
def sorts_by_ids_last(scores: Scores, n: int) -> list[Ids]:
    return sorted(by_a_heap(scores, len(scores)))[:n]


@is_wrong("wrong-filter")
def n_as_a_threshold(scores: Scores, n: int) -> list[Ids]:
    return [s for s in by_a_heap(scores, n) if scores[s] > n]


@is_wrong("wrong-end", "wrong-slice")
def last_n_of_the_ranking(scores: Scores, n: int) -> list[Ids]:
    return by_a_heap(scores, len(scores))[-n:]


@is_wrong("entries.rounded", "needless-call")
def whole_number_scores(scores: Scores, n: int) -> list[Ids]:
    return ranked(scores, n, lambda s: (-int(scores[s]), s))
