"""The mutable values that cross as copies. Their contents can be read and replaced, so a change crosses too.

An instance of a subclass arrives as its base class, so no method that a student wrote comes with it.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from course_utils.execution.proxy.values import (
    DTYPES,
    NUMPY_KINDS,
    exactly,
    flattened,
    numpy_dtype,
    paired,
    plain,
)


@dataclass(frozen=True)
class Container:
    """How to copy one kind of mutable value."""

    create: Callable[..., Any]  # Makes an empty one.
    read: Callable[[Any], list[Any]]
    write: Callable[[Any, list[Any]], None]


def container_of(value: Any) -> list[Any] | None:
    """Return a key of `CONTAINERS` and the arguments for its `create`, or None for any other value.

    >>> container_of(Counter()), container_of(numpy.zeros((2, 3), bool)), container_of(())
    (['Counter'], ['array', '|b1', 2, 3], None)
    """
    if isinstance(value, Tensor):
        if value.is_meta or value.is_nested or value.is_quantized:
            return None
        return ["Parameter" if isinstance(value, nn.Parameter) else "Tensor"]
    if isinstance(value, numpy.ndarray):
        return ["array", value.dtype.str, *value.shape] if value.dtype.kind in NUMPY_KINDS else None
    for kind in (list, Counter, OrderedDict, defaultdict, dict, set, bytearray, deque, torch.Generator):
        if isinstance(value, kind):
            return [kind.__name__]
    return None


def tensor_parts(tensor: Tensor) -> list[Any]:
    """Return a tensor's dtype, the order of its dimensions in memory, its bytes, and its sizes in that order.

    Only its own elements are copied. The rest of its storage may hold a test's expected values.
    """
    tensor = Tensor.detach(tensor)  # Not a subclass's own `detach`.
    if tensor.layout != torch.strided:
        tensor = (tensor * 1).to_dense()  # By itself, `to_dense` loses a sparse value whose strides are 0.
    order = [] if tensor.is_contiguous() else _memory_order(tensor)
    if order:
        tensor = tensor.permute(order)
    try:
        content = tensor.numpy(force=True).tobytes()
    except TypeError:  # numpy lacks some of torch's dtypes, such as bfloat16.
        content = tensor.contiguous().flatten().view(torch.uint8).numpy(force=True).tobytes()
    return [str(tensor.dtype), bytes(order), content, *tensor.shape]


def _memory_order(tensor: Tensor) -> list[int]:
    """List the dimensions so that `permute` makes the tensor contiguous, or return [] if no order does.

    A transposed argument stays transposed, so that `view` fails on it as it would without the proxy.
    """
    long = [dim for dim, size in enumerate(tensor.shape) if size > 1]
    by_stride = iter(sorted(long, key=lambda dim: -tensor.stride()[dim]))
    order = [next(by_stride) if dim in long else dim for dim in range(tensor.dim())]
    return order if tensor.permute(order).is_contiguous() else []


def tensor_from(dtype: str, order: bytes, content: bytes, *sizes: int) -> Tensor:
    """Undo `tensor_parts`."""
    if [type(part) for part in (dtype, order, content, *sizes)] != [str, bytes, bytes] + [int] * len(sizes):
        raise TypeError("a message has a tensor with the wrong parts")
    if not content:
        flat = torch.empty(0, dtype=DTYPES[dtype], device="cpu")
    elif DTYPES[dtype] is torch.bool:  # torch assumes that a boolean's byte is 0 or 1.
        flat = torch.frombuffer(bytearray(content), dtype=torch.uint8) != 0
    else:
        flat = torch.frombuffer(bytearray(content), dtype=DTYPES[dtype])
    tensor = flat.view(sizes)
    if order:
        tensor = tensor.permute([order.index(dim) for dim in range(len(order))])
    return tensor.clone()  # A tensor on a buffer cannot be resized.


def _read_tensor(tensor: Tensor) -> list[Any]:
    requires_grad = tensor.requires_grad and tensor.is_leaf
    return [requires_grad, tensor.grad if requires_grad else None, *tensor_parts(tensor)]


def _write_tensor(tensor: Tensor, contents: list[Any]) -> None:
    requires_grad, grad, *parts = contents
    new, grad = tensor_from(*parts), exactly(grad, Tensor, type(None))
    if new.shape == tensor.shape and new.dtype == tensor.dtype and 0 not in tensor.stride():
        tensor.data.copy_(new)  # So that the change shows in its views.
    else:
        tensor.requires_grad = False
        tensor.data = new
    if tensor.is_leaf and (requires_grad is True or tensor.requires_grad):
        tensor.requires_grad, tensor.grad = exactly(requires_grad, bool), grad


def _write_array(array: Any, contents: list[Any]) -> None:
    [content] = contents
    array[...] = numpy.frombuffer(exactly(content, bytes), array.dtype).reshape(array.shape)


def _write_generator(generator: torch.Generator, contents: list[Any]) -> None:
    generator.set_state(tensor_from(*contents))


def _write_sequence(sequence: Any, contents: Sequence[Any]) -> None:
    sequence[:] = contents


def _write_set(items: set[Any], contents: list[Any]) -> None:
    items.clear()
    items.update(contents)


def _write_dict(mapping: dict[Any, Any], contents: list[Any]) -> None:
    mapping.clear()
    mapping.update(paired(contents))


def _write_defaultdict(mapping: defaultdict[Any, Any], contents: list[Any]) -> None:
    mapping.default_factory = contents[0]
    _write_dict(mapping, contents[1:])


def _write_deque(queue: deque[Any], contents: list[Any]) -> None:
    deque.__init__(queue, contents[1:], plain(contents[0]))


def _empty_tensor() -> Tensor:
    return torch.empty(0, device="cpu")


CONTAINERS = {
    "list": Container(list, list, _write_sequence),
    "set": Container(set, list, _write_set),
    "bytearray": Container(bytearray, list, lambda array, items: _write_sequence(array, plain(tuple(items)))),
    "deque": Container(deque, lambda queue: [queue.maxlen, *queue], _write_deque),
    "dict": Container(dict, flattened, _write_dict),
    "Counter": Container(Counter, flattened, _write_dict),
    "OrderedDict": Container(OrderedDict, flattened, _write_dict),
    "defaultdict": Container(
        defaultdict, lambda mapping: [mapping.default_factory, *flattened(mapping)], _write_defaultdict
    ),
    "Tensor": Container(_empty_tensor, _read_tensor, _write_tensor),
    "Parameter": Container(lambda: nn.Parameter(_empty_tensor()), _read_tensor, _write_tensor),
    "array": Container(
        lambda dtype, *shape: numpy.zeros(plain(shape), numpy_dtype(dtype)),
        lambda array: [numpy.asarray(array).tobytes()],
        _write_array,
    ),
    "Generator": Container(
        torch.Generator, lambda generator: tensor_parts(generator.get_state()), _write_generator
    ),
}
