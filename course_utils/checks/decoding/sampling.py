"""Checks for `sample`. Its results are random, so a mistake is identified by its distribution."""

from itertools import product
from math import inf, log, prod

import torch
from torch import Tensor, tensor

from course_utils.checks.draws import drawn, follows, is_plausible, seeded
from course_utils.checks.failure import Diagnosis
from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import AnswerTrial, Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed
from course_utils.checks.wording import say

PROBS = tensor([0.1, 0.6, 0.005, 0.295])
LOGITS = PROBS.log() + 6
WRONG_DISTRIBUTIONS = [
    ("sample.uniform", torch.full((4,), 0.25)),
    ("sample.logits-as-weights", LOGITS / LOGITS.sum()),
    ("sample.not-softmax", LOGITS.sigmoid() / LOGITS.sigmoid().sum()),
    ("sample.not-softmax", (-LOGITS).softmax(-1)),
    ("sample.not-softmax", PROBS.log() / PROBS.log().sum()),
    ("sample.softmax-twice", PROBS.softmax(-1)),
    ("sample.ranks", tensor([0.6, 0.295, 0.1, 0.005])),
    ("sample.off-by-one", tensor([0.7, 0.005, 0.295, 0.0])),
    ("sample.off-by-one", tensor([0.0, 0.1, 0.6, 0.3])),
    # The argmax after noise of the wrong kind. Each was measured on two million draws.
    ("sample.wrong-noise", tensor([0.058, 0.648, 0.00003, 0.294])),  # Logits plus normal or negated Gumbel.
    ("sample.wrong-noise", tensor([0.0189, 0.7446, 0.00001, 0.2365])),  # Probabilities times uniform.
    ("sample.wrong-noise", tensor([0.0, 0.958, 0.0, 0.042])),  # Logits plus uniform.
    ("sample.wrong-noise", tensor([0.0742, 0.6758, 0.0371, 0.2129])),  # Probabilities plus uniform.
]


def fitting(ids: Tensor, mistakes: list[tuple[str, Tensor]]) -> dict[str, Tensor]:
    """Keep the wrong distributions that these draws fit. Several distributions may have one cause."""
    counts = torch.bincount(ids.flatten(), minlength=len(mistakes[0][1]))
    return {cause: probs for cause, probs in mistakes if is_plausible(counts, probs)}


def sampled_ids(trial: AnswerTrial) -> Tensor:
    """Call `drawn`, and identify a failure by the result's type and shape, without its random ids."""
    try:
        return drawn(trial)
    except Diagnosis as failure:
        if trial.error is None:
            failure.evidence = [failure.cause, list(getattr(trial.result, "shape", ()))]
        raise


def fault(trial: AnswerTrial, cause: str, gave: str) -> Diagnosis:
    return trial.fault(cause, gave=say(f"sample.asks.{gave}")).with_evidence(cause)


def expect_valid_ids(probe: Probe, *shapes: tuple[int, ...]) -> None:
    for shape, dtype in product(shapes, (torch.float32, torch.float64)):
        logits = (torch.arange(prod(shape), dtype=dtype) % 5 - 1).reshape(shape)
        sampled_ids(probe(logits, generator=seeded(1)))


@checks("sample")
def single_row(probe: Probe) -> None:
    expect_valid_ids(probe, (4,))


@checks("sample")
def one_id_a_row(probe: Probe) -> None:
    expect_valid_ids(probe, (3, 4), (1, 4), (2, 1))


@checks("sample")
def more_dimensions(probe: Probe) -> None:
    expect_valid_ids(probe, (2, 3, 4), (2, 1, 3, 5))


@checks("sample")
def distribution(probe: Probe) -> None:
    logits = Typed("torch.tensor([0.1, 0.6, 0.005, 0.295]).log().repeat(6000, 1) + 6")
    trial = probe(logits, generator=seeded(2))
    ids = sampled_ids(trial)
    if (ids == ids[0]).all():
        others = {int(sampled_ids(probe(tensor([[1.0, 1.1, 1.0]]), generator=seeded(s)))) for s in range(20)}
        is_best = others == {1} and ids[0] == 1
        raise fault(trial, "sample.always-best" if is_best else "sample.one-draw", "all-alike")
    follows(trial, ids, PROBS, mistakes=fitting(ids, WRONG_DISTRIBUTIONS))


