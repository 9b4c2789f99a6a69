"""Checks for `beam_search`, on toy models whose every step is known."""

from course_utils.checks.decoding.beam_search_table import SCRAMBLED, WITH_EOS, WITHOUT_EOS, Search
from course_utils.checks.decoding.generation import run, toy_step
from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed

Table = dict[tuple[int, ...], list[float]]  # The probabilities of the next token, after these ids.

GREEDY_LOSES: Table = {(1,): [0.6, 0.4], (1, 0): [0.55, 0.45], (1, 1): [0.1, 0.9]}
# By vocabulary size: a fork with nearly equal branches, and the probabilities for ids that a table lacks.
FORK = {3: [0.36, 0.33, 0.31], 4: [0.28, 0.26, 0.24, 0.22], 5: [0.22, 0.21, 0.2, 0.19, 0.18]}
FLAT = {
    1: [1.0],
    2: [0.52, 0.48],
    3: [0.4, 0.35, 0.25],
    4: [0.31, 0.27, 0.23, 0.19],
    5: [0.26, 0.23, 0.2, 0.17, 0.14],
}


def step_from(table: Table, shift: int = 0) -> Typed:
    """Make a `step` with these probabilities. `shift` times the last id is subtracted from its logits."""
    flat = FLAT[len(next(iter(table.values())))]
    logits = f"torch.tensor({table}.get(tuple(ids), {flat})).log()"
    return toy_step(f"{logits} - {shift} * ids[-1]" if shift else logits)


def expect_search(probe: Probe, step: Typed, search: Search, hint: str = "") -> None:
    prompt, rounds, width, eos_id, new = search
    options = {} if eos_id is None else {"eos_id": eos_id}
    run(probe, step, prompt, rounds, width, **options).gives(prompt + new, hint)


@checks("beam_search")
def one_beam(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES), [1], 2, 1).gives([1, 0, 0])


@checks("beam_search")
def beats_greedy(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES), [1], 2, 2).gives([1, 1, 1])


@checks("beam_search")
def no_rounds(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES), [1], 0, 2).gives([1])


@checks("beam_search")
def wide_beam(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES), [1], 2, 9).gives([1, 1, 1])


@checks("beam_search")
def shifted_logits(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES, shift=300), [1], 2, 2).gives([1, 1, 1])


@checks("beam_search")
def whole_score(probe: Probe) -> None:
    table: Table = {(1,): [0.7, 0.3], (1, 0): [0.52, 0.48], (1, 1): [0.01, 0.99]}
    run(probe, step_from(table), [1], 2, 2).gives([1, 0, 0])


@checks("beam_search")
def finished_beam_wins(probe: Probe) -> None:
    run(probe, step_from({(0,): [0.6, 0.4], (0, 0): [0.55, 0.45]}), [0], 2, 2, eos_id=1).gives([0, 1])


@checks("beam_search")
def finished_beam_loses(probe: Probe) -> None:
    run(probe, step_from({(0,): [0.6, 0.4], (0, 0): [0.9, 0.1]}), [0], 2, 2, eos_id=1).gives([0, 0, 0])


@checks("beam_search")
def zero_as_eos(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES), [1], 2, 2, eos_id=0).gives([1, 0])


@checks("beam_search")
def prompt_ends_in_eos(probe: Probe) -> None:
    run(probe, step_from(GREEDY_LOSES), [1], 1, 2, eos_id=1).gives([1, 0])


@checks("beam_search")
def finished_beam_drops_out(probe: Probe) -> None:
    table: Table = {(0,): [0.7, 0.01, 0.29], (0, 0): [0.5, 0.49, 0.01], (0, 0, 0): [0.6, 0.3, 0.1]}
    run(probe, step_from(table), [0], 3, 2, eos_id=2).gives([0, 0, 0, 0])


@checks("beam_search")
def longer_searches(probe: Probe) -> None:
    for search in WITHOUT_EOS:
        expect_search(probe, SCRAMBLED, search)


@checks("beam_search")
def longer_searches_with_eos(probe: Probe) -> None:
    for search in WITH_EOS:
        expect_search(probe, SCRAMBLED, search)


@cases("beam_search", count=50)
def searches(draw: Draw) -> Case:
    """Draw an edge case, a fork, or one search from the table. Single searches give precise signatures."""
    if draw.rarely("edges") and draw.maybe("edges"):
        return draw_certain_eos(draw) if draw.maybe("eos") else draw_equal_branches(draw)
    if draw.integer(0, 2) == 0:
        return draw_fork(draw)
    search = draw.one_of(WITH_EOS if draw.maybe("eos") else WITHOUT_EOS)
    return lambda probe, hint: expect_search(probe, SCRAMBLED, search, hint)


def draw_equal_branches(draw: Draw) -> Case:
    """Draw a vocabulary of 1 to 3 equally likely tokens. All fit in the beam, and one continues best."""
    size = draw.one_of([2, 3, 1])
    winner, last = draw.integer(0, size - 1), draw.integer(0, size - 1)
    table: Table = {
        (0,): [round(1 / size, 3)] * size,
        (0, winner): [round(1.1 - size / 10, 1) if token == last else 0.1 for token in range(size)],
    }
    search: Search = [0], 2, size + draw.integer(0, 1), None, [winner, last]
    return lambda probe, hint: expect_search(probe, step_from(table), search, hint)


def draw_certain_eos(draw: Draw) -> Case:
    """Draw a first token that is EOS with probability 1, so that the finished beam's score is exactly 0."""
    eos_id, prompt = draw.integer(0, 1), draw.integer(0, 1)
    table: Table = {(prompt,): [1.0 if token == eos_id else 1e-30 for token in range(2)]}
    search: Search = [prompt], draw.integer(2, 3), draw.integer(1, 3), eos_id, [eos_id]
    return lambda probe, hint: expect_search(probe, step_from(table), search, hint)


def draw_fork(draw: Draw) -> Case:
    """Draw a fork where one branch in the beam continues well, and the first pruned branch even better."""
    size = draw.integer(3, 5)
    width, ranking = draw.integer(1, size - 1), draw.shuffled(range(size))
    prompt = draw.several(lambda: draw.integer(0, size - 1), 1, 2)
    winner, pruned, last = ranking[draw.integer(0, width - 1)], ranking[width], ranking[-1]
    lead, tail = (draw.several(lambda: draw.one_of(ranking[:-1]), least, least + 1) for least in (0, 1))
    eos_id, spare_rounds = None, 0
    if draw.maybe("eos"):  # The EOS token's branch of the fork does not fit in the beam either.
        eos_id = last
        if draw.maybe():
            tail[-1], spare_rounds = last, draw.integer(0, 2)

    def path(start: list[int], tokens: list[int], probability: float) -> Table:
        rest = round((1 - probability) / (size - 1), 3)
        return {
            (*start, *tokens[:place]): [probability if other == token else rest for other in range(size)]
            for place, token in enumerate(tokens)
        }

    fork = prompt + lead
    table = path(prompt, lead, 0.97) | {tuple(fork): [FORK[size][ranking.index(i)] for i in range(size)]}
    table |= path([*fork, winner], tail, 0.76) | path([*fork, pruned], tail, 0.988)
    step, new = step_from(table, draw.one_of([0, 5])), [*lead, winner, *tail]
    search = prompt, len(new) + spare_rounds, width, eos_id, new
    return lambda probe, hint: expect_search(probe, step, search, hint)
