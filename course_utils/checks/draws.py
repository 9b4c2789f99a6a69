"""Judge a sampler by its distribution, never by equality with our own draws.

A share q of n draws is too far from its probability p when n KL(q || p) > ln(2 / FALSE_ALARM). By the
Chernoff bound, a correct sampler gets that far with probability under FALSE_ALARM. An exercise's checks and
tests together compare fewer than 1,000 shares, so they fail a correct sampler less than once in ten million.
"""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from course_utils.checks.probe import Trial, fresh
from course_utils.checks.showing import show
from course_utils.checks.wording import say

FALSE_ALARM = 1e-10


def seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def drawn(trial: Trial, hint: str = "") -> Tensor:
    """The ids that a call of a sampler gave: one for each row of logits, and all in the vocabulary."""
    logits = fresh(trial.given[0])  # The answer may have changed the shape of its own copy.
    ids: Tensor = trial.shaped_like(torch.zeros(logits.shape[:-1], dtype=torch.long))
    trial.satisfies(
        lambda _: ((ids >= 0) & (ids < logits.shape[-1])).all(),
        say("row.id-range", last=logits.shape[-1] - 1),
        "symptom.not-in-vocabulary",
    )
    return ids.long()


def follows(
    trial: Trial,
    outcomes: Tensor,
    probs: Tensor,
    hint: str = "",
    mistakes: Mapping[str, Tensor] | None = None,
    *,
    of: str = "row.each-id",
) -> None:
    """Independent `outcomes` could have come from `probs`. `mistakes` maps sharper hints to wrong ones."""
    counts = torch.bincount(outcomes.flatten(), minlength=len(probs))
    if not plausible(counts, probs):
        known = [sharper for sharper, wrong in (mistakes or {}).items() if plausible(counts, wrong)]
        shares = show((counts / counts.sum()).round(decimals=3))
        gave = say("row.draws", count=outcomes.numel(), of=say(of), shares=shares)
        sharper = known[0] if len(known) == 1 else ""
        failure = trial.fault(sharper or hint, gave=gave, expected=say("row.about", value=show(probs)))
        # Other draws would give other ids, so what tells one mistake from another is which outcomes occur.
        failure.cause, failure.seen = sharper or failure.cause, [known, (counts > 0).tolist()]
        raise failure


def plausible(counts: Tensor, probs: Tensor) -> bool:
    total = int(counts.sum())
    q, p = counts.double() / total, probs.double()
    divergence = q.xlogy(q) - q.xlogy(p) + (1 - q).xlogy(1 - q) - (1 - q).xlogy(1 - p)
    return bool((total * divergence <= math.log(2 / FALSE_ALARM)).all())
