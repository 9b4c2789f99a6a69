"""Public checks for assignment 04."""

from math import inf, log

import torch
from torch import Tensor, tensor

from course_utils.checks.bans import rule_out
from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks

SHAPES = [(2, 3), (3, 3), (1, 4), (3, 1), (2, 3, 4), (3, 3, 3), (2, 1, 3, 2)]
ROWS = "Each slice along `dim` is a distribution of its own. Does every max and sum get `dim` and `keepdim`?"
IN_DISGUISE = "softmax|softmin|cross_entropy"

rule_out("softmax", IN_DISGUISE, "a ready-made softmax")
rule_out("log_softmax", IN_DISGUISE, "a ready-made softmax")


def distributions(shape: tuple[int, ...], dim: int = -1) -> Tensor:
    weights = torch.rand(shape) + 0.05
    return weights / weights.sum(dim, keepdim=True)


def offsets(probs: Tensor, dim: int, size: float) -> Tensor:
    """One constant for each slice along `dim`. Added to log-probabilities, it gives logits for them."""
    return size * torch.randn_like(probs.narrow(dim, 0, 1))


@checks("softmax")
def formula(probe: Probe) -> None:
    probe(tensor([1.0, 2.0])).gives(
        tensor([0.268941, 0.731059]),
        "Softmax exponentiates every logit, then divides by the sum of those exponentials.",
        {
            "These are the logits divided by their sum. Exponentiate them first.": tensor([1 / 3, 2 / 3]),
            "The larger logit should get the larger probability. Check a sign.": tensor([0.7311, 0.2689]),
        },
    )
    probe(tensor([0.0, -1.0, 0.0])).gives(tensor([0.422319, 0.155362, 0.422319]), "Logits may be negative.")
    probe(tensor([-7.0])).gives(tensor([1.0]), "The only token gets all of the probability.")


@checks("softmax")
def large_logits(probe: Probe) -> None:
    shift = "Softmax ignores a constant added to every logit: which constant keeps exp small, but not 0?"
    expected = tensor([0.268941, 0.731059])
    clamped = {"Clamping makes different logits equal. " + shift: tensor([0.5, 0.5])}
    probe(tensor([1000.0, 1001.0])).gives(expected, f"exp(1000) overflows. {shift}", clamped, rtol=1e-3)
    probe(tensor([-1001.0, -1000.0])).gives(expected, f"exp(-1000) is 0. {shift}", clamped, rtol=1e-3)
    probe(tensor([-900.0, 900.0, 0.0])).gives(tensor([0.0, 1.0, 0.0]), f"Logits can lie far apart. {shift}")


@checks("softmax")
def small_probabilities(probe: Probe) -> None:
    probe(tensor([0.0, -inf, 0.0])).gives(
        tensor([0.5, 0.0, 0.5]), "A logit of -inf rules its token out: exactly 0, as exp gives it.", atol=0
    )
    probe(tensor([0.0, -70.0])).gives(
        tensor([1.0, 3.97545e-31]), "Small probabilities count too. Don't clamp or round.", atol=0
    )


@checks("softmax")
def temperatures(probe: Probe) -> None:
    divide = "Divide the logits by the temperature, before exp."
    probe(tensor([1.0, 2.0]), temperature=0.5).gives(
        tensor([0.119203, 0.880797]),
        divide,
        {
            f"The temperature had no effect: it is unused, or it cancels. {divide}": tensor([0.2689, 0.7311]),
            "A low temperature should sharpen. Do you multiply where you should divide?": tensor(
                [0.3775, 0.6225]
            ),
        },
    )
    probe(tensor([1.0, -inf, 5.0]), temperature=4).gives(tensor([0.268941, 0.0, 0.731059]), divide)
    probe(tensor([0.0, -inf]), temperature=1e12).gives(tensor([1.0, 0.0]), "-inf gives 0 at any temperature.")
    probe(tensor([1.0, 2.0]), temperature=0.001).gives(
        tensor([0.0, 1.0]), "Dividing by a small temperature makes logits large. Is exp still safe after it?"
    )
    probe(tensor([0.0, 1e-9]), temperature=1e-9).gives(
        tensor([0.268941, 0.731059]), "Only a temperature of exactly 0 is special. Use any other as it is."
    )


