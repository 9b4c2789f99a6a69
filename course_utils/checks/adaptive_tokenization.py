"""Public checks for assignment 06."""

import torch
from torch import tensor

from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks


@checks("count_prefixes")
def prefixes_of_one_word(probe: Probe) -> None:
    probe([(1, 2)], 5).gives(
        {(1,): 1, (1, 2): 1},
        "A word gives one prefix of each length, from its first id to the whole word.",
        {
            "Only sequences that start the word count, not all n-grams.": {(1,): 1, (2,): 1, (1, 2): 1},
            "The first id alone is a prefix too.": {(1, 2): 1},
            "The whole word is a prefix too.": {(1,): 1},
            "A slice past the end gives the whole word again. Stop at its length.": {(1,): 1, (1, 2): 4},
            "Prefixes start at length 1, not 0.": {(): 1, (1,): 1, (1, 2): 1},
        },
    )


@checks("count_prefixes")
def prefixes_of_many_words(probe: Probe) -> None:
    probe([(0,), (3,)], 5).gives({(0,): 1, (3,): 1}, "A prefix stays inside its word.")
    probe([(5, 1), (5, 1)], 5).gives({(5,): 2, (5, 1): 2}, "A word counts once for each time that it occurs.")
    probe([(2, 1, 2), (2, 2), (2, 1, 0), (2,)], 3).gives(
        {(2,): 4, (2, 1): 2, (2, 2): 1, (2, 1, 2): 1, (2, 1, 0): 1}, "Words that share a prefix add up."
    )


@checks("count_prefixes")
def longest_prefix(probe: Probe) -> None:
    hint = "Lengths run from 1 to `max_len`, both included. A longer word still gives its short prefixes."
    probe([(1, 2, 3)], 2).gives({(1,): 1, (1, 2): 1}, hint)
    probe([(1, 2, 3)], 1).gives({(1,): 1}, hint)
    probe([(9,) * 20], 14).gives({(9,) * length: 1 for length in range(1, 15)}, hint)


@checks("count_prefixes")
def kinds_of_input(probe: Probe) -> None:
    expected = {(4,): 1, (4, 7): 1, (6,): 1}
    probe([[4, 7, 1], [6]], 2).gives(expected, "A word may be a list, which can't be a key: make a tuple.")
    probe(iter([(4, 7), (6,)]), 2).gives(expected, "`words` may be readable only once, and have no length.")
    probe([], 2).gives({}, "No words give no counts.")


@checks("phrase_probabilities")
def pairs(probe: Probe) -> None:
    probe({(1,): 8, (1, 2): 2, (2,): 10}).gives(
        {(1, 2): 0.25},
        "Each sequence of 2 ids or more gets its count over the count of the same without its last id.",
        {
            "The fraction is upside down.": {(1, 2): 4.0},
            "Divide by the count of the prefix, not by the total.": {(1, 2): 0.1},
            "Drop the last id, not the first: `s[:-1]`.": {(1, 2): 0.2},
        },
    )
    probe({(0,): 7_000_000, (0, 0): 3}).gives({(0, 0): 4.285714e-7}, "Don't round or smooth.", atol=0)
    probe({(1,): 3}).gives({}, "A single id has no prefix, and gets no probability.")


@checks("phrase_probabilities")
def longer_sequences(probe: Probe) -> None:
    probe({(4, 5, 6, 4): 2, (4, 5, 6): 2, (4, 5): 5, (4,): 10, (6,): 3}).gives(
        {(4, 5): 0.5, (4, 5, 6): 0.4, (4, 5, 6, 4): 1.0},
        "The denominator is the count of the sequence without its last id, not that of its first id.",
    )


@checks("phrase_probabilities")
def rare_sequences(probe: Probe) -> None:
    counts = {(1,): 10, (1, 2): 1, (1, 3): 3, (1, 4): 4}
    probe(counts).gives({(1, 2): 0.1, (1, 3): 0.3, (1, 4): 0.4}, "By default, a count of 1 is enough.")
    probe(counts, min_count=3).gives(
        {(1, 3): 0.3, (1, 4): 0.4},
        "A sequence stays if its own count is at least `min_count`. The denominators don't change.",
        {"A count equal to `min_count` is enough: `>=`, not `>`.": {(1, 4): 0.4}},
    )
    probe(counts, min_count=11).gives({}, "When no count is high enough, the result is empty.")


