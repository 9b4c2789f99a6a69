"""`top_k`, `top_p`, `min_p` and `repetition_penalty`: logits in, logits out."""

from math import inf

import torch
from torch import Tensor, tensor

from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks

SHAPES = [(6,), (2, 5), (4, 4), (1, 3), (2, 3, 5), (2, 1, 2, 6), (3, 300)]
PROBS = tensor([0.15, 0.5, 0.05, 0.3])
LOGITS = PROBS.log() + 2
ROWS = "Each row is filtered by itself, and every logit stays in its own place."


def only(logits: Tensor, *kept: int) -> Tensor:
    return torch.full_like(logits, -inf).index_copy(0, tensor(kept), logits[list(kept)])


def slips(logits: Tensor, expected: Tensor) -> dict[str, Tensor]:
    """The wrong results that all three filters have in common."""
    removed = expected == -inf
    return {
        "A logit of 0 is still a likely token. Removed tokens get -inf.": logits.masked_fill(removed, 0),
        "Use `-math.inf`: a high temperature would bring -1e9 back.": logits.masked_fill(removed, -1e9),
        "The logits came back sorted. Position is the token's id, so keep it.": expected.sort(
            descending=True
        )[0],
        "Return logits, not probabilities.": expected.softmax(-1),
        "Return the logits that came in, not probabilities.": logits.softmax(-1).masked_fill(removed, -inf),
        "The kept logits must not change, not even by a constant.": logits.log_softmax(-1).masked_fill(
            removed, -inf
        ),
        "Is the mask inverted, or unsorted by `gather` where `scatter` belongs?": logits.masked_fill(
            ~removed, -inf
        ),
    }


def keeps(
    probe: Probe,
    logits: Tensor,
    cut: float,
    expected: Tensor,
    hint: str,
    sharper: dict[str, Tensor] | None = None,
) -> None:
    probe(logits, cut).gives(expected, hint, (sharper or {}) | slips(logits, expected), rtol=0, atol=0)


def ranks(shape: tuple[int, ...]) -> Tensor:
    """For each token, its place in its row: 0 for the one that is to be the most probable."""
    return torch.rand(shape).argsort(-1)


