"""word2vec (Mikolov and others, 2013): a vector for each token, from which its neighbours can be guessed.

This is CBOW with negative sampling. The mean of a position's neighbours should score high with the token
that stands there, and low with random ones. Lesson 06 shows that loss; here its gradient is written out.
"""

import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag, normalize

OFFSETS = torch.tensor([-2, -1, 1, 2])  # of the neighbours
NEGATIVES = 5  # for each position
GROUP = 16  # positions that share their negatives
MAX_GROUPS = 64  # in a step
RATE = 0.025  # at first; it falls to 0
COMMON = 1e-3  # A token that is a larger share of the text than about this is sometimes skipped.


def word2vec(text: Tensor, dimensions: int, epochs: int, seed: int) -> Tensor:
    """A row of length 1 for each of the tokens 0, 1, 2 ... of which `text` consists."""
    chance, counts = torch.Generator().manual_seed(seed), text.bincount().double()
    inputs = (torch.rand(len(counts), dimensions, generator=chance) * 2 - 1) / dimensions
    outputs = torch.zeros_like(inputs)
    rarity = COMMON * len(text) / counts
    # A step adds up its positions' changes, so it must not meet one row too often.
    batch = GROUP * max(1, min(MAX_GROUPS, len(counts) // (4 * GROUP)))
    for epoch in range(epochs):
        kept = text[torch.rand(len(text), generator=chance) < (rarity.sqrt() + rarity)[text]]
        places = torch.randperm(max(len(kept) - 4, 0), generator=chance) + 2
        if not (steps := len(places) // batch):
            continue
        draws = torch.multinomial(counts**0.75, steps * batch // GROUP * NEGATIVES, True, generator=chance)
        for step, negatives in enumerate(draws.view(steps, -1, NEGATIVES)):
            own = places[step * batch : (step + 1) * batch]
            # Half of the positions see only their nearest two neighbours.
            seen = (OFFSETS.abs() <= torch.randint(1, 3, (batch, 1), generator=chance)).float()
            rate = RATE * (1 - (epoch + step / steps) / epochs)
            _step(inputs, outputs, kept[own[:, None] + OFFSETS], seen, kept[own], negatives, rate)
    return normalize(inputs)


def _step(
    inputs: Tensor,
    outputs: Tensor,
    around: Tensor,
    seen: Tensor,
    tokens: Tensor,
    negatives: Tensor,
    rate: float,
) -> None:
    context = embedding_bag(around, inputs, mode="sum", per_sample_weights=seen / seen.sum(1, keepdim=True))
    true, false = embedding(tokens, outputs), embedding(negatives, outputs)
    grouped = context.unflatten(0, (-1, GROUP))
    pull = rate * (1 - (context * true).sum(1, keepdim=True).sigmoid())
    push = -rate * (grouped @ false.mT).sigmoid()
    change = pull * true + (push @ false).flatten(0, 1)
    outputs.index_add_(0, tokens, pull * context)
    outputs.index_add_(0, negatives.flatten(), (push.mT @ grouped).flatten(0, 1))
    position, side = seen.nonzero(as_tuple=True)
    inputs.index_add_(0, around[position, side], embedding(position, change))