@checks("relevance")
def score(probe: Probe) -> None:
    probe({(1, 2): 0.8}, {(1, 2): 0.1}).gives(
        {(1, 2): 1.663553},
        "R = P_D ln(P_D / P_S): that one term, and nothing else.",
        {
            "The corpora are swapped: the domain comes first.": {(1, 2): -0.207944},
            "The ratio is upside down.": {(1, 2): -1.663553},
            "That is the logarithm alone. Multiply it by P_D.": {(1, 2): 2.079442},
            "That is base 2. Use the natural logarithm.": {(1, 2): 2.4},
            "That is a whole divergence. R is only its first term.": {(1, 2): 1.362738},
        },
    )


@checks("relevance")
def extreme_probabilities(probe: Probe) -> None:
    hint = "No probability is 0, so add no epsilon; and don't round."
    probe({(1, 2): 1.0}, {(1, 2): 1e-13}).gives({(1, 2): 29.933606}, hint)
    probe({(1, 2): 2e-7}, {(1, 2): 1e-7}).gives({(1, 2): 1.386294e-7}, hint, atol=0)


@checks("relevance")
def scores_of_any_sign(probe: Probe) -> None:
    hint = "A sequence that is no likelier in the domain scores 0 or less. Return that score as it is."
    probe({(1, 2): 0.25}, {(1, 2): 0.5}).gives({(1, 2): -0.173287}, hint)
    probe({(1, 2): 0.5}, {(1, 2): 0.5}).gives({(1, 2): 0.0}, hint)


@checks("relevance")
def shared_sequences(probe: Probe) -> None:
    hint = "A sequence that either corpus lacks has no score: leave it out."
    probe({(1, 2): 0.5}, {(2, 1): 0.5}).gives({}, hint)
    probe({}, {(2, 1): 0.5}).gives({}, hint)
    probe({(1, 2): 0.5, (3, 4, 5): 1.0, (6, 7): 0.3}, {(3, 4, 5): 0.5, (8, 9): 0.1, (1, 2): 0.25}).gives(
        {(1, 2): 0.346574, (3, 4, 5): 0.693147}, f"Match the sequences by key, not by position. {hint}"
    )


@checks("select_tokens")
def highest_first(probe: Probe) -> None:
    scores = {(1, 2): 0.5, (3, 4): 2.0, (5, 6): 1.0}
    hint = "Return the n sequences with the highest scores, the highest first, without their scores."
    probe(scores, 2).gives([(3, 4), (5, 6)], hint, {"Those are the lowest.": [(1, 2), (5, 6)]})
    probe(scores, 9).gives([(3, 4), (5, 6), (1, 2)], "With fewer than n candidates, return them all.")
    probe(scores, 0).gives([], "n may be 0. Note that `items[-0:]` is the whole list.")
    probe({(1, 2): 1.0, (3, 4): 1.000000000001}, 1).gives([(3, 4)], "Close scores are no tie: don't round.")


@checks("select_tokens")
def positive_only(probe: Probe) -> None:
    hint = "Only a score above 0 qualifies, even if the list then stays shorter than n."
    probe({(1, 2): -5.0, (3, 4): 1.0}, 2).gives([(3, 4)], hint)
    probe({(1, 2): 0.0, (3, 4): 1e-15}, 2).gives([(3, 4)], hint)
    probe({}, 2).gives([], hint)


@checks("select_tokens")
def ties(probe: Probe) -> None:
    hint = "Among equal scores the smaller tuple comes first, as Python's `<` compares tuples."
    probe({(5, 1): 1.0, (2, 7): 1.0, (9, 0): 1.0}, 2).gives([(2, 7), (5, 1)], hint)
    scores = {(10, 1): 1.0, (2, 9, 0): 1.0, (20, 20): 3.0, (2, 30): 1.0, (2, 9): 1.0}
    probe(scores, 5).gives([(20, 20), (2, 9), (2, 9, 0), (2, 30), (10, 1)], hint)


ROWS = [[1.0, 0.0], [3.0, 6.0], [8.0, 3.0]]


