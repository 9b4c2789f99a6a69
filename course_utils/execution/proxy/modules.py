"""torch's modules cross as a tree of real `nn.Module`s, with copies of their parameters and buffers.

A plain layer of `torch.nn` is rebuilt whole, and runs where it is called. A module with code of its own gets
a `ModuleStandIn`, whose `forward` runs in the process that has that code.
"""

from functools import lru_cache
from typing import Any

from torch import Tensor, nn

from course_utils.execution.proxy.stand_ins import Owner

LAYERS: dict[str, type[nn.Module]] = {
    kind.__name__: kind
    for kind in vars(nn).values()
    # A ParameterDict reads whichever attribute its key names, which would open the test's process.
    if isinstance(kind, type) and issubclass(kind, nn.Module) and kind is not nn.ParameterDict
}
COLLECTIONS = (nn.Sequential, nn.ModuleList, nn.ModuleDict)
BOOKKEEPING = frozenset(vars(nn.Module())) - {"training"}
# These cross with a module, and are called where its `forward` runs.
FORWARD_HOOKS = sorted(name for name in BOOKKEEPING if name.startswith("_forward_"))
OTHER_HOOKS = [name for name in BOOKKEEPING if name.endswith("_hooks") and name not in FORWARD_HOOKS]


class ModuleStandIn(nn.Module):
    """Has the layers and parameters of a module in the other process, and asks that one for the rest."""

    _owner: Owner

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._owner.special(self, "__call__", args, kwargs)

    __call__ = forward  # The real module calls the hooks.

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if name.startswith("__"):
                raise
        return self._owner.attribute(self, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self._owner.request("deepcopy", self)


def is_module(value: Any) -> bool:
    """Tell whether it is a module whose `nn.Module.__init__` has run."""
    return isinstance(value, nn.Module) and "_modules" in vars(value)


def describe_module(module: nn.Module, may_copy: bool) -> list[str]:
    """Return the nearest class of `torch.nn`, and then the module's own class unless it is a plain layer."""
    kind = type(module)
    layer = next(base for base in kind.__mro__ if LAYERS.get(base.__name__) is base)
    is_plain = (
        may_copy
        and layer is kind
        and (kind in COLLECTIONS or not module._modules)
        and not any(vars(module).get(name) for name in OTHER_HOOKS)
        and all(name in BOOKKEEPING or _is_setting(value) for name, value in vars(module).items())
    )
    return [layer.__name__] if is_plain else [layer.__name__, kind.__name__]


def create_module(owner: Owner, layer: str, own_class: str = "") -> nn.Module:
    kind = _stand_in_class(own_class, layer) if own_class else LAYERS[layer]
    module = object.__new__(kind)
    nn.Module.__init__(module)
    if own_class:
        vars(module)["_owner"] = owner
    return module


def read_module(module: nn.Module) -> list[Any]:
    """List its settings, such as `training` and `in_features`, its parameters, buffers, layers and hooks."""
    settings = {
        name: value
        for name, value in vars(module).items()
        if name not in BOOKKEEPING and not name.startswith("__") and _is_setting(value)
    }
    hooks = (vars(module)[name] for name in FORWARD_HOOKS)
    parts = (settings, module._parameters, module._buffers, module._modules, *hooks)
    return [tuple(sorted(module._non_persistent_buffers_set)), *(tuple(part.items()) for part in parts)]


def write_module(module: nn.Module, contents: list[Any]) -> None:
    unsaved_buffers, settings, parameters, buffers, layers, *hooks = contents
    for parts, kind in ((settings, object), (parameters, Tensor), (buffers, Tensor), (layers, nn.Module)):
        if any(name.startswith("__") or not (part is None or isinstance(part, kind)) for name, part in parts):
            raise TypeError("a module cannot have such a part")
    vars(module).update(
        {name: value for name, value in settings if name not in BOOKKEEPING and _is_setting(value)},
        _non_persistent_buffers_set=set(unsaved_buffers),
        _parameters=dict(parameters),
        _buffers=dict(buffers),
        _modules=dict(layers),
    )
    for name, registered in zip(FORWARD_HOOKS, hooks, strict=True):
        vars(module)[name].clear()  # A hook's handle refers to this very dict.
        vars(module)[name].update(registered)


def _is_setting(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_setting, value))
    return value is None or type(value) in (bool, int, float, str)


@lru_cache(maxsize=64)
def _stand_in_class(name: str, layer: str) -> type[nn.Module]:
    return type(name, (ModuleStandIn, LAYERS[layer]), {})
