"""Step 5: embeddings for the new tokens, by the mean or at random. See also projection.py and distill.py."""

from collections.abc import Sequence

import torch

from course_utils.adaptive.tokenizers import Ids


@torch.no_grad()
def mean_rows(weight: torch.Tensor, sequences: Sequence[Ids]) -> torch.Tensor:
    """The new rows alone: for each sequence, the mean of its pieces' rows.

    >>> mean_rows(torch.tensor([[0.0], [2.0], [6.0]]), [(1, 2)])
    tensor([[4.]])
    """
    rows = weight.new_empty(len(sequences), *weight.shape[1:])
    for i, sequence in enumerate(sequences):
        rows[i] = weight[list(sequence)].mean(0)
    return rows


def random_rows(weight: torch.Tensor, n: int, std: float = 0.02, seed: int = 0) -> torch.Tensor:
    """`n` rows as they would be before any training, which is where exBERT starts its new ones."""
    return (std * torch.randn(n, weight.shape[1], generator=torch.Generator().manual_seed(seed))).to(weight)
