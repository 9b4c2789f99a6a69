"""Checks for `count_prefixes` and `phrase_probabilities`."""

from course_utils.checks.adaptive_tokenization import TOKENS, Ids
from course_utils.checks.failure import error_causes
from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed


@checks("count_prefixes")
def one_word(probe: Probe) -> None:
    probe([(4, 7, 5)], 5).gives({(4,): 1, (4, 7): 1, (4, 7, 5): 1})


@checks("count_prefixes")
def several_words(probe: Probe) -> None:
    probe([(0,), (3,)], 5).gives({(0,): 1, (3,): 1})


@checks("count_prefixes")
def repeated_words(probe: Probe) -> None:
    probe([(5, 1), (5, 1)], 5).gives({(5,): 2, (5, 1): 2})


@checks("count_prefixes")
def shared_prefixes(probe: Probe) -> None:
    expected = {(2,): 4, (2, 1): 2, (2, 2): 1, (2, 1, 2): 1, (2, 1, 0): 1}
    probe([(2, 1, 2), (2, 2), (2, 1, 0), (2,)], 4).gives(expected)


@checks("count_prefixes")
def longest_prefix(probe: Probe) -> None:
    probe([(1, 2, 3)], 2).gives({(1,): 1, (1, 2): 1})
    probe([(1, 2, 3)], 1).gives({(1,): 1})
    probe([(1, 2)], 2).gives({(1,): 1, (1, 2): 1})


@checks("count_prefixes")
def long_words(probe: Probe) -> None:
    probe([(9,) * 20], 16).gives({(9,) * length: 1 for length in range(1, 17)})


@checks("count_prefixes")
def words_as_lists(probe: Probe) -> None:
    probe([[4, 7, 1], [6]], 2).gives({(4,): 1, (4, 7): 1, (6,): 1})


@checks("count_prefixes")
def read_once(probe: Probe) -> None:
    probe(Typed("iter([(4, 7), (6,)])"), 2).gives({(4,): 1, (4, 7): 1, (6,): 1})


@checks("count_prefixes")
def no_words(probe: Probe) -> None:
    probe([], 2).gives({})


@checks("count_prefixes")
def empty_word(probe: Probe) -> None:
    probe([(4,), (), (6,)], 2).gives({(4,): 1, (6,): 1})


@cases("count_prefixes")
def from_a_tree_of_counts(draw: Draw) -> Case:
    """Grow a prefix tree with counts. At each prefix, some words end and the others continue."""
    depth, is_shared, is_cut = draw.integer(1, 4), draw.usually("shared"), draw.maybe("limit")
    has_short_words = not is_cut or draw.maybe("short")
    counts: dict[Ids, int] = {}
    words: list[Ids] = []

    def grow(prefix: Ids, left: int) -> None:
        if len(prefix) == depth:
            for _ in range(left):
                words.append((*prefix, *draw.several(lambda: draw.one_of(TOKENS), 0, 2 if is_cut else 0)))
            return
        ending = draw.integer(0, left) if prefix and has_short_words and draw.maybe() else 0
        words.extend([prefix] * ending)
        left -= ending
        for token in draw.sample(TOKENS, left):
            if left:
                counts[*prefix, token] = count = left - draw.integer(0, left - 1) if is_shared else 1
                grow((*prefix, token), count)
                left -= count

    grow((), draw.integer(1, 5))
    max_len = depth if is_cut else depth + draw.one_of([1, 2, 50])
    given: object = draw.shuffled(words)
    if draw.maybe("inputs"):
        words += [()] * draw.one_of([0, 1, 0, 2])
        mixed = [list(word) if draw.maybe() else word for word in draw.shuffled(words)]
        given = draw.one_of([mixed, Typed(f"iter({mixed})"), tuple(mixed), Typed(f"(w for w in {mixed})")])
    return lambda probe, hint: probe(given, max_len).gives(counts, hint)


@checks("phrase_probabilities")
def single_ids(probe: Probe) -> None:
    # This comes first, because with a pair in the input, a wrong slice also looks up the empty tuple.
    with error_causes({"phrase_probabilities.empty-prefix": r"^KeyError: \(\)$"}):
        probe({(1,): 3}).gives({})
    probe({}).gives({})


@checks("phrase_probabilities")
def one_pair(probe: Probe) -> None:
    with error_causes({"phrase_probabilities.id-as-key": r"^KeyError: \d+$"}):
        probe({(1,): 8, (1, 2): 2, (2,): 10}).gives({(1, 2): 0.25})


@checks("phrase_probabilities")
def longer_sequences(probe: Probe) -> None:
    counts = {(4, 5, 6, 4): 2, (4, 5, 6): 2, (4, 5): 5, (4,): 10, (6,): 3}
    probe(counts).gives({(4, 5): 0.5, (4, 5, 6): 0.4, (4, 5, 6, 4): 1.0})


@checks("phrase_probabilities")
def default_min_count(probe: Probe) -> None:
    probe({(1,): 10, (1, 2): 1, (1, 3): 3}).gives({(1, 2): 0.1, (1, 3): 0.3})


@checks("phrase_probabilities")
def rare_sequences(probe: Probe) -> None:
    counts = {(1,): 10, (1, 2): 1, (1, 3): 3, (1, 4): 4}
    probe(counts, min_count=3).gives({(1, 3): 0.3, (1, 4): 0.4})
    probe(counts, min_count=11).gives({})


@checks("phrase_probabilities")
def exact_quotients(probe: Probe) -> None:
    probe({(0,): 7_000_000, (0, 0): 3}).gives({(0, 0): 4.285714e-7}, atol=0)


@cases("phrase_probabilities")
def from_shares(draw: Draw) -> Case:
    """Divide each prefix's count among longer sequences, some frequent enough to keep and some too rare."""
    min_count = draw.one_of([2, 3, 4, 5, 0]) if draw.maybe("threshold") else 1
    least = max(min_count, 1)
    depth = draw.integer(3, 4) if draw.usually("longer") else 2
    counts: dict[Ids, int] = {}
    probabilities: dict[Ids, float] = {}

    def grow(prefix: Ids, whole: int) -> None:
        counts[prefix] = left = whole
        branches = 0 if len(prefix) == depth else draw.integer(1 if len(counts) == 1 else 0, 2)
        for token in draw.sample(TOKENS, branches):
            if not left or len(counts) > 7:
                return
            if left < least or (least > 1 and draw.maybe() and draw.maybe()):
                share = draw.integer(1, min(left, least - 1))
            else:
                share = draw.one_of([least, draw.integer(least, left), (least + left) // 2, left])
                probabilities[*prefix, token] = share / whole
            grow((*prefix, token), share)
            left -= share

    for token in draw.sample(TOKENS, draw.integer(1, 3)):
        grow((token,), draw.one_of([4, 10, 7, 12, 30, 1, 30_000]))
    given, options = dict(draw.shuffled(counts.items())), {} if min_count == 1 else {"min_count": min_count}
    return lambda probe, hint: probe(given, **options).gives(probabilities, hint, atol=0)
