"""Hash an answer, to tell whether two ways of running a notebook defined the same one."""

import ast
import hashlib
import inspect
import io
import pickle
import textwrap
from types import CodeType, FunctionType, ModuleType
from typing import Any

from torch import Tensor

from course_utils.checks.student_code import is_student_class, names_in, student_filter
from course_utils.execution.proxy.containers import tensor_parts


def fingerprint(answer: Any) -> str:
    """Hash the answer's code, its helpers and their data. Raise if one of them cannot be pickled.

    >>> fingerprint([1, {"a": 2}]) == fingerprint([1, {"a": 2}]) != fingerprint([1, {"a": 3}])
    True
    """
    _Describer(description := io.BytesIO()).dump(answer)
    return hashlib.sha256(description.getbuffer()).hexdigest()


class _Describer(pickle.Pickler):
    """Writes a description of any data, with code as its text. The output is only hashed, never loaded."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.fast = True  # Otherwise equal values are written differently when they are one object.
        self._seen: set[Any] = set()

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, Tensor):
            return tensor_parts(value)
        wrapped = getattr(value, "__wrapped__", None)
        is_wrapper = isinstance(value, staticmethod | classmethod) or inspect.isfunction(wrapped)
        if is_wrapper and not inspect.isfunction(value):
            value = wrapped
        if isinstance(value, FunctionType) or (isinstance(value, type) and is_student_class(value)):
            is_new = value not in self._seen
            self._seen.add(value)
            return [value.__qualname__, _definition_parts(value) if is_new else None]
        return None


def _definition_parts(code: FunctionType | type) -> Any:
    """List what decides how a function or class behaves: its code, and the values that it refers to."""
    if isinstance(code, type):
        members = vars(code).items()
        return [code.__bases__, [m for name, m in members if callable(m) or not name.startswith("__")]]
    closure = [cell.cell_contents for cell in code.__closure__ or ()]
    if not student_filter(None)(code.__globals__):
        return [code.__module__, closure]
    used = sorted(names_in(code.__code__) & code.__globals__.keys())
    global_values = [(name, code.__globals__[name]) for name in used]
    defaults = code.__defaults__, code.__kwdefaults__
    return [_normalized_code(code.__code__), defaults, vars(code), closure, global_values]


def _normalized_code(code: CodeType) -> Any:
    """Return code without its layout and line numbers, which differ between a statement and a whole cell."""
    try:
        return ast.dump(ast.parse(textwrap.dedent(inspect.getsource(code))))
    except (OSError, SyntaxError):
        constants = [_normalized_code(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
        return [code.co_code, code.co_names, constants]
