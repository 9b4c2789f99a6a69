"""What the tests rely on and a student's code can change, and how to put it back."""

import builtins
import math
import operator
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy
import numpy.random
import torch

import course_utils.checks

# By owner and name: what the student's code has put there.
Patches = dict[tuple[Any, str], Any]

LIBRARIES = (builtins, math, numpy, torch, torch.testing, torch.linalg, torch.nn.functional, torch.Tensor)
NOTEBOOK_RECURSION_LIMIT = 3000
_ADDED_BY_PYTHON = {"__slotnames__", "__warningregistry__", "__annotations__"}
_MISSING = object()


class Originals:
    """The libraries and the checks as they are now."""

    def __init__(self) -> None:
        checks = [m for name, m in sys.modules.items() if name.startswith(course_utils.checks.__name__)]
        classes = {
            value
            for module in checks
            for value in vars(module).values()
            if isinstance(value, type) and value.__module__ == module.__name__
        }
        self._names = {owner: dict(vars(owner)) for owner in (*LIBRARIES, *checks, *classes)}

    def restore(self) -> Patches:
        """Put back whatever was replaced, and return what was there."""
        patches = {}
        for owner, originals in self._names.items():
            now = owner.__dict__
            if now.keys() == originals.keys() and all(map(operator.is_, now.values(), originals.values())):
                continue
            for name in now.keys() | originals.keys():
                original = originals.get(name, _MISSING)
                if now.get(name, _MISSING) is not original and _matters(owner, name, original):
                    patches[owner, name] = now.get(name, _MISSING)
                    _put(owner, name, original)
            self._names[owner] = dict(now)
        return patches


def _matters(owner: Any, name: str, original: Any) -> bool:
    """A library gains names as its parts are imported, and students add their own, which hide nothing."""
    if name in _ADDED_BY_PYTHON:
        return False
    if owner is torch.Tensor:
        return original is not _MISSING or hasattr(torch.Tensor.__base__, name)
    if owner in LIBRARIES:
        return original is not _MISSING and not name.startswith("_")
    return True


def _put(owner: Any, name: str, value: Any) -> None:
    if owner.__class__ is not ModuleType:
        delattr(owner, name) if value is _MISSING else setattr(owner, name, value)
    elif value is _MISSING:
        del owner.__dict__[name]
    else:
        owner.__dict__[name] = value


def apply(patches: Patches) -> Patches:
    """Returns what undoes it."""
    before = {(owner, name): owner.__dict__.get(name, _MISSING) for owner, name in patches}
    for (owner, name), value in patches.items():
        if value is not before[owner, name]:
            _put(owner, name, value)
    return before


@contextmanager
def default_dtype(dtype: torch.dtype) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(before)


@contextmanager
def usual_settings() -> Iterator[None]:
    """Every test starts from the same settings and seeds, and the notebook goes on with its own."""
    streams = random.getstate(), numpy.random.get_state()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), NOTEBOOK_RECURSION_LIMIT))
    with (
        warnings.catch_warnings(action="ignore"),
        default_dtype(torch.float32),
        torch.enable_grad(),
        torch.random.fork_rng(devices=[]),
    ):
        torch.default_generator.manual_seed(0)
        numpy.random.seed(0)
        random.seed(0)
        try:
            yield
        finally:
            random.setstate(streams[0])
            numpy.random.set_state(streams[1])
