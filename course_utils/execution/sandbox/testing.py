"""What it means to pass a test. A worker and `course audit` both judge by this, and by nothing else."""

import ast
from typing import Any

import numpy
import torch

from course_utils.checks import Diagnosis
from course_utils.execution.sandbox import state


class Tester:
    """Each test gets a new namespace, with the setup cell's names and the one answer."""

    def __init__(self, setup: str) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__"}
        exec(compile(setup, "setup", "exec"), self.names)
        self.originals = state.Originals()

    def run(self, source: str, name: str, answer: Any) -> None:
        """Returns if the test passes, and raises if it does not."""
        # An import inside the answer may patch torch once, as torch's own compiler does. Twice is the answer.
        for _ in range(2):
            self.originals.restore()
            with state.usual_settings():
                try:
                    _run_cell(source, {**self.names, name: answer})
                finally:
                    patches = self.originals.restore()
            if not patches:
                return
        owner, _ = next(iter(patches))  # The name may be the student's own text, with a hidden input in it.
        hint = f"Your code replaces a part of {owner.__name__}, which the tests rely on."
        raise Diagnosis(hint, hint)


def _run_cell(source: str, names: dict[str, Any]) -> None:
    """A cell passes if it raises nothing and does not end in a comparison that is false."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "test", "exec"), names)
    if isinstance(last, ast.Expr) and _is_false(
        eval(compile(ast.Expression(last.value), "test", "eval"), names)
    ):
        raise AssertionError("The test's last expression is false.")


def _is_false(value: Any) -> bool:
    if isinstance(value, torch.Tensor):
        return value.dtype == torch.bool and not value.all()
    if isinstance(value, numpy.ndarray | numpy.generic):
        return value.dtype == bool and not value.all()
    return value is False