@checks("softmax")
def zero_temperature(probe: Probe) -> None:
    probe(tensor([1.0, 3.0, 2.0]), temperature=0).gives(
        tensor([0.0, 1.0, 0.0]), "T = 0 needs a branch of its own, since you can't divide by it: one-hot."
    )
    first = "At T = 0 the first maximum gets everything, even in a tie. That is the one `argmax` finds."
    probe(tensor([-4.0, -2.0, -2.0, -inf]), temperature=0.0).gives(tensor([0.0, 1.0, 0.0, 0.0]), first)
    probe(tensor([0.0, 1e-20]), temperature=0.0).gives(tensor([0.0, 1.0]), "The smallest lead wins at T = 0.")


@checks("softmax")
def negative_temperature(probe: Probe) -> None:
    for temperature in (-1.0, -1e-9):
        probe(tensor([1.0, 2.0]), temperature=temperature).raises(
            ValueError, "A negative temperature would turn the ranking over. Refuse it."
        )


@checks("softmax")
def batches(probe: Probe) -> None:
    probe(tensor([[0.0, log(3)], [0.0, 0.0], [log(9), 0.0]])).gives(
        tensor([[0.25, 0.75], [0.5, 0.5], [0.9, 0.1]]), ROWS
    )
    probe(tensor([[0.0, 0.0], [500.0, 500.0]])).gives(
        torch.full((2, 2), 0.5), "Each row needs its own shift: another row's maximum may be far too large."
    )
    for shape in [*SHAPES, (2, 1500)]:
        probs = distributions(shape)
        probe(probs.log() + offsets(probs, -1, 3)).gives(probs, ROWS)


@checks("softmax")
def other_dimensions(probe: Probe) -> None:
    probe(tensor([[0.0, log(3)], [0.0, 0.0]]), dim=0).gives(tensor([[0.5, 0.75], [0.5, 0.25]]), ROWS)
    for shape in SHAPES:
        for dim in range(-len(shape), len(shape)):
            probs = distributions(shape, dim)
            logits = probs.log() + offsets(probs, dim, 300)
            probe(logits * 2, temperature=2.0, dim=dim).gives(probs, ROWS, rtol=1e-3)


@checks("softmax")
def zero_temperature_in_batches(probe: Probe) -> None:
    hint = "At T = 0 too, each slice along `dim` gets a 1 of its own, on its first maximum."
    tied = tensor([[5.0, 5.0, 1.0], [0.0, 2.0, 2.0]])
    probe(tied, temperature=0).gives(tensor([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]), hint)
    probe(tied.T.contiguous(), temperature=0, dim=0).gives(tensor([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]), hint)
    for shape in SHAPES:
        for dim in range(-len(shape), len(shape)):
            winners = torch.rand(shape).argsort(dim) == 0
            probe(winners + torch.rand(shape), temperature=0, dim=dim).gives(winners.float(), hint)


@checks("softmax")
def double_precision(probe: Probe) -> None:
    logits = tensor([0.0, log(9)], dtype=torch.float64)
    hint = "The result is slightly off. Add no epsilon (the sum can't be 0), and don't pass through float32."
    probe(logits).gives(tensor([0.1, 0.9], dtype=torch.float64), hint, rtol=1e-13, atol=0)
    probe(logits * 2, temperature=2.0).gives(
        tensor([0.1, 0.9], dtype=torch.float64), hint, rtol=1e-13, atol=0
    )
    probe(logits, temperature=0).gives(tensor([0.0, 1.0], dtype=torch.float64), "T = 0 is one-hot.")


