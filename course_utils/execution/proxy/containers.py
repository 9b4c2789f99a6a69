"""Copy mutable values to the other process. Their contents can be replaced, so a change is copied too.

An instance of a subclass arrives as its base class, so no method that a student wrote comes with it.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from course_utils.execution.proxy import values
from course_utils.execution.proxy.stand_ins import Remote
from course_utils.execution.proxy.values import DTYPES, flatten, require_plain, require_type, unflatten


@dataclass(frozen=True)
class Copier:
    """How to copy one kind of mutable value."""

    create: Callable[..., Any]  # Makes an empty one.
    read: Callable[[Any], list[Any]]  # Lists its contents.
    write: Callable[[Any, list[Any]], object]  # Replaces its contents in place.


def describe_container(value: Any) -> list[Any] | None:
    """Return a key of `CONTAINERS` and the arguments for its `create`, or None for any other value.

    >>> describe_container(Counter()), describe_container(numpy.zeros((2, 3), bool)), describe_container(())
    (['Counter'], ['array', '|b1', 2, 3], None)
    """
    if isinstance(value, Tensor):
        if value.is_meta or value.is_nested or value.is_quantized:
            return None
        return ["Parameter" if isinstance(value, nn.Parameter) else "Tensor"]
    if isinstance(value, numpy.ndarray):
        return ["array", value.dtype.str, *value.shape] if value.dtype.kind in values.NUMPY_KINDS else None
    for kind in (list, Counter, OrderedDict, defaultdict, dict, set, bytearray, deque, torch.Generator):
        if isinstance(value, kind):
            return [kind.__name__]
    return None


def instance_copier(remote: Remote, classes: Mapping[str, type]) -> Copier:
    """Make the copier for instances of the setup cell's `classes`, which copies their attributes."""

    def read(instance: Any) -> list[Any]:
        state: Any = object.__getstate__(instance)  # A dict, or a dict and the values of `__slots__`.
        parts = state if isinstance(state, tuple) else [state]
        return [item for part in parts if part for item in flatten(part)]

    def write(instance: Any, contents: list[Any]) -> None:
        for name, value in guarded_attributes(remote, contents).items():
            if not name.startswith("__"):
                object.__setattr__(instance, name, value)

    return Copier(lambda name: object.__new__(classes[name]), read, write)


def guarded_attributes(remote: Remote, parts: list[Any]) -> dict[str, Any]:
    """Pair the names and values of attributes that came from the other end, and guard each."""
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {require_type(name, str): remote.guard_attribute(name, value) for name, value in pairs}


def tensor_parts(tensor: Tensor) -> list[Any]:
    """Return a tensor's dtype, the order of its dimensions in memory, its bytes, and its sizes in that order.

    Only its own elements are copied. The rest of its storage may hold a test's expected values.
    """
    tensor = Tensor.detach(tensor)  # This bypasses a subclass's own `detach`.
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


def tensor_from_parts(dtype: str, order: bytes, content: bytes, *sizes: int) -> Tensor:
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
    new, grad = tensor_from_parts(*parts), require_type(grad, Tensor, type(None))
    if new.shape == tensor.shape and new.dtype == tensor.dtype and 0 not in tensor.stride():
        tensor.data.copy_(new)  # In place, so that the tensor's views change too.
    else:
        tensor.requires_grad = False
        tensor.data = new
    if tensor.is_leaf and (requires_grad is True or tensor.requires_grad):
        tensor.requires_grad, tensor.grad = require_type(requires_grad, bool), grad


def _write_array(array: Any, contents: list[Any]) -> None:
    [content] = contents
    array[...] = numpy.frombuffer(require_type(content, bytes), array.dtype).reshape(array.shape)


def _write_sequence(sequence: Any, contents: Sequence[Any]) -> None:
    sequence[:] = contents


def _write_set(items: set[Any], contents: list[Any]) -> None:
    items.clear()
    items.update(contents)


def _write_dict(mapping: dict[Any, Any], contents: list[Any]) -> None:
    mapping.clear()
    mapping.update(unflatten(contents))


def _write_defaultdict(mapping: defaultdict[Any, Any], contents: list[Any]) -> None:
    mapping.default_factory = contents[0]
    _write_dict(mapping, contents[1:])


def _write_deque(queue: deque[Any], contents: list[Any]) -> None:
    deque.__init__(queue, contents[1:], require_plain(contents[0]))


def _empty_tensor() -> Tensor:
    return torch.empty(0, device="cpu")


CONTAINERS = {
    "list": Copier(list, list, _write_sequence),
    "set": Copier(set, list, _write_set),
    "bytearray": Copier(bytearray, list, lambda data, new: _write_sequence(data, require_plain(tuple(new)))),
    "deque": Copier(deque, lambda queue: [queue.maxlen, *queue], _write_deque),
    "dict": Copier(dict, flatten, _write_dict),
    "Counter": Copier(Counter, flatten, _write_dict),
    "OrderedDict": Copier(OrderedDict, flatten, _write_dict),
    "defaultdict": Copier(
        defaultdict, lambda mapping: [mapping.default_factory, *flatten(mapping)], _write_defaultdict
    ),
    "Tensor": Copier(_empty_tensor, _read_tensor, _write_tensor),
    "Parameter": Copier(lambda: nn.Parameter(_empty_tensor()), _read_tensor, _write_tensor),
    "array": Copier(
        lambda dtype, *shape: numpy.zeros(require_plain(shape), values.numpy_dtype(dtype)),
        lambda array: [numpy.asarray(array).tobytes()],
        _write_array,
    ),
    "Generator": Copier(
        torch.Generator,
        lambda generator: tensor_parts(generator.get_state()),
        lambda generator, contents: generator.set_state(tensor_from_parts(*contents)),
    ),
}
