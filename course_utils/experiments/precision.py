"""Mixed-precision training in bfloat16, which is emulated on a processor that lacks it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

MATRIX_PRODUCTS = (torch.nn.functional.linear, torch.matmul, torch.Tensor.matmul)


class EmulatedBfloat16(TorchFunctionMode):
    """Computes matrix products in float32, but rounds their inputs, results and gradients to bfloat16."""

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: Any = None) -> Any:
        if func not in MATRIX_PRODUCTS:
            return func(*args, **(kwargs or {}))
        factors = (None if factor is None else factor.bfloat16().float() for factor in args)
        with torch.autocast("cpu", enabled=False):
            return func(*factors, **(kwargs or {})).bfloat16()


def has_bfloat16_kernel(device: str) -> bool:
    """Tell whether the device multiplies bfloat16 matrices fast. If not, PyTorch uses a very slow loop."""
    if device != "cpu":
        return True
    return bool(torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported())


@contextmanager
def mixed_precision(device: str) -> Iterator[None]:
    """Compute the block's matrix products in bfloat16, or emulate that where it would be slow."""
    emulation = nullcontext() if has_bfloat16_kernel(device) else EmulatedBfloat16()
    with torch.autocast(device, torch.bfloat16), emulation:
        yield