@checks("log_softmax")
def log_formula(probe: Probe) -> None:
    expected = tensor([-1.313262, -0.313262])
    probe(tensor([1.0, 2.0])).gives(
        expected,
        "log softmax(x) = x - log(sum(exp(x))).",
        {
            "That is base 2. Use the natural logarithm.": expected / log(2),
            "A log-probability is at most 0. Check the sign.": -expected,
            "Those are the probabilities. Return their logarithms.": expected.exp(),
            "The maximum was subtracted in one term and not in the other.": expected + 2,
            "The maximum was subtracted twice, or inside the sum only.": expected - 2,
        },
    )
    probe(tensor([3.0])).gives(tensor([0.0]), "The only token has probability 1.")


@checks("log_softmax")
def unlikely_tokens(probe: Probe) -> None:
    hint = (
        "The probability rounds to 0 before you take its log, and no epsilon mends that. Stay in log space."
    )
    probe(tensor([0.0, -200.0])).gives(tensor([0.0, -200.0]), hint)
    probe(tensor([-1e30, 0.0])).gives(tensor([-1e30, 0.0]), hint)


@checks("log_softmax")
def log_of_large_logits(probe: Probe) -> None:
    hint = "exp overflows or vanishes here. Shift by each row's own maximum first, or use `logsumexp`."
    expected = tensor([-1.313262, -0.313262])
    probe(tensor([1000.0, 1001.0])).gives(expected, hint, atol=1e-3)
    probe(tensor([-1001.0, -1000.0])).gives(expected, hint, atol=1e-3)


@checks("log_softmax")
def log_of_batches(probe: Probe) -> None:
    for shape in [*SHAPES, (2, 1500)]:
        logs = distributions(shape).log()
        probe(logs + offsets(logs, -1, 1)).gives(logs, ROWS, atol=1e-5)
    for shape in SHAPES:
        for dim in range(-len(shape), len(shape)):
            logs = distributions(shape, dim).log()
            probe(logs + offsets(logs, dim, 300), dim=dim).gives(logs, ROWS, atol=1e-3)


@checks("log_softmax")
def log_in_double_precision(probe: Probe) -> None:
    logs = tensor([log(0.1), log(0.9)], dtype=torch.float64)
    hint = "The result is slightly off. Add no epsilon, and don't pass through float32."
    probe(logs + 1).gives(logs, hint, rtol=0, atol=1e-13)


@checks("entropy")
def entropy_formula(probe: Probe) -> None:
    probe(tensor([0.25, 0.75])).gives(
        tensor(0.562335),
        "Entropy is one number a distribution: minus the sum of p log p. The input holds probabilities.",
        {
            "That is in bits. Use the natural logarithm, for nats.": tensor(0.811278),
            "Entropy is never negative. Check the sign.": tensor(-0.562335),
            "That is the mean of the terms. Sum them.": tensor(0.281168),
        },
    )


@checks("entropy")
def impossible_tokens(probe: Probe) -> None:
    hint = "log(0) is -inf, and 0 times -inf is nan. A token that can't occur should add exactly 0."
    probe(tensor([0.5, 0.0, 0.5])).gives(tensor(log(2)), hint, atol=1e-5)
    hint = "Indexing with `probs > 0` would merge the rows. Make the zeros' terms 0 where they are."
    probe(tensor([[0.0, 1.0, 0.0], [0.5, 0.5, 0.0]])).gives(tensor([0.0, log(2)]), hint, atol=1e-5)


@checks("entropy")
def entropy_of_batches(probe: Probe) -> None:
    hint = "Sum over the last dimension only: it goes, and every other dimension stays."
    rows, entropies = tensor([[0.2, 0.3, 0.5], [0.8, 0.1, 0.1]]), tensor([1.029653, 0.639032])
    probe(rows).gives(entropies, hint)
    for shape in [(1,), *SHAPES]:
        which = torch.randint(2, shape)
        probe(rows[which]).gives(entropies[which], hint)


@checks("entropy")
def many_small_probabilities(probe: Probe) -> None:
    probs = torch.full((50_000,), 1 / 50_000, dtype=torch.float64)
    hint = "In a real vocabulary most probabilities are tiny, and they add up. Don't cut or pad them."
    probe(probs).gives(tensor(log(50_000), dtype=torch.float64), hint)
