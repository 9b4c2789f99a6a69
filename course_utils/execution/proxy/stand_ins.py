"""Represent an object that stays in the other process by a stand-in, which forwards each use to it."""

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache
from inspect import Parameter, Signature
from types import GeneratorType
from typing import Any, Protocol

_BINARY = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
# These special methods pass the object only arguments or an index, so they never show it an expected result.
PROTOCOLS = frozenset(
    f"__{name}__"
    for name in "call iter next reversed len bool hash str getitem setitem delitem enter exit".split()  # noqa: SIM905
)
# These may be given an expected result, as in `answer(x) == expected`. The test's end restricts them.
OPERATORS = frozenset(
    f"__{name}__"
    for name in (
        *(prefix + name for name in _BINARY for prefix in ("", "r", "i")),
        *"eq ne lt le gt ge contains neg pos abs invert int float index round instancecheck".split(),  # noqa: SIM905
    )
)
NAME_ATTRIBUTES = frozenset({"__name__", "__qualname__", "__doc__"})
# Python and torch look for other special names to choose how to treat an object, and must not find them.
FORWARDED_ATTRIBUTES = NAME_ATTRIBUTES | {"__code__", "__defaults__", "__annotations__", "__bases__"}


class Remote(Protocol):
    """What a stand-in needs from its `Connection` to the process that has the real object."""

    def request(self, operation: str, *operands: Any) -> Any: ...

    def get_attribute(self, target: Any, name: str) -> Any: ...

    def call_special(self, target: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def guard_attribute(self, name: str, value: Any) -> Any: ...


class StandIn:
    """Takes the place of an object in the other process. Its subclasses add that object's special methods."""

    __slots__ = ("__weakref__", "_remote")
    _remote: Remote

    def __init__(self, remote: Remote) -> None:
        object.__setattr__(self, "_remote", remote)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in FORWARDED_ATTRIBUTES:
            raise AttributeError(name)
        return self._remote.get_attribute(self, name)

    @property
    def __signature__(self) -> Signature:
        """Give `inspect.signature` the parameters of the real function."""
        parameters = [
            Parameter(name, kind, default=default[-1] if default else Parameter.empty)
            for name, kind, *default in self._remote.request("signature", self)
        ]
        return Signature(parameters)

    def __setattr__(self, name: str, value: Any) -> None:
        self._remote.request("setattr", self, name, value)

    def __repr__(self) -> str:
        return str(self._remote.request("repr", self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        if not isinstance(copy := self._remote.request("deepcopy", self), StandIn):
            raise TypeError("the copy of an object must be an object")
        return copy


def special_methods(kind: type) -> tuple[str, ...]:
    """List the special methods that a class has, except those that every object has.

    >>> special_methods(type(iter([])))
    ('__iter__', '__next__')
    """
    defined = {name for base in kind.__mro__[:-1] for name in (PROTOCOLS | OPERATORS) & vars(base).keys()}
    return tuple(sorted(name for name in defined if getattr(kind, name)))


@lru_cache(maxsize=256)
def stand_in_class(name: str, methods: frozenset[str]) -> type[StandIn]:
    """Make a class with just these special methods, so that `callable` and `Iterable` answer correctly."""
    members: dict[str, Any] = {
        "__slots__": (),
        "__hash__": object.__hash__,
        "__doc__": property(lambda self: self._remote.get_attribute(self, "__doc__")),
        **forwarding_methods(methods),
    }
    if name == GeneratorType.__name__:
        members["__class__"] = property(lambda _: GeneratorType)  # For `inspect.isgenerator`.
    return type(name, (StandIn,), members)


def forwarding_methods(names: Iterable[str]) -> dict[str, Callable[..., Any]]:
    """Make special methods that ask the real object."""
    return {name: _forwarding_method(name) for name in names}


def _forwarding_method(name: str) -> Callable[..., Any]:
    def method(self: StandIn, /, *args: Any, **kwargs: Any) -> Any:
        return self._remote.call_special(self, name, args, kwargs)

    return method


def apply_special(target: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Do to the real object what a special method was asked to do to its stand-in."""
    if name == "__call__":
        return operator.call(target, *args, **kwargs)
    if name not in PROTOCOLS | OPERATORS:
        raise AttributeError(name)
    return getattr(type(target), name)(target, *args)
