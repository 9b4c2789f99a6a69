"""Copies of an answer and its helpers, to experiment on."""

import __future__

import ast
import copy
import functools
import inspect
import linecache
from collections.abc import Iterator
from dataclasses import replace
from types import FunctionType
from typing import Any

from course_utils.checks.diagnosis.repair import Repair
from course_utils.checks.own_code import functions_of, own_code, reachable
from course_utils.checks.probe import Probe

Definition = ast.FunctionDef | ast.ClassDef
CONTAINERS = (dict, list, set)


class Original:
    def __init__(self, answer: Any) -> None:
        self.answer = inspect.unwrap(answer)
        self.name = getattr(self.answer, "__name__", "")
        self.names = reachable(answer) | {self.name: self.answer}
        is_own = own_code(answer)
        self.parts = {
            name: inspect.unwrap(thing)
            for name, thing in self.names.items()
            if (functions := functions_of(thing)) and is_own(functions[0].__globals__)
        }

    def copy(self, edited: Definition | None = None, forgetful: bool = False) -> Any:
        """With one definition edited; or with every cache, default and global container emptied."""

        def own(value: Any) -> Any:
            if not isinstance(value, CONTAINERS):
                return value
            value = copy.copy(value)
            if forgetful:
                value.clear()
            return value

        names = {
            "__name__": self.answer.__module__,
            **{name: own(value) for name, value in self.names.items()},
        }
        for name, part in self.parts.items():
            if inspect.isfunction(part):
                defaults = tuple(map(own, part.__defaults__ or ()))
                names[name] = FunctionType(part.__code__, names, name, defaults, part.__closure__)
                names[name].__kwdefaults__ = part.__kwdefaults__
        if edited:
            flags = __future__.annotations.compiler_flag
            exec(compile(ast.Module([edited], []), "<repair>", "exec", flags), names)
        return names[self.name]

    def definitions(self) -> Iterator[tuple[Definition, Any]]:
        """Those that have source text, without decorators, each with its code. The answer's is first."""
        for name in sorted(self.parts, key=lambda name: (name != self.name, name)):
            code = functions_of(self.parts[name])[0].__code__
            for node in _definitions("".join(linecache.getlines(code.co_filename))):
                first = min(part.lineno for part in [node, *node.decorator_list])
                if node.name == name and first <= code.co_firstlineno <= (node.end_lineno or 0):
                    bare = copy.copy(node)
                    bare.decorator_list = []
                    yield bare, code

    def forgetting(self) -> Iterator[Repair]:
        def answer(*args: Any, **kwargs: Any) -> Any:
            return self.copy(forgetful=True)(*args, **kwargs)

        def applied(probe: Probe) -> Probe:
            answer.__module__ = self.answer.__module__
            return replace(probe, answer=answer)

        if inspect.isfunction(self.parts.get(self.name)):
            yield Repair("slip.keeps-state", applied)


@functools.lru_cache(maxsize=8)
def _definitions(source: str) -> list[Definition]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, Definition)]
    except SyntaxError:
        return []
