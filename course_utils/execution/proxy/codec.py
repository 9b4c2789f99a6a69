"""Turn values into messages and back, for one end of a connection.

In a message, a scalar stands for itself, and any other value is a list that starts with the name of its kind.
A mutable value has a number that both ends know, and its contents travel beside the message whenever they
have changed. So an answer that changes its argument in place changes the test's argument too.
"""

from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

import torch
from torch import Tensor, nn

from course_utils.execution.proxy import containers, gradients, modules, stand_ins, values
from course_utils.execution.proxy.exceptions import describe_exception, rebuild_exception
from course_utils.execution.proxy.registry import Registry, Shared
from course_utils.execution.proxy.stand_ins import OPERATORS, PROTOCOLS, Remote, StandIn
from course_utils.execution.proxy.values import require_plain, require_type

SCALARS = frozenset({type(None), bool, float, str, bytes})
SMALL = range(-(2**64), 2**64)  # The integers that are written in decimal.


class Codec:
    """Encodes and decodes one end's messages. `classes` are those of the setup cell, which both ends have."""

    def __init__(self, remote: Remote, classes: Mapping[str, type], is_test_end: bool) -> None:
        self._remote, self._classes, self._is_test_end = remote, classes, is_test_end
        self.registry = Registry(remote, classes, is_test_end)
        self.answer: Any = None  # The answer is never copied, since it must run where it is watched.
        self.refuses_changes = False  # If true, a message may not change values that were shared before it.
        self._computed: dict[int, Tensor] = {}  # By the id of the leaf tensor that was sent in its place.
        # These describe the current message:
        self._is_result = False
        self._visited: set[int] = set()
        self._changes: list[Any] = []  # Each is a number, a description if the value is new, and contents.
        self._mentioned: list[Any] = []

    def encode(self, value: Any, is_result: bool, watched: Iterable[Any]) -> tuple[Any, list[Any], list[Any]]:
        """Return the encoded value, the changes to send with it, and the mutable values that it mentions.

        The `watched` values are compared with what the other end has, even if `value` does not mention them.
        """
        self._is_result, self.registry.must_keep = is_result, False
        self._visited, self._changes, self._mentioned = set(), [], []
        tree = self._encode(value)
        mentioned, self._mentioned = self._mentioned, []
        for other in (*watched, *self.registry.models):
            self._add_changes(self.registry.shared_by_id[id(other)])
        self.registry.end_message()
        return tree, self._changes, mentioned

    def decode(self, tree: Any, changes: list[Any]) -> tuple[Any, list[Any]]:
        """Apply the changes, and return the value and the mutable values that it mentions."""
        registry = self.registry
        registry.must_keep, self._mentioned = False, []
        for number, description, _ in changes:
            if description is not None:
                kind, *args = require_plain(tuple(description))
                registry.share(registry.check_new_number(number), registry.copiers[kind].create(*args), kind)
            elif self.refuses_changes:
                raise ValueError("only a call may change a value")
            else:
                registry.remember_original(registry.shared[number])
        for number, _, contents in changes:
            shared = registry.shared[number]
            shared.copier.write(shared.value, self._decode_all(contents))
            registry.record_contents(shared, contents)
        value = self._decode(tree)
        registry.end_message()
        return value, self._mentioned

    def _encode_all(self, items: Iterable[Any]) -> list[Any]:
        # Testing for scalars here saves a call for each item of a long list.
        return [
            x if type(x) in SCALARS or (type(x) is int and x in SMALL) else self._encode(x) for x in items
        ]

    def _encode(self, value: Any) -> Any:
        kind, registry = type(value), self.registry
        if kind in SCALARS or (kind is int and value in SMALL):
            return value
        if kind is tuple:
            return ["tuple", *self._encode_all(value)]
        if id(value) in registry.object_numbers:
            return ["object", registry.object_numbers[id(value)]]
        if shared := registry.shared_by_id.get(id(value)):
            return self._encode_shared(shared)
        if isinstance(value, StandIn | modules.ModuleStandIn):
            raise TypeError("an object from an earlier test is no longer there")
        if isinstance(value, Tensor) and value.grad_fn:
            return self._encode_computed(value)
        if description := self._describe_mutable(value):
            shared = registry.share(next(registry.new_numbers), value, description[0])
            return self._encode_shared(shared, description)
        copy = None if value is self.answer else self._encode_immutable(value)
        return copy or self._encode_object(value)

    def _describe_mutable(self, value: Any) -> list[Any] | None:
        """Return the kind of a mutable value that is copied, and the arguments that create an empty one."""
        if modules.is_module(value):
            return ["module", *modules.describe_module(value, may_rebuild=self._is_test_end)]
        if value is self.answer:
            return None
        if self._is_setup_class(type(value)) and not isinstance(value, Enum | tuple | BaseException):
            return containers.describe_container(value) or ["instance", type(value).__name__]
        return containers.describe_container(value)

    def _is_setup_class(self, kind: type) -> bool:
        return self._classes.get(kind.__name__) is kind

    def _encode_immutable(self, value: Any) -> list[Any] | None:
        name = type(value).__name__
        if isinstance(value, Enum) and self._is_setup_class(type(value)):
            return ["member", name, value.name]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            fields = values.flatten(dict(zip(value._fields, value, strict=True)))
            return ["named-tuple", name, self._is_setup_class(type(value)), *self._encode_all(fields)]
        parts = values.take_apart(value)
        return [parts[0], *self._encode_all(parts[1])] if parts else None

    def _encode_object(self, value: Any) -> list[Any]:
        self.registry.add_object(number := next(self.registry.new_numbers), value)
        if isinstance(value, BaseException):
            return ["exception", number, *self._encode_all(describe_exception(value, self._classes))]
        return ["stand-in", number, type(value).__name__, *stand_ins.special_methods(type(value))]

    def _encode_computed(self, tensor: Tensor) -> list[Any]:
        """Encode a tensor that autograd computed from others."""
        self.registry.must_keep = True
        if self._is_result:
            sources = [leaf for leaf in gradients.leaves(tensor) if id(leaf) in self.registry.shared_by_id]
            parts, backward = tuple(containers.tensor_parts(tensor)), gradients.make_backward(tensor, sources)
            return ["computed-result", *self._encode_all([parts, backward, *sources])]
        leaf = tensor.detach().requires_grad_()
        self._computed[id(leaf)] = tensor
        return ["computed-argument", self._encode(leaf)]

    def _encode_shared(self, shared: Shared, description: list[Any] | None = None) -> list[Any]:
        self._mentioned.append(shared.value)
        self._add_changes(shared, description)
        return ["shared", shared.number]

    def _add_changes(self, shared: Shared, description: list[Any] | None = None) -> None:
        """Add a value's contents to the changes, unless the other end has them. Its parts come first."""
        if shared.number not in self._visited:
            self._visited.add(shared.number)
            contents = self._encode_all(shared.copier.read(shared.value))
            known = shared.contents
            if contents != known or list(map(type, contents)) != list(map(type, known)):  # 1 == 1.0 == True
                self._changes.append([shared.number, description, contents])
                self.registry.must_keep |= description is None  # An older value may now refer to new ones.
                self.registry.record_contents(shared, contents)

    def _decode_all(self, trees: list[Any]) -> list[Any]:
        return [self._decode(tree) if type(tree) is list else tree for tree in trees]

    def _decode(self, tree: Any) -> Any:
        if type(tree) is not list:
            return tree
        kind, parts, registry = tree[0], self._decode_all(tree[1:]), self.registry
        match kind, parts:
            case "shared", [number]:
                self._mentioned.append(value := registry.shared[require_type(number, int)].value)
                return value
            case "object", [number]:
                return registry.objects[require_type(number, int)]
            case "stand-in", [number, *description]:
                name, *methods = require_plain(tuple(description))
                maker: Any = stand_ins.stand_in_class(name, (PROTOCOLS | OPERATORS).intersection(methods))
                return registry.add_object(registry.check_new_number(number), maker(self._remote))
            case "exception", [number, *description]:
                number, args = registry.check_new_number(number), require_plain(tuple(description))
                return registry.add_object(number, rebuild_exception(self._classes, *args))
            case "member", [name, member]:
                maker = self._classes[require_plain(name)]
                return maker.__members__[require_plain(member)]
            case "named-tuple", [name, from_setup, *fields]:
                name, items = require_plain(name), containers.guarded_attributes(self._remote, fields)
                maker = self._classes[name] if from_setup is True else values.named_tuple(name, tuple(items))
                return maker._make(items.values())
            case "computed-argument", [leaf]:
                registry.must_keep = True
                with torch.enable_grad():  # A clone is no leaf, so it may be changed in place.
                    return require_type(leaf, Tensor).clone()
            case "computed-result", [content, backward, *leaves]:
                registry.must_keep = True
                sources = [self._computed.get(id(x), require_type(x, Tensor, nn.Parameter)) for x in leaves]
                copy = containers.tensor_from_parts(*require_type(content, tuple))
                return gradients.attach_backward(copy, backward, sources)
        return values.build(kind, parts)
