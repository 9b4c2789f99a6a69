"""Turns values into messages and back, for one end of a connection.

In a message, a scalar stands for itself, and any other value is a list that starts with the name of its kind.
A mutable value has a number that both ends know, and its contents travel beside the message whenever they
have changed. So an answer that changes its argument in place changes the test's argument too.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn

from course_utils.execution.proxy import gradients, modules
from course_utils.execution.proxy.containers import (
    CONTAINERS,
    Container,
    container_of,
    tensor_from,
    tensor_parts,
)
from course_utils.execution.proxy.exceptions import describe_exception, rebuild_exception
from course_utils.execution.proxy.stand_ins import (
    OPERATORS,
    PROTOCOLS,
    Owner,
    StandIn,
    special_methods,
    stand_in_class,
)
from course_utils.execution.proxy.values import (
    build,
    exactly,
    flattened,
    named_tuple,
    plain,
    take_apart,
)

SCALARS = frozenset({type(None), bool, float, str, bytes})
SMALL = range(-(2**64), 2**64)  # The integers that are written in decimal.


@dataclass(slots=True)
class Shared:
    """A mutable value of which each end has a copy."""

    number: int
    value: Any
    container: Container
    contents: list[Any] | None = None  # Encoded, as both ends last knew them.


class Codec:
    """`classes` are those of the setup cell, which both ends have."""

    def __init__(self, owner: Owner, classes: Mapping[str, type], is_test_end: bool) -> None:
        self._owner, self._classes = owner, classes
        self._is_test_end, self._parity = is_test_end, int(is_test_end)
        self._numbers = count(self._parity, 2)  # One end's are odd, and the other's are even.
        self._shared: dict[int, Shared] = {}  # By number, the oldest first.
        self._shared_by_id: dict[int, Shared] = {}
        self._kept = 0  # So many of the oldest are never forgotten.
        self._models: list[Any] = []  # Modules and parameters, which any later call may change.
        self._objects: dict[int, Any] = {}  # By number: our objects that have a stand-in, and our stand-ins.
        self._object_numbers: dict[int, int] = {}
        self._computed: dict[int, Tensor] = {}  # By the id of the leaf that was sent in its place.
        self._originals: dict[int, tuple[Shared, list[Any]]] = {}  # Before the other end first changed them.
        self.answer: Any = None  # It never crosses as a copy, since it must run where it is watched.
        self.refuses_changes = False  # To values that were shared before the message.
        # For the message in hand:
        self._is_result = self._must_keep = False
        self._visited: set[int] = set()
        self._changes: list[Any] = []
        self._mentioned: list[Any] = []

    def encode(self, value: Any, is_result: bool, watched: Iterable[Any]) -> tuple[Any, list[Any], list[Any]]:
        """Return the encoded value, the changes to send with it, and the mutable values that it mentions.

        The `watched` values are compared with what the other end has, even if `value` does not mention them.
        """
        self._is_result, self._must_keep = is_result, False
        self._visited, self._changes, self._mentioned = set(), [], []
        tree = self._encode(value)
        mentioned, self._mentioned = self._mentioned, []
        for other in (*watched, *self._models):
            self._visit(self._shared_by_id[id(other)])
        self._keep_if_needed()
        return tree, self._changes, mentioned

    def decode(self, tree: Any, changes: list[Any]) -> tuple[Any, list[Any]]:
        """Apply the changes, and return the value and the mutable values that it mentions."""
        self._must_keep, self._mentioned = False, []
        for number, kind, _ in changes:
            if kind is None:
                self._remember_original(self._shared[number])
            else:
                plain(tuple(kind))
                self._share(self._theirs(number), self._container(*kind).create(*kind[1:]), kind)
        for number, _, contents in changes:
            shared = self._shared[number]
            shared.container.write(shared.value, self._decode_all(contents))
            shared.contents = contents
            self._note_if_lasting(shared.value)
        value = self._decode(tree)
        self._keep_if_needed()
        return value, self._mentioned

    def has_lent(self, value: Any) -> bool:
        """Tell whether the value is one of this end's own, for which the other end was given a stand-in."""
        shared = self._shared_by_id.get(id(value)) if isinstance(value, nn.Module) else None
        number = shared.number if shared else self._object_numbers.get(id(value))
        return number is not None and number % 2 == self._parity

    def size(self) -> int:
        return len(self._shared)

    def forget_down_to(self, size: int) -> None:
        """Forget the values that were shared for one call. Both ends do this when the call has returned."""
        while len(self._shared) > max(size, self._kept):
            del self._shared_by_id[id(self._shared.popitem()[1].value)]

    def undo_changes(self) -> None:
        """Put back what our mutable values held before the other end changed them."""
        while self._originals:
            shared, contents = self._originals.popitem()[1]
            shared.container.write(shared.value, contents)

    def _encode_all(self, values: Iterable[Any]) -> list[Any]:
        return [
            value
            if type(value) in SCALARS or (type(value) is int and value in SMALL)
            else self._encode(value)
            for value in values
        ]

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS or (kind is int and value in SMALL):
            return value
        if kind is tuple:
            return ["tuple", *self._encode_all(value)]
        if id(value) in self._object_numbers:
            return ["object", self._object_numbers[id(value)]]
        if shared := self._shared_by_id.get(id(value)):
            return self._mention(shared)
        if isinstance(value, StandIn | modules.ModuleStandIn):
            raise TypeError("an object from an earlier test is no longer there")
        if isinstance(value, Tensor) and value.grad_fn:
            return self._encode_computed(value)
        if description := self._describe_mutable(value):
            return self._mention(self._share(next(self._numbers), value, description), description)
        copy = None if value is self.answer else self._encode_immutable(value)
        return copy or self._encode_object(value)

    def _describe_mutable(self, value: Any) -> list[Any] | None:
        if modules.is_module(value):
            return ["module", *modules.describe_module(value, may_rebuild=self._is_test_end)]
        if value is self.answer:
            return None
        if self._is_shared_class(type(value)) and not isinstance(value, Enum | tuple | BaseException):
            return container_of(value) or ["instance", type(value).__name__]
        return container_of(value)

    def _is_shared_class(self, kind: type) -> bool:
        return self._classes.get(kind.__name__) is kind

    def _encode_immutable(self, value: Any) -> list[Any] | None:
        name = type(value).__name__
        if isinstance(value, Enum) and self._is_shared_class(type(value)):
            return ["member", name, value.name]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            fields = flattened(dict(zip(value._fields, value, strict=True)))
            return ["named-tuple", name, self._is_shared_class(type(value)), *self._encode_all(fields)]
        parts = take_apart(value)
        return [parts[0], *self._encode_all(parts[1])] if parts else None

    def _encode_object(self, value: Any) -> list[Any]:
        self._note_object(number := next(self._numbers), value)
        if isinstance(value, BaseException):
            return ["exception", number, *self._encode_all(describe_exception(value, self._classes))]
        return ["stand-in", number, type(value).__name__, *special_methods(type(value))]

    def _encode_computed(self, tensor: Tensor) -> list[Any]:
        """Encode a tensor that autograd computed from others."""
        self._must_keep = True
        if self._is_result:
            sources = [leaf for leaf in gradients.leaves(tensor) if id(leaf) in self._shared_by_id]
            backward = gradients.backward_of(tensor, sources)
            return ["computed-result", *self._encode_all([tuple(tensor_parts(tensor)), backward, *sources])]
        leaf = tensor.detach().requires_grad_()
        self._computed[id(leaf)] = tensor
        return ["computed-argument", self._encode(leaf)]

    def _mention(self, shared: Shared, description: list[Any] | None = None) -> list[Any]:
        self._mentioned.append(shared.value)
        self._visit(shared, description)
        return ["shared", shared.number]

    def _visit(self, shared: Shared, description: list[Any] | None = None) -> None:
        """Add a value's contents to the changes, unless the other end has them. Its parts come first."""
        if shared.number not in self._visited:
            self._visited.add(shared.number)
            contents = self._encode_all(shared.container.read(shared.value))
            known = shared.contents
            if contents != known or list(map(type, contents)) != list(map(type, known)):  # 1 == 1.0 == True
                shared.contents = contents
                self._changes.append([shared.number, description, contents])
                self._must_keep |= description is None
                self._note_if_lasting(shared.value)

    def _decode_all(self, trees: list[Any]) -> list[Any]:
        return [self._decode(tree) if type(tree) is list else tree for tree in trees]

    def _decode(self, tree: Any) -> Any:
        if type(tree) is not list:
            return tree
        kind, parts = tree[0], self._decode_all(tree[1:])
        match kind, parts:
            case "shared", [number]:
                self._mentioned.append(value := self._shared[exactly(number, int)].value)
                return value
            case "object", [number]:
                return self._objects[exactly(number, int)]
            case "stand-in", [number, *description]:
                name, *methods = plain(tuple(description))
                maker: Any = stand_in_class(name, (PROTOCOLS | OPERATORS).intersection(methods))
                return self._note_object(self._theirs(number), maker(self._owner))
            case "exception", [number, *description]:
                return self._note_object(
                    self._theirs(number), rebuild_exception(self._classes, *plain(tuple(description)))
                )
            case "member", [name, member]:
                return self._classes[plain(name)].__members__[plain(member)]  # type: ignore[attr-defined]
            case "named-tuple", [name, is_shared, *fields]:
                name, items = plain(name), self._guarded(fields)
                maker = self._classes[name] if is_shared is True else named_tuple(name, tuple(items))
                return maker._make(items.values())
            case "computed-argument", [leaf]:
                self._must_keep = True
                with torch.enable_grad():
                    return exactly(
                        leaf, Tensor
                    ).clone()  # Like the original it is no leaf, and so may be changed in place.
            case "computed-result", [content, backward, *leaves]:
                self._must_keep = True
                sources = [
                    self._computed.get(id(leaf), exactly(leaf, Tensor, nn.Parameter)) for leaf in leaves
                ]
                return gradients.attached(tensor_from(*exactly(content, tuple)), backward, sources)
        return build(kind, parts)

    def _container(self, kind: str, *_: Any) -> Container:
        if kind == "module":
            return Container(
                partial(modules.create_module, self._owner, not self._is_test_end),
                modules.read_module,
                self._write_module,
            )
        if kind == "instance":
            return Container(self._create_instance, _read_instance, self._write_instance)
        return CONTAINERS[kind]

    def _write_module(self, module: nn.Module, contents: list[Any]) -> None:
        modules.write_module(module, contents)
        # An attribute hides the part of the same name, which stays in the tree.
        for name, part in (*module._parameters.items(), *module._buffers.items(), *module._modules.items()):
            if (guarded := self._owner.guarded(name, part)) is not part:
                vars(module)[name] = guarded

    def _create_instance(self, name: str) -> Any:
        return object.__new__(self._classes[name])

    def _write_instance(self, instance: Any, contents: list[Any]) -> None:
        for name, value in self._guarded(contents).items():
            if not name.startswith("__"):
                object.__setattr__(instance, name, value)

    def _guarded(self, parts: list[Any]) -> dict[str, Any]:
        """Pair the names and values of attributes that came from the other end."""
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return {exactly(name, str): self._owner.guarded(name, value) for name, value in pairs}

    def _theirs(self, number: int) -> int:
        """Check the number of a new value from the other end, which must not pass for one of ours."""
        if exactly(number, int) % 2 != 1 - self._parity or number in self._shared or number in self._objects:
            raise ValueError("the other end may not use this number")
        return number

    def _share(self, number: int, value: Any, description: list[Any]) -> Shared:
        shared = Shared(number, value, self._container(*description))
        self._shared[number] = self._shared_by_id[id(value)] = shared
        if isinstance(value, nn.Module | nn.Parameter):
            self._models.append(value)
        return shared

    def _note_object(self, number: int, value: Any) -> Any:
        self._objects[number], self._object_numbers[id(value)] = value, number
        return value

    def _remember_original(self, shared: Shared) -> None:
        if self.refuses_changes:
            raise ValueError("only a call may change a value")
        self._must_keep = True
        if shared.number not in self._originals:
            self._originals[shared.number] = shared, shared.container.read(shared.value)

    def _note_if_lasting(self, value: Any) -> None:
        """Keep what a later request may refer to: a model, or a tensor that may get a gradient."""
        if isinstance(value, nn.Module | nn.Parameter) or (isinstance(value, Tensor) and value.requires_grad):
            self._must_keep = True

    def _keep_if_needed(self) -> None:
        """Keep every value so far, if the message changed an older one, which may now refer to new ones."""
        if self._must_keep:
            self._kept = len(self._shared)


def _read_instance(instance: Any) -> list[Any]:
    state: Any = object.__getstate__(instance)  # A dict, or a dict and the values of `__slots__`.
    parts = state if isinstance(state, tuple) else [state]
    return [item for part in parts if part for item in flattened(part)]
