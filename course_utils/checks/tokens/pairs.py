"""Checks for `count_pairs` and `merge_pair`."""

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.tokens import IDS, Pair


@checks("count_pairs")
def adjacent_pairs(probe: Probe) -> None:
    probe([5, 6, 7]).gives({(5, 6): 1, (6, 7): 1})


@checks("count_pairs")
def repeated_pairs(probe: Probe) -> None:
    probe([0, 1, 0, 1]).gives({(0, 1): 2, (1, 0): 1})


@checks("count_pairs")
def overlapping_pairs(probe: Probe) -> None:
    probe([7, 7, 7]).gives({(7, 7): 2})


@checks("count_pairs")
def one_pair(probe: Probe) -> None:
    probe([6, 5]).gives({(6, 5): 1})


@checks("count_pairs")
def no_pairs(probe: Probe) -> None:
    for ids in ([5], []):
        probe(ids).gives({})


@cases("count_pairs")
def round_trips(draw: Draw) -> Case:
    """Join paths that leave one id and return to it. Each has its own ids, so its counts are known."""
    home, *others = draw.sample(IDS, 7)
    trips: list[list[int]] = []
    counts: dict[Pair, int] = {}
    for _ in range(draw.integer(1, 3)):
        times, first = draw.integer(1, 3), others.pop()
        last = others.pop() if draw.maybe() else first
        stay = draw.integer(1, 3) if draw.maybe("overlaps") else 1
        trips += [[first] * stay + [last] * (last != first) + [home]] * times
        counts |= {(home, first): times, (first, last): times, (last, home): times}
        counts[first, first] = (stay - 1) * times
    ids = [home, *(token for trip in draw.shuffled(trips) for token in trip)]
    if draw.maybe():
        counts[ids[-2], home] -= 1
        ids.pop()
    expected = {pair: count for pair, count in counts.items() if count}
    return lambda probe, hint: probe(ids).gives(expected, hint)


@checks("merge_pair")
def one_occurrence(probe: Probe) -> None:
    probe([1, 2, 3], (1, 2), 9).gives([9, 3])
    probe([3, 4, 1, 2, 5, 6], (1, 2), 9).gives([3, 4, 9, 5, 6])


@checks("merge_pair")
def pair_at_the_end(probe: Probe) -> None:
    probe([3, 1, 2], (1, 2), 9).gives([3, 9])
    probe([1, 2], (1, 2), 9).gives([9])


@checks("merge_pair")
def every_occurrence(probe: Probe) -> None:
    probe([1, 2, 1, 2, 5, 1, 2], (1, 2), 9).gives([9, 9, 5, 9])


@checks("merge_pair")
def only_that_pair(probe: Probe) -> None:
    for ids in ([2, 1, 5], [1, 5, 2], [11, 22]):
        probe(ids, (1, 2), 9).gives(ids)


@checks("merge_pair")
def first_id_alone(probe: Probe) -> None:
    probe([5, 1], (1, 2), 9).gives([5, 1])
    probe([0, 0, 3], (0, 3), 9).gives([0, 9])


@checks("merge_pair")
def no_overlaps(probe: Probe) -> None:
    probe([4, 4, 4], (4, 4), 9).gives([9, 4])
    probe([4, 4, 4, 4], (4, 4), 0).gives([0, 0])


@checks("merge_pair")
def short_lists(probe: Probe) -> None:
    for ids in ([5], [], [1]):
        probe(ids, (1, 2), 9).gives(ids)


@cases("merge_pair")
def from_the_merged(draw: Draw) -> Case:
    """Draw a result that has no pair left to merge, and undo its merges."""
    left, right, new_id, *others = draw.sample(IDS, 5)
    if draw.rarely("overlaps"):
        right = left
    # Each choice is an id of the result, and what it was before. The new id may have been there already.
    choices = [(new_id, [left, right])] * 3 + [(token, [token]) for token in (left, right, *others, new_id)]
    ids: list[int] = []
    merged: list[int] = []
    for token, before in draw.several(lambda: draw.one_of(choices), 1, 9):
        if merged[-1:] != [left] or before[0] != right:
            merged.append(token)
            ids += before
    pair = int(str(left)), int(str(right))  # These are new objects, so a comparison by `is` fails.
    return lambda probe, hint: probe(ids, pair, new_id).gives(merged, hint)
