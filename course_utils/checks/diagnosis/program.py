"""An answer's source code with its helpers, from which runnable copies are made. The answer never changes."""

import __future__

import ast
import copy
import functools
import inspect
import linecache
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, NamedTuple, Self

import numpy
import torch

from course_utils.checks.diagnosis.guards import Meter, add_guards
from course_utils.checks.student_code import functions_of, referenced_values, student_filter
from course_utils.checks.syntax_tree import with_fields

Tree = ast.FunctionDef | ast.ClassDef
CONTAINERS = (dict, list, set)
MAX_NODES, MAX_DEPTH = 3000, 50  # A larger syntax tree is not edited. Thirty lines have about 500 nodes.


class Definition(NamedTuple):
    """One function or class: its tree without decorators, and the code that it has in the notebook."""

    tree: Tree
    code: CodeType


class Program:
    """An answer and its helpers. `definitions` has those whose source text is known, the answer first."""

    def __init__(self, answer: Any) -> None:
        self.answer = inspect.unwrap(answer)
        self.name = getattr(self.answer, "__name__", "")
        self.meter = Meter(student_filter(answer))
        self.namespace = referenced_values(answer) | {self.name: self.answer}
        self._parts = {
            name: inspect.unwrap(value)
            for name, value in self.namespace.items()
            if (functions := functions_of(value)) and self.meter.is_student_code(functions[0].__globals__)
        }
        self.definitions = dict(self._find_definitions())
        for name, (tree, _) in self.definitions.items():  # Add the names in defaults and base classes.
            outside = functions_of(self._parts[name])[0].__globals__
            used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & outside.keys()
            self.namespace = {name: outside[name] for name in used} | self.namespace
        # An edit may write to a global that the answer only reads, so no copy gets the notebook's own data.
        self.namespace = {name: _copy_data(value) for name, value in self.namespace.items()}
        self.global_containers = {
            name for name, value in self.namespace.items() if isinstance(value, CONTAINERS) and value
        }
        self.is_function = inspect.isfunction(self._parts.get(self.name))
        self._guarded: dict[ast.AST, ast.AST] = {}
        self._compiled: dict[ast.AST, CodeType] = {}

    def _find_definitions(self) -> Iterator[tuple[str, Definition]]:
        """Find each part's tree, and give it the name by which the answer calls that part."""
        for name in sorted(self._parts, key=lambda name: (name != self.name, name)):
            part = self._parts[name]
            code = functions_of(part)[0].__code__
            own_name = part.__name__ if inspect.isclass(part) else code.co_name
            for node in _parse_definitions("".join(linecache.getlines(code.co_filename))):
                first = min(line.lineno for line in [node, *node.decorator_list])
                is_there = node.name == own_name and first <= code.co_firstlineno <= (node.end_lineno or 0)
                if is_there and _is_small(node):
                    yield name, Definition(with_fields(node, name=name, decorator_list=[]), code)

    def with_tree(self, name: str, tree: Any) -> Self:
        """Return a program in which one definition has another tree."""
        changed = copy.copy(self)
        changed.definitions = self.definitions | {name: self.definitions[name]._replace(tree=tree)}
        return changed

    def build(self, **replaced: Any) -> Any:
        """Make a copy of the answer with globals of its own, of which some may be `replaced`."""
        names = {"__name__": self.answer.__module__, "_meter": self.meter, "_torch": torch, "_math": math}
        names |= {name: _copy_container(value) for name, value in self.namespace.items()} | replaced
        for name, part in self._parts.items():
            if inspect.isfunction(part) and name not in self.definitions:
                defaults = tuple(map(_copy_container, part.__defaults__ or ()))
                names[name] = FunctionType(part.__code__, names, name, defaults, part.__closure__)
                names[name].__kwdefaults__ = part.__kwdefaults__
        for definition in reversed(self.definitions.values()):
            exec(self._compile(definition), names)
        return names[self.name]

    def _compile(self, definition: Definition) -> CodeType:
        tree, file = definition.tree, definition.code.co_filename
        if tree not in self._compiled:
            module = ast.Module([add_guards(tree, self._guarded)], [])
            self._compiled[tree] = compile(module, file, "exec", __future__.annotations.compiler_flag)
        return self._compiled[tree]

    def build_stateless(self, written: set[str]) -> Callable[..., Any]:
        """Make a version of the answer that starts each call with new defaults and empty global containers.

        The names of the containers that a call writes to are added to `written`.
        """

        def answer(*args: Any, **kwargs: Any) -> Any:
            emptied = {name: copy.copy(self.namespace[name]) for name in self.global_containers}
            for container in emptied.values():
                container.clear()
            result = self.build(**emptied)(*args, **kwargs)
            written.update(name for name, container in emptied.items() if container)
            return result

        answer.__module__ = self.answer.__module__
        return answer


def _copy_data(value: Any) -> Any:
    """Copy a tensor, an array or a container, with all that it holds. Return anything else as it is."""
    if isinstance(value, torch.Tensor | numpy.ndarray | dict | list | set | tuple):
        with suppress(Exception):  # Some values can't be copied, such as a tensor inside a graph.
            return copy.deepcopy(value)
    return value


def _copy_container(value: Any) -> Any:
    return copy.copy(value) if isinstance(value, CONTAINERS) else value


def _is_small(tree: ast.AST) -> bool:
    level, count = [tree], 0
    for _ in range(MAX_DEPTH):
        count += len(level)
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return not level and count <= MAX_NODES


@functools.lru_cache(maxsize=8)
def _parse_definitions(source: str) -> list[Tree]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, Tree)]
    except (SyntaxError, RecursionError):
        return []
