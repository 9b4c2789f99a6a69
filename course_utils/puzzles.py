"""Check the answers to lesson 00b's puzzles, which are not graded."""

import torch
from torch import Tensor


def compare(yours: object, target: Tensor) -> None:
    """Say whether a puzzle is solved and, if it is not, show your tensor beside the target.

    >>> compare(torch.tensor([1, 2]), torch.tensor([[1], [2]]))
    Not yet: yours has shape (2,), and the target (2, 1).
    yours:  [1, 2]
    target: [[1], [2]]
    """
    if yours is ...:
        print(f"Put one line of PyTorch in place of the dots.\ntarget: {target.tolist()}")
        return
    if not isinstance(yours, Tensor):
        print(f"Not yet: yours is a {type(yours).__module__}.{type(yours).__name__}, and not a tensor.")
        return
    if yours.shape != target.shape:
        print(f"Not yet: yours has shape {tuple(yours.shape)}, and the target {tuple(target.shape)}.")
    elif torch.allclose(yours.double(), target.double(), atol=1e-4):
        print("Solved.")
        return
    else:
        print("Not yet: the shape is right, and the numbers differ.")
    print(f"yours:  {yours.tolist()}\ntarget: {target.tolist()}")
