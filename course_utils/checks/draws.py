"""Judge a sampler by its distribution, never by equality with our own draws.

A share q of n draws is too far from its probability p when n KL(q || p) > ln(2 / FALSE_ALARM). By the
Chernoff bound, a correct sampler gets that far with probability under FALSE_ALARM. An exercise's checks and
tests together compare fewer than 1,000 shares, so they fail a correct sampler less than once in ten million.
"""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from course_utils.checks.diagnosis import show
from course_utils.checks.probe import Trial

FALSE_ALARM = 1e-10


def seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def drawn(trial: Trial, hint: str) -> Tensor:
    """The ids that a call of a sampler gave: one for each row of logits, and all in the vocabulary."""
    logits = trial.args[0]
    shape_hint = "Return a tensor with one id for each row, so of shape `logits.shape[:-1]`."
    trial.returned(hint)
    ids: Tensor = trial.shaped_like(torch.zeros(logits.shape[:-1], dtype=torch.long), shape_hint)
    trial.satisfies(
        lambda _: ((ids >= 0) & (ids < logits.shape[-1])).all(),
        f"ids from 0 to {logits.shape[-1] - 1}",
        "An id lies outside the vocabulary. Is an index off by one?",
    )
    return ids.long()


def follows(
    trial: Trial,
    outcomes: Tensor,
    probs: Tensor,
    hint: str,
    mistakes: Mapping[str, Tensor] | None = None,
    *,
    of: str = "each id",
) -> None:
    """Independent `outcomes` could have come from `probs`. `mistakes` maps sharper hints to wrong ones."""
    counts = torch.bincount(outcomes.flatten(), minlength=len(probs))
    if not plausible(counts, probs):
        known = (sharper for sharper, wrong in (mistakes or {}).items() if plausible(counts, wrong))
        shares = f"{of} with share {show((counts / counts.sum()).round(decimals=3))}"
        gave = f"in {outcomes.numel():,} draws, {shares}"
        raise trial.fault(next(known, hint), gave=gave, expected=f"about {show(probs)}")


def plausible(counts: Tensor, probs: Tensor) -> bool:
    total = int(counts.sum())
    q, p = counts.double() / total, probs.double()
    divergence = q.xlogy(q) - q.xlogy(p) + (1 - q).xlogy(1 - q) - (1 - q).xlogy(1 - p)
    return bool((total * divergence <= math.log(2 / FALSE_ALARM)).all())
