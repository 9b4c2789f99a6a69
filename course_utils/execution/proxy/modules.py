"""Copy torch's modules to the other process, as a tree of `nn.Module`s with their parameters and buffers.

A module arrives as a `ModuleStandIn`, whose `forward` runs in the process that has the real one. Only a plain
layer that a test hands to the answer is rebuilt whole. That never happens the other way, since some layers
would read any attribute that a student's settings name.
"""

from contextlib import suppress
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

from torch import Tensor, nn

from course_utils.execution.proxy.containers import Copier
from course_utils.execution.proxy.stand_ins import PROTOCOLS, Remote, forwarding_methods, special_methods
from course_utils.execution.proxy.values import require_plain, require_type

LAYERS = {c.__name__: c for c in vars(nn).values() if isinstance(c, type) and issubclass(c, nn.Module)}
COLLECTIONS = (nn.Sequential, nn.ModuleList, nn.ModuleDict)
INTERNAL_ATTRIBUTES = frozenset(vars(nn.Module())) - {"training"}
HOOKS = [name for name in INTERNAL_ATTRIBUTES if name.endswith("_hooks")]


class ModuleStandIn(nn.Module):
    """Has the layers and parameters of a module in the other process, and asks that one for the rest."""

    _remote: Remote

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._remote.call_special(self, "__call__", args, kwargs)

    def register_forward_hook(self, *args: Any, **kwargs: Any) -> Any:
        return self._register("register_forward_hook", args, kwargs)

    def register_forward_pre_hook(self, *args: Any, **kwargs: Any) -> Any:
        return self._register("register_forward_pre_hook", args, kwargs)

    def _register(self, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> SimpleNamespace:
        """Put a hook on the real module, which is the one that its parent calls."""
        handle = self._remote.get_attribute(self, method)(*args, **kwargs)
        return SimpleNamespace(remove=lambda: self._remote.request("getattr", handle, "remove")())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        with suppress(AttributeError):
            return super().__getattr__(name)
        return self._remote.get_attribute(self, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        if not isinstance(copy := self._remote.request("deepcopy", self), ModuleStandIn):
            raise TypeError("the copy of a module must be a module")
        return copy


def is_module(value: Any) -> bool:
    """Tell whether a value is a module whose `nn.Module.__init__` has run."""
    return isinstance(value, nn.Module) and "_modules" in vars(value)


def nearest_layer(kind: type) -> str:
    """Name the nearest class of `torch.nn` that a class derives from, or return "" if there is none."""
    return next((base.__name__ for base in kind.__mro__ if LAYERS.get(base.__name__) is base), "")


def describe_module(module: nn.Module, may_rebuild: bool) -> list[str]:
    """Return a module's `nearest_layer`, and for a stand-in also its class's name and special methods."""
    kind, layer = type(module), nearest_layer(type(module))
    is_plain = (
        LAYERS[layer] is kind
        and (kind in COLLECTIONS or not module._modules)
        and not any(vars(module).get(name) for name in HOOKS)
        and vars(module).keys() <= INTERNAL_ATTRIBUTES | _settings(vars(module)).keys()
    )
    return [layer] if is_plain and may_rebuild else [layer, kind.__name__, *special_methods(kind)]


def module_copier(remote: Remote, may_rebuild: bool) -> Copier:
    """Make the copier for modules. Only the answer's end `may_rebuild` a layer with its real code."""
    return Copier(partial(_create_module, remote, may_rebuild), _read_module, partial(_write_module, remote))


def _create_module(remote: Remote, may_rebuild: bool, layer: str, *own_class: str) -> nn.Module:
    """Make an empty module from what `describe_module` gave."""
    is_rebuilt = may_rebuild and not own_class
    module: nn.Module = object.__new__(LAYERS[layer] if is_rebuilt else _stand_in_class(layer, *own_class))
    nn.Module.__init__(module)
    if not is_rebuilt:
        vars(module)["_remote"] = remote
    return module


def _read_module(module: nn.Module) -> list[Any]:
    """List a module's settings, such as `training` and `in_features`, parameters, buffers and layers."""
    parts = (_settings(vars(module)), module._parameters, module._buffers, module._modules)
    return [tuple(sorted(module._non_persistent_buffers_set)), *(tuple(part.items()) for part in parts)]


def _write_module(remote: Remote, module: nn.Module, contents: list[Any]) -> None:
    unsaved_buffers, settings, parameters, buffers, layers = contents
    for parts, kind in ((settings, object), (parameters, Tensor), (buffers, Tensor), (layers, nn.Module)):
        for name, part in (require_type(pair, tuple) for pair in require_type(parts, tuple)):
            if require_type(name, str).startswith("__") or not (part is None or issubclass(type(part), kind)):
                raise TypeError("a module cannot have such a part")
    vars(module).update(
        _settings(dict(settings)),
        _non_persistent_buffers_set=set(require_plain(unsaved_buffers)),
        _parameters=dict(parameters),
        _buffers=dict(buffers),
        _modules=dict(layers),
    )
    # A guard is set as an attribute. It hides the part of the same name, which stays in the tree.
    for name, part in (*module._parameters.items(), *module._buffers.items(), *module._modules.items()):
        if (guarded := remote.guard_attribute(name, part)) is not part:
            vars(module)[name] = guarded


def _settings(attributes: dict[str, Any]) -> dict[str, Any]:
    """Pick the public attributes that hold a number, a text or a tuple of those."""
    return {name: value for name, value in attributes.items() if name[:1] != "_" and _is_simple(value)}


def _is_simple(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_simple, value))
    return value is None or type(value) in (bool, int, float, str)


@lru_cache(maxsize=64)
def _stand_in_class(layer: str, name: str, *methods: str) -> type[nn.Module]:
    """Make a class that `isinstance` takes for the layer, and that has none of the layer's code."""
    kind, members = LAYERS[layer], forwarding_methods(PROTOCOLS.intersection(methods) - {"__hash__"})
    return type(name, (ModuleStandIn,), {**members, "__class__": property(lambda _: kind)})
