"""Copy an answer with its helpers and globals, so that a repair changes nothing in the notebook."""

import __future__

import ast
import copy
import functools
import inspect
import linecache
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

from course_utils.checks.student_code import functions_of, referenced_values, student_filter
from course_utils.checks.syntax_tree import with_fields

Definition = ast.FunctionDef | ast.ClassDef


class AnswerCopier:
    """A maker of copies of one answer. `student_parts` are the student's functions and classes in it."""

    def __init__(self, answer: Any) -> None:
        self.answer = inspect.unwrap(answer)
        self.name = getattr(self.answer, "__name__", "")
        self.namespace = referenced_values(answer) | {self.name: self.answer}
        is_student_code = student_filter(answer)
        self.student_parts = {
            name: inspect.unwrap(value)
            for name, value in self.namespace.items()
            if (functions := functions_of(value)) and is_student_code(functions[0].__globals__)
        }
        self.is_function = inspect.isfunction(self.student_parts.get(self.name))

    def copy(self, edited: Any = None, clear_state: bool = False) -> Any:
        """Copy the answer, with an `edited` definition, or with its global and default containers emptied."""

        def copy_container(value: Any) -> Any:
            if isinstance(value, dict | list | set):
                value = copy.copy(value)
                if clear_state:
                    value.clear()
            return value

        names = {"__name__": self.answer.__module__}
        names |= {name: copy_container(value) for name, value in self.namespace.items()}
        for name, part in self.student_parts.items():
            if inspect.isfunction(part):
                defaults = tuple(map(copy_container, part.__defaults__ or ()))
                names[name] = FunctionType(part.__code__, names, name, defaults, part.__closure__)
                names[name].__kwdefaults__ = part.__kwdefaults__
        if edited:
            flags = __future__.annotations.compiler_flag
            exec(compile(ast.Module([edited], []), "<repair>", "exec", flags), names)
        return names[self.name]

    def stateless_copy(self) -> Callable[..., Any]:
        """Return a version of the answer that remembers nothing from one call to the next."""

        def answer(*args: Any, **kwargs: Any) -> Any:
            return self.copy(clear_state=True)(*args, **kwargs)

        answer.__module__ = self.answer.__module__
        return answer

    def definitions(self) -> Iterator[tuple[Definition, CodeType]]:
        """Yield the undecorated tree and the code of each part that has source text, the answer's first."""
        for name in sorted(self.student_parts, key=lambda name: (name != self.name, name)):
            code = functions_of(self.student_parts[name])[0].__code__
            for node in _parse_definitions("".join(linecache.getlines(code.co_filename))):
                first = min(part.lineno for part in [node, *node.decorator_list])
                if node.name == name and first <= code.co_firstlineno <= (node.end_lineno or 0):
                    yield with_fields(node, decorator_list=[]), code


@functools.lru_cache(maxsize=8)
def _parse_definitions(source: str) -> list[Definition]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, Definition)]
    except SyntaxError:
        return []
