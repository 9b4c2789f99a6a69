"""Train word2vec (Mikolov and others, 2013), in its form CBOW with negative sampling.

The mean vector of a position's neighbours should score high with the token at that position, and low with
random tokens. Lesson 06 shows that loss. Here its gradient is written out.
"""

import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag, normalize

NEIGHBOUR_OFFSETS = torch.tensor([-2, -1, 1, 2])
NEGATIVES = 5  # for each position
GROUP_SIZE = 16  # This many positions share their negatives.
MAX_GROUPS = 64  # in one step
LEARNING_RATE = 0.025  # It falls to 0 during training.
SUBSAMPLING = 1e-3  # A token that makes up more of the text than about this share is sometimes skipped.


def word2vec(text: Tensor, dimensions: int, epochs: int, seed: int) -> Tensor:
    """Train and return a unit vector for each of the ids 0, 1, 2 ... of which `text` consists."""
    generator, counts = torch.Generator().manual_seed(seed), text.bincount().double()
    inputs = (torch.rand(len(counts), dimensions, generator=generator) * 2 - 1) / dimensions
    outputs = torch.zeros_like(inputs)

    def update(neighbours: Tensor, mask: Tensor, tokens: Tensor, negatives: Tensor, rate: float) -> None:
        """Take one gradient step: pull each context towards its token, and push it from the negatives."""
        weights = mask / mask.sum(1, keepdim=True)
        context = embedding_bag(neighbours, inputs, mode="sum", per_sample_weights=weights)
        positive, negative = embedding(tokens, outputs), embedding(negatives, outputs)
        grouped = context.unflatten(0, (-1, GROUP_SIZE))
        pull = rate * (1 - (context * positive).sum(1, keepdim=True).sigmoid())
        push = -rate * (grouped @ negative.mT).sigmoid()
        change = pull * positive + (push @ negative).flatten(0, 1)
        outputs.index_add_(0, tokens, pull * context)
        outputs.index_add_(0, negatives.flatten(), (push.mT @ grouped).flatten(0, 1))
        position, side = mask.nonzero(as_tuple=True)
        inputs.index_add_(0, neighbours[position, side], embedding(position, change))

    rarity = SUBSAMPLING * len(text) / counts
    # A step adds up the changes from all its positions, so a small vocabulary needs small batches.
    groups = max(1, min(MAX_GROUPS, len(counts) // (4 * GROUP_SIZE)))
    batch_size = GROUP_SIZE * groups
    for epoch in range(epochs):
        kept = text[torch.rand(len(text), generator=generator) < (rarity.sqrt() + rarity)[text]]
        positions = torch.randperm(max(len(kept) - 4, 0), generator=generator) + 2
        if not (steps := len(positions) // batch_size):
            continue
        draws = torch.multinomial(counts**0.75, steps * groups * NEGATIVES, True, generator=generator)
        for step, negatives in enumerate(draws.view(steps, -1, NEGATIVES)):
            batch = positions[step * batch_size : (step + 1) * batch_size]
            # Half of the positions see only their nearest two neighbours.
            window = torch.randint(1, 3, (batch_size, 1), generator=generator)
            neighbours, mask = kept[batch[:, None] + NEIGHBOUR_OFFSETS], NEIGHBOUR_OFFSETS.abs() <= window
            rate = LEARNING_RATE * (1 - (epoch + step / steps) / epochs)
            update(neighbours, mask.float(), kept[batch], negatives, rate)
    return normalize(inputs)
