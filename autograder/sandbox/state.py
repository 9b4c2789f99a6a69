"""What the tests rely on and a student's code can change, and how to put it back."""

import builtins
import math
import random
import sys
import warnings
from types import ModuleType
from typing import Any

import numpy
import numpy.random
import torch

import course_utils.checks

_CHECKS = [module for name, module in sys.modules.items() if name.startswith(course_utils.checks.__name__)]
_CLASSES = {
    value
    for module in _CHECKS
    for value in vars(module).values()
    if isinstance(value, type) and value.__module__ == module.__name__
}
# A library gains names as its parts are imported. On the others a new name could only shadow an old one.
_LIBRARIES = (builtins, math, numpy, torch, torch.testing, torch.linalg, torch.nn.functional)
_ADDED_BY_PYTHON = {"__slotnames__", "__warningregistry__", "__annotations__"}
_MISSING = object()

_ORIGINALS: dict[Any, dict[str, Any]] = {
    owner: dict(vars(owner)) for owner in (*_LIBRARIES, *_CHECKS, *_CLASSES, torch.Tensor)
}


def undo_patches() -> list[str]:
    """Put back whatever was replaced in torch, the builtins or the checks, and name it."""
    replaced = []
    for owner, originals in _ORIGINALS.items():
        now = owner.__dict__
        for name, value in originals.items():
            if now.get(name, _MISSING) is not value and not (name[0] == "_" and owner in _LIBRARIES):
                if owner.__class__ is ModuleType:
                    now[name] = value
                else:
                    setattr(owner, name, value)
                replaced.append(f"{owner.__name__}.{name}")
        if owner not in _LIBRARIES:
            for name in now.keys() - originals.keys() - _ADDED_BY_PYTHON:
                delattr(owner, name)
                replaced.append(owner.__name__)  # The new name is the student's text.
    return replaced


def reset() -> None:
    """Every test starts from the same settings and seeds, whatever ran before it."""
    undo_patches()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(3000)  # As in a notebook.
    torch.set_default_dtype(torch.float32)
    torch.set_grad_enabled(True)
    torch.default_generator.manual_seed(0)
    numpy.random.seed(0)
    random.seed(0)