@checks("sample")
def temperatures(probe: Probe) -> None:
    probs = tensor([0.25, 0.6, 0.15])  # Flat enough that no mistake below looks like the argmax.
    for temperature in (2.0, 0.5):
        logits = probs.log() * temperature
        trial = probe(logits.repeat(3000, 1), temperature=temperature, generator=seeded(3))
        mistakes = {
            "temperature.no-effect": logits.softmax(-1),
            "temperature.multiplies": (logits * temperature).softmax(-1),
            "temperature.wrong-use": (logits / temperature**2).softmax(-1),
            "temperature.greedy": tensor([0.0, 1.0, 0.0]),
        }
        follows(trial, sampled_ids(trial), probs, mistakes=mistakes)


@checks("sample")
def zero_temperature(probe: Probe) -> None:
    probe(tensor([1.0, 3.0, 2.0]), temperature=0).gives(tensor(1))


@checks("sample")
def zero_temperature_in_batches(probe: Probe) -> None:
    rows = tensor([[-1.0, -3.0, -2.0], [4.0, 5.0, 6.0]])
    probe(rows, temperature=0.0).gives(tensor([0, 2]))
    probe(rows.reshape(2, 1, 3), temperature=0.0, generator=seeded(4)).gives(tensor([[0], [2]]))


@checks("sample")
def near_ties(probe: Probe) -> None:
    trial = probe(tensor([0.0, 1e-20]).repeat(40, 1), temperature=0.0)
    if not sampled_ids(trial).all():
        raise fault(trial, "", "not-all-ones")


@checks("sample")
def large_logits(probe: Probe) -> None:
    for shift in ("1000", "torch.tensor([[1000], [-1000]]).repeat(400, 1)"):
        trial = probe(Typed(f"torch.tensor([0.2, 0.8]).log().repeat(800, 1) + {shift}"), generator=seeded(5))
        follows(trial, sampled_ids(trial), tensor([0.2, 0.8]))


@checks("sample")
def zero_logit(probe: Probe) -> None:
    trial = probe(tensor([0.0, -log(3)]).repeat(800, 1), generator=seeded(5))
    follows(
        trial, sampled_ids(trial), tensor([0.75, 0.25]), mistakes={"filter.zero-logit": tensor([0.0, 1.0])}
    )


@checks("sample")
def tiny_temperature(probe: Probe) -> None:
    probs = tensor([0.2, 0.8])
    trial = probe((probs.log() * 1e-7).repeat(800, 1), temperature=1e-7, generator=seeded(5))
    follows(trial, sampled_ids(trial), probs, mistakes={"temperature.greedy": tensor([0.0, 1.0])})


@checks("sample")
def temperature_in_any_shape(probe: Probe) -> None:
    """Check that id 7 is drawn. It is certain at this temperature, and unlikely at temperature 1."""
    for shape, seed in product(("200", "2, 1, 200"), (1, 2)):
        logits = Typed(f"torch.ones({shape}).index_fill(-1, torch.tensor([7]), 3)")
        trial = probe(logits, temperature=0.05, generator=seeded(seed))
        if (sampled_ids(trial) != 7).any():
            raise fault(trial, "sample.temperature-shape", "not-the-best")


@checks("sample")
def masked_tokens(probe: Probe) -> None:
    logits = Typed("torch.full((800, 400), -torch.inf).index_fill(1, torch.tensor([1, 3]), -200)")
    for temperature in (1.0, 1e10):
        trial = probe(logits, temperature=temperature, generator=seeded(6))
        ids = sampled_ids(trial)
        if ((ids != 1) & (ids != 3)).any():
            raise fault(trial, "sample.draws-impossible", "other-ids")
        follows(trial, ids, tensor([0, 0.5, 0, 0.5]))


