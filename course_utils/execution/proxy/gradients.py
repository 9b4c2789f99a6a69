"""Continue autograd across the two processes.

A result that requires a gradient keeps its graph in the process that computed it. Its copy gets one node,
whose backward pass asks that process for the gradients of the tensors that both of them have.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

Backward = Callable[[Tensor], Sequence[Tensor | None]]  # From the result's gradient to its sources'.


def leaves(result: Tensor) -> Iterator[Tensor]:
    """Yield the tensors at which the graph of `result` begins."""
    seen, waiting = set(), [result.grad_fn]
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [below for below, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable


def make_backward(result: Tensor, sources: Sequence[Tensor]) -> Backward:
    """Make the function that the other process calls during its backward pass."""

    def backward(gradient: Tensor) -> Sequence[Tensor | None]:
        if not sources:
            return ()
        return torch.autograd.grad(result, sources, gradient, retain_graph=True, allow_unused=True)

    return backward


def attach_backward(copy: Tensor, backward: Backward, sources: Sequence[Tensor]) -> Tensor:
    """Return the copy of a result as a function of `sources`."""
    # With this, the copy requires a gradient even if all that it depends on is in the other process.
    anchor = torch.empty(0, device="cpu", requires_grad=True)
    with torch.enable_grad():
        result: Tensor = _ComputedElsewhere.apply(copy, backward, anchor, *sources)
    return result


class _ComputedElsewhere(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, copy: Tensor, backward: Backward, *sources: Tensor) -> Tensor:
        context.ask_for_gradients = backward
        return copy.clone()

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, None, *context.ask_for_gradients(gradient)
