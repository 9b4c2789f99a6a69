"""Find functions that students can read and that solve an exercise."""

import inspect
import re
import warnings

import torch

from course_utils.checks import CHECKS, Diagnosis, Probe

DEFINES = re.compile(r"^\s*(def|class) |= *lambda\b", re.MULTILINE)


def solves(function, name):
    """Tell whether a function passes an exercise's written checks.

    A NameError or ImportError is raised again, since a function that could not run has not been tested.
    """
    with torch.random.fork_rng(devices=[]), torch.enable_grad(), warnings.catch_warnings(action="ignore"):
        try:
            for check in CHECKS[name]:
                torch.default_generator.manual_seed(0)  # torch.manual_seed is far slower
                check(Probe(name, function))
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
    """Map each function or class that is defined in this namespace to the exercises that it solves."""
    defined = {
        name: value
        for name, value in namespace.items()
        if _could_be_an_answer(value) and value.__module__ == namespace["__name__"]
    }
    solved = {
        name: [exercise for exercise in CHECKS if solves(value, exercise)] for name, value in defined.items()
    }
    return {name: exercises for name, exercises in solved.items() if exercises}