@checks("sample")
def whole_vocabulary(probe: Probe) -> None:
    trial = probe(Typed("torch.zeros(1000, 400)"), generator=seeded(7))
    follows(trial, sampled_ids(trial) // 100, torch.full((4,), 0.25), of="sample.asks.each-quarter")


@checks("sample")
def independent_rows(probe: Probe) -> None:
    first, second = tensor([0.3, 0.7]), tensor([0.6, 0.4])
    mistakes = [
        ("sample.one-row-for-all", first.outer(first).flatten()),
        ("sample.one-row-for-all", second.outer(second).flatten()),
        ("sample.shared-noise", tensor([0.3, 0.0, 0.3, 0.4])),
    ]
    for repeats in ("1000, 1", "1000, 1, 1"):
        logits = Typed(f"torch.tensor([[0.3, 0.7], [0.6, 0.4]]).log().repeat({repeats})")
        trial = probe(logits, generator=seeded(8))
        ids = sampled_ids(trial).reshape(-1, 2)
        pairs, probs = 2 * ids[:, 0] + ids[:, 1], first.outer(second).flatten()
        follows(trial, pairs, probs, mistakes=fitting(pairs, mistakes), of="sample.asks.each-pair")


@checks("sample")
def same_seed(probe: Probe) -> None:
    for shape, temperature, seeds in [("100, 3", 1.0, 1), ("10, 10, 3", 0.7, 1), ("9", 1.0, 12)]:
        logits = Typed(f"torch.zeros({shape})")
        for seed in range(seeds):
            first, again = (probe(logits, temperature=temperature, generator=seeded(seed)) for _ in range(2))
            if not sampled_ids(first).equal(sampled_ids(again)):
                raise fault(again, "sample.ignores-generator", "differs-again")


@checks("sample")
def other_seed(probe: Probe) -> None:
    for shape, temperature in [("100, 3", 1.0), ("10, 10, 3", 0.7)]:
        logits = Typed(f"torch.zeros({shape})")
        first, other = (probe(logits, temperature=temperature, generator=seeded(seed)) for seed in (1, 2))
        if sampled_ids(first).equal(sampled_ids(other)):
            raise fault(other, "sample.fixed-seed", "same-for-other-seed")


def expect_independent_calls(probe: Probe, generator: torch.Generator | None, if_all_alike: str) -> None:
    probs = tensor([0.25, 0.75])
    trials = [probe(probs.log(), generator=generator) for _ in range(200)]
    ids = torch.stack([sampled_ids(trial) for trial in trials])
    if (ids == ids[0]).all():  # A correct sampler does this less than once in 10 ** 24 runs.
        raise fault(trials[0], if_all_alike, "same-every-call")
    follows(trials[0], ids, probs)


@checks("sample")
def calls_with_one_generator(probe: Probe) -> None:
    expect_independent_calls(probe, seeded(9), "sample.restarts")


@checks("sample")
def calls_with_no_generator(probe: Probe) -> None:
    expect_independent_calls(probe, None, "sample.restarts-without-generator")


@checks("sample")
def default_stream(probe: Probe) -> None:
    def after_seeding() -> AnswerTrial:
        torch.default_generator.manual_seed(10)
        return probe(Typed("torch.zeros(100, 3)"))

    first, again = after_seeding(), after_seeding()
    if not sampled_ids(first).equal(sampled_ids(again)):
        raise fault(again, "sample.other-stream", "differs-again")


@cases("sample", count=40)
def certain_winners(draw: Draw) -> Case:
    """Draw cases with only one possible result: the temperature is 0, or each row has one finite logit."""
    batch, size, dtype = draw.batch(), draw.integer(1, 5), draw.dtype()
    is_greedy = draw.maybe("greedy")
    temperature = draw.one_of([0, 0.0]) if is_greedy else draw.one_of([1.0, 0.5, 2, 30.0])
    tops = [1.0, -2.0, 0.0, 700.0, -700.0] if draw.maybe("extreme") else [1.0, -2.0, 0.0]

    def row() -> tuple[list[float], int]:
        top, winner = draw.one_of(tops), draw.integer(0, size - 1)
        gaps = [draw.one_of([1, 0.01, 5, inf]) if is_greedy else inf for _ in range(size)]
        return [top if token == winner else top - gap for token, gap in enumerate(gaps)], winner

    logits, winners = stack_rows(batch, row, dtype)
    options = {"generator": Typed("torch.Generator().manual_seed(0)")} if draw.maybe() else {}
    return lambda probe, hint: probe(logits, temperature=temperature, **options).gives(winners, hint)
