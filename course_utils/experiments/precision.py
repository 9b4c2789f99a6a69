"""Mixed precision, with the same rounding on every processor."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

PRODUCTS = (torch.nn.functional.linear, torch.matmul, torch.Tensor.matmul)


class RoundedProducts(TorchFunctionMode):
    """A bfloat16 product on the float32 kernel: the factors are rounded, and then the result.

    Autograd undoes the same casts, and so rounds the gradients as well.
    """

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if func not in PRODUCTS:
            return func(*args, **(kwargs or {}))
        factors = (None if factor is None else factor.bfloat16().float() for factor in args)
        with torch.autocast("cpu", enabled=False):
            return func(*factors, **(kwargs or {})).bfloat16()


def has_kernel(device: str) -> bool:
    """Without one, PyTorch multiplies bfloat16 matrices in a plain loop, which takes many times as long."""
    if device != "cpu":
        return True
    return bool(torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported())


@contextmanager
def mixed_precision(device: str) -> Iterator[None]:
    with torch.autocast(device, torch.bfloat16), nullcontext() if has_kernel(device) else RoundedProducts():
        yield