def two_tiers(shape: tuple[int, ...], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Logits, and which of them are on top. Each row has its own number of those, and its own offset.

    The top tokens lie within 10% of each other and hold 90% of the mass; the others are far less likely.
    """
    on_top = ranks(shape) < torch.randint(1, min(shape[-1], 5), (*shape[:-1], 1))
    weights = 1 + 0.1 * torch.rand(shape, dtype=dtype)
    top, rest = weights * on_top, weights * ~on_top
    probs = 0.9 * top / top.sum(-1, keepdim=True) + 0.1 * rest / rest.sum(-1, keepdim=True)
    return probs.log() + 200 * torch.randn(*shape[:-1], 1, dtype=dtype), on_top


@checks("top_k")
def k_largest(probe: Probe) -> None:
    logits, hint = tensor([1.0, 4.0, -2.0, 3.0]), "Keep the k largest logits, and set the others to -inf."
    sharper = {
        "One too many is kept. The kth largest is at index k - 1.": only(logits, 0, 1, 3),
        "One too few is kept. The kth largest itself stays.": only(logits, 1),
    }
    keeps(probe, logits, 2, only(logits, 1, 3), hint, sharper)
    keeps(probe, logits, 1, only(logits, 1), hint)
    logits = tensor([0.0, -5.0, 0.0, -1.0, -3.0])
    keeps(probe, logits, 3, only(logits, 0, 2, 3), "Kept logits may be 0, negative, or equal to each other.")


@checks("top_k")
def large_k(probe: Probe) -> None:
    for k in (4, 5, 100):
        keeps(probe, LOGITS, k, LOGITS, "With k at or above the size of the vocabulary, everything stays.")
    masked = only(LOGITS, 0, 1)
    keeps(probe, masked, 3, masked, "A token that is -inf already stays -inf.")


@checks("top_k")
def k_in_batches(probe: Probe) -> None:
    rows = tensor([[1.0, 2.0, 0.0], [7.0, 5.0, 6.0]])
    keeps(probe, rows, 1, tensor([[-inf, 2.0, -inf], [7.0, -inf, -inf]]), ROWS)
    keeps(probe, rows, 3, rows, "The size of the vocabulary is `logits.shape[-1]`, not `len(logits)`.")
    for shape in SHAPES:
        for k in (1, 2, shape[-1] - 1, shape[-1] + 1):
            place, dtype = ranks(shape), torch.float64 if k == 2 else torch.float32
            logits = 50 * torch.randn(*shape[:-1], 1, dtype=dtype) - 2 * place
            keeps(probe, logits, k, logits.masked_fill(place >= k, -inf), ROWS)


@checks("top_p")
def nucleus(probe: Probe) -> None:
    given = "The probabilities here are 0.15, 0.5, 0.05 and 0.3."
    hint = f"{given} Add them up from the largest down, and stop once the total reaches p."
    sharper = {
        "The token that crosses p must stay: without it the kept mass is below p.": only(LOGITS, 1),
        "One token too many: stop as soon as the total reaches p.": only(LOGITS, 0, 1, 3),
        "Sort before you add up: the most probable tokens come first.": only(LOGITS, 0, 1),
    }
    keeps(probe, LOGITS, 0.6, only(LOGITS, 1, 3), hint, sharper)
    keeps(probe, LOGITS, 0.81, only(LOGITS, 0, 1, 3), hint)
    keeps(probe, LOGITS, 0.799, only(LOGITS, 1, 3), hint)
    logits = tensor([0.0, -3.0, 0.0, -1.0])
    keeps(
        probe, logits, 0.9, only(logits, 0, 2, 3), "Kept logits may be 0, negative, or equal to each other."
    )


@checks("top_p")
def tiny_p(probe: Probe) -> None:
    for p in (0.3, 1e-9):
        keeps(probe, LOGITS, p, only(LOGITS, 1), "The best token always stays, however small p is.")


@checks("top_p")
def whole_mass(probe: Probe) -> None:
    hint = "p = 1 keeps everything, even if rounding leaves the running total just short of 1."
    for logits in (LOGITS, tensor([2.0]), *torch.rand(30, 7), torch.rand(3, 4)):
        keeps(probe, logits, 1.0, logits, hint)
    masked = only(LOGITS, 0, 1, 3)
    keeps(probe, masked, 1.0, masked, "A token that is -inf already stays -inf.")
    keeps(probe, masked, 0.83, only(LOGITS, 1, 3), "A token that is -inf already has probability 0.")


@checks("top_p")
def p_in_batches(probe: Probe) -> None:
    rows = tensor([[0.9, 0.06, 0.04], [0.25, 0.4, 0.35]]).log()
    expected = torch.stack([only(rows[0], 0), only(rows[1], 1, 2)])
    keeps(probe, rows, 0.7, expected, f"Rows keep different numbers of tokens. {ROWS}")
    for shape in SHAPES:
        for dtype in (torch.float32, torch.float64):
            logits, on_top = two_tiers(shape, dtype)
            keeps(probe, logits, 0.85, logits.masked_fill(~on_top, -inf), ROWS)
    place = ranks((500,))
    logits = -1e-5 * place
    keeps(probe, logits, 0.799, logits.masked_fill(place >= 400, -inf), "A flat distribution keeps many.")


@checks("min_p")
def relative_to_the_best(probe: Probe) -> None:
    hint = "The probabilities here are 0.15, 0.5, 0.05 and 0.3. Keep those of at least p times the largest."
    sharper = {"The bar is p times the best probability, not p itself.": only(LOGITS, 1, 3)}
    keeps(probe, LOGITS, 0.2, only(LOGITS, 0, 1, 3), hint, sharper)
    keeps(probe, LOGITS, 0.31, only(LOGITS, 1, 3), hint)
    keeps(probe, LOGITS, 0.099, LOGITS, hint)
    for logits in (LOGITS + 1000, LOGITS - 1000, LOGITS - LOGITS[3]):
        keeps(
            probe,
            logits,
            0.5,
            only(logits, 1, 3),
            "Compare probabilities: a shift of all logits is no change.",
        )


@checks("min_p")
def ends_of_the_range(probe: Probe) -> None:
    keeps(probe, LOGITS, 1.0, only(LOGITS, 1), 'The best token is "at least" as probable as itself.')
    logits = tensor([0.0, -inf, -20.0, -30.0])
    keeps(probe, logits, 1e-10, only(logits, 0, 2), "A tiny p keeps very unlikely tokens, but not all.")


@checks("min_p")
def bar_in_batches(probe: Probe) -> None:
    rows = tensor([[0.9, 0.06, 0.04], [0.15, 0.44, 0.41]]).log()
    expected = torch.stack([only(rows[0], 0), only(rows[1], 1, 2)])
    keeps(probe, rows, 0.5, expected, f"Each row has its own best token. {ROWS}")
    for shape in SHAPES:
        for dtype in (torch.float32, torch.float64):
            logits, on_top = two_tiers(shape, dtype)
            keeps(probe, logits, 0.8, logits.masked_fill(~on_top, -inf), ROWS)


@checks("repetition_penalty")
def positive_logits(probe: Probe) -> None:
    probe(tensor([4.0, 6.0, 1.0]), tensor([1]), 2.0).gives(
        tensor([4.0, 3.0, 1.0]),
        "Divide the positive logits of the ids already seen by the penalty, and leave the others alone.",
        {
            "The penalty divides; it is not subtracted.": tensor([4.0, 4.0, 1.0]),
            "Multiplying a positive logit rewards the token.": tensor([4.0, 12.0, 1.0]),
        },
    )


@checks("repetition_penalty")
def negative_logits(probe: Probe) -> None:
    hint = "Dividing a negative logit moves it up, which rewards the token. Multiply it."
    probe(tensor([-4.0, 6.0]), tensor([0]), 2.0).gives(tensor([-8.0, 6.0]), hint)
    logits, ids = tensor([-0.5, 0.0, -inf, 0.5, -1.0]), tensor([3, 2, 1, 0])
    hint = "Each logit's own sign decides. 0 stays 0, and -inf stays -inf."
    probe(logits, ids, 4.0).gives(tensor([-2.0, 0.0, -inf, 0.125, -1.0]), hint)
    probe(logits, ids, 1.0).gives(logits, "A penalty of 1 changes nothing.")
    probe(logits, ids, 0.5).gives(tensor([-0.25, 0.0, -inf, 1.0, -1.0]), "A penalty under 1 is a reward.")


@checks("repetition_penalty")
def repeated_ids(probe: Probe) -> None:
    hint = "Every id that was seen is penalized once, however often or long ago."
    probe(tensor([8.0, 8.0, 8.0]), tensor([2, 0, 0, 0]), 2.0).gives(tensor([4.0, 8.0, 4.0]), hint)
    probe(tensor([8.0, 8.0, 8.0]), tensor([2] + [1] * 300), 2.0).gives(tensor([8.0, 4.0, 4.0]), hint)


@checks("repetition_penalty")
def penalty_in_batches(probe: Probe) -> None:
    hint = "Each row of logits is penalized by its own row of ids."
    probe(torch.ones(2, 3), tensor([[0], [2]]), 2.0).gives(tensor([[0.5, 1.0, 1.0], [1.0, 1.0, 0.5]]), hint)
    before = tensor([[3.0, -2.0, 1.5], [-1.0, 6.0, 0.3]], dtype=torch.float64)
    after = tensor([[2.0, -3.0, 1.5], [-1.0, 4.0, 0.2]], dtype=torch.float64)
    ids = tensor([[1, 0], [1, 2]])
    for shape in [(1,), (3,), (2, 3), (2, 1, 2)]:
        which = torch.randint(2, shape)
        probe(before[which], ids[which], 1.5).gives(after[which], hint, rtol=1e-12, atol=0)
