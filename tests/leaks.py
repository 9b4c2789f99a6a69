"""Does a function that students can read meet an exercise's contract?"""

import inspect
import re
import warnings

import torch

from course_utils.checks import CHECKS, Diagnosis, Probe

DEFINES = re.compile(r"^\s*(def|class) |= *lambda\b", re.MULTILINE)


def solves(function, name):
    """Only a diagnosis means no. A function that lacks one of its names has not been tried, and raises."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad(), warnings.catch_warnings(action="ignore"):
        try:
            for one in CHECKS[name]:
                torch.default_generator.manual_seed(0)  # torch.manual_seed is far slower
                one(Probe(name, function))
        except Diagnosis as failure:
            if isinstance(failure.__cause__, NameError | ImportError):
                raise failure.__cause__ from None
            return False
    return True


def _could_be_an_answer(value):
    if inspect.isclass(value):
        return issubclass(value, torch.nn.Module)
    return callable(value) and inspect.isfunction(inspect.unwrap(value))


def leaks(namespace):
    """By name, the exercises that each function or class defined in this namespace solves."""
    own = {
        name: value
        for name, value in namespace.items()
        if _could_be_an_answer(value) and value.__module__ == namespace["__name__"]
    }
    solved = {
        name: [exercise for exercise in CHECKS if solves(value, exercise)] for name, value in own.items()
    }
    return {name: exercises for name, exercises in solved.items() if exercises}
