"""Step 5: compute an embedding for each new token. A "row" is one embedding in the matrix `weight`.

The paper has two methods: the mean, below, and a projection (training/projection.py). Distillation is ours.
"""

from collections.abc import Sequence

import torch

from course_utils.adaptive.tokenizers.backend import Ids


@torch.no_grad()
def mean_rows(weight: torch.Tensor, sequences: Sequence[Ids]) -> torch.Tensor:
    """Return an embedding for each sequence: the mean of the embeddings of its pieces, the old tokens.

    >>> mean_rows(torch.tensor([[0.0], [2.0], [6.0]]), [(1, 2)])
    tensor([[4.]])
    """
    embeddings = weight.new_empty(len(sequences), *weight.shape[1:])
    for i, sequence in enumerate(sequences):
        embeddings[i] = weight[list(sequence)].mean(0)
    return embeddings


def random_rows(weight: torch.Tensor, n: int, std: float = 0.02, seed: int = 0) -> torch.Tensor:
    """Return `n` embeddings of normal noise, as in an untrained model. exBERT starts its new tokens so."""
    return (std * torch.randn(n, weight.shape[1], generator=torch.Generator().manual_seed(seed))).to(weight)