@checks("mean_init")
def one_new_row(probe: Probe) -> None:
    probe(tensor(ROWS), [(0, 1)]).gives(
        tensor([*ROWS, [2.0, 3.0]]),
        "Return the old rows and, under them, the mean of each sequence's rows.",
        {
            "That is the sum. Divide by the number of pieces.": tensor([*ROWS, [4.0, 6.0]]),
            "That is the first piece alone.": tensor([*ROWS, [1.0, 0.0]]),
            "That is the mean of the whole matrix, not of the pieces.": tensor([*ROWS, [4.0, 3.0]]),
            "That is the new row alone. The old rows come first.": tensor([[2.0, 3.0]]),
        },
    )


@checks("mean_init")
def several_new_rows(probe: Probe) -> None:
    probe(tensor(ROWS), [(2, 1), (0, 1, 2), (1,), (2, 1)]).gives(
        tensor([*ROWS, [5.5, 4.5], [4.0, 3.0], [3.0, 6.0], [5.5, 4.5]]),
        "One row a sequence, in the order given, each divided by its own length: padding does not count.",
    )


@checks("mean_init")
def repeated_pieces(probe: Probe) -> None:
    hint = "A piece counts as often as it occurs."
    probe(tensor(ROWS), [(1, 0, 1, 1)]).gives(tensor([*ROWS, [2.5, 4.5]]), hint)


@checks("mean_init")
def precise_means(probe: Probe) -> None:
    weight, expected = tensor([[0.1], [0.2]], dtype=torch.float64), [[0.1], [0.2], [0.15]]
    hint = "float64 rows keep their precision: don't pass through float32."
    probe(weight, [(0, 1)]).gives(tensor(expected, dtype=torch.float64), hint, rtol=1e-13, atol=0)


@checks("fit_projection")
def exact_fit(probe: Probe) -> None:
    source, truth = tensor([[1.0, 0.0], [1.0, 2.0]]), tensor([[1.0, 2.0], [0.0, 3.0]])
    target = source @ truth
    probe(source, target).gives(
        truth,
        "Find W such that `source @ W` is as near to `target` as can be. Here it can be equal.",
        {
            "That is W transposed. Rows are multiplied from the left: `source @ W`.": truth.T,
            "That maps the target to the source. Swap them.": truth.inverse(),
            "`source.T @ target` is only the right-hand side of the normal equations.": source.T @ target,
        },
        atol=1e-3,
    )


@checks("fit_projection")
def any_sizes(probe: Probe) -> None:
    hint = (
        "There may be more rows than columns, the two widths may differ, and W may stretch as well as turn."
    )
    for rows, d_source, d_target in [(3, 1, 2), (4, 2, 1), (12, 2, 3), (30, 5, 4)]:
        source, truth = torch.randn(rows, d_source), torch.randn(d_source, d_target)
        probe(source, source @ truth).gives(truth, hint, atol=1e-3)


@checks("fit_projection")
def best_fit(probe: Probe) -> None:
    hint = "No W fits exactly here. Minimize the squared error over all rows, with no bias and no centring."
    probe(tensor([[1.0], [1.0], [2.0]]), tensor([[0.0], [4.0], [1.0]])).gives(
        tensor([[1.0]]), hint, atol=1e-3
    )
    for rows in (10, 1200):
        # Each source row comes twice, with opposite errors, so no map does better than the true one.
        source, truth, error = torch.randn(rows, 3) + 1, torch.randn(3, 2), torch.randn(rows, 2)
        target = torch.cat([source @ truth + error, source @ truth - error])
        probe(source.repeat(2, 1), target).gives(truth, hint, atol=1e-3)


@checks("fit_projection")
def small_and_precise(probe: Probe) -> None:
    source, truth = torch.randn(20, 2), tensor([[70.0], [-30.0]])
    hint = "Add no regularization: with small vectors, even a little of it shrinks W."
    probe(source / 300, source @ truth / 300).gives(truth, hint, rtol=1e-3)
    source, truth = source.double(), truth.double() / 0.3
    hint = "float64 input deserves float64 precision: solve it exactly, and don't pass through float32."
    probe(source, source @ truth).gives(truth, hint, rtol=0, atol=1e-7)
