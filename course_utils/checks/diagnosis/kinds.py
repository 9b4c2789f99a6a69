"""Record what kind of value each expression of an answer has, so that only fitting edits are tried."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Flag, auto
from numbers import Integral, Real
from typing import Any

import torch
from torch import Tensor

from course_utils.checks.diagnosis.program import Program
from course_utils.checks.syntax_tree import fill, map_children, name_at, with_fields


class Kind(Flag):
    """Kinds of value. An expression that ran several times can have several."""

    UNKNOWN = 0
    FLOATS, IDS, MASK = auto(), auto(), auto()  # Tensors, by their dtype.
    INT, FLOAT, BOOL = auto(), auto(), auto()
    STR, BYTES, LIST, TUPLE = auto(), auto(), auto(), auto()
    DICT, SET, ITERATOR, FUNCTION, NONE, OTHER = auto(), auto(), auto(), auto(), auto(), auto()
    PAIR = auto()  # The values and indices that `max`, `sort` and `topk` return.
    TENSOR = FLOATS | IDS | MASK
    NUMBER = INT | FLOAT
    SEQUENCE = STR | BYTES | LIST | TUPLE


KINDS: dict[Any, Kind] = {
    bool: Kind.BOOL, Integral: Kind.INT, Real: Kind.FLOAT, str: Kind.STR, bytes | bytearray: Kind.BYTES,
    list: Kind.LIST, tuple: Kind.TUPLE, Mapping: Kind.DICT, set | frozenset: Kind.SET,
    Iterator: Kind.ITERATOR, type(None): Kind.NONE,
}  # fmt: skip


def kind_of(value: Any) -> Kind:
    """Return the kind of one value."""
    if isinstance(value, Tensor):
        if value.is_floating_point():
            return Kind.FLOATS
        return Kind.MASK if value.dtype == torch.bool else Kind.IDS
    if type(value).__module__ == "torch.return_types":
        return Kind.PAIR
    other = Kind.FUNCTION if callable(value) else Kind.OTHER
    return next((kind for types, kind in KINDS.items() if isinstance(value, types)), other)


class KindRecorder:
    """A copy of an answer that records kinds when it is called: by expression, and by variable."""

    def __init__(self, program: Program) -> None:
        self.of_node: dict[ast.AST, Kind] = defaultdict(lambda: Kind.UNKNOWN)
        self.of_variable: dict[str, Kind] = defaultdict(lambda: Kind.UNKNOWN)
        self._nodes: list[ast.AST] = []
        for name, definition in program.definitions.items():
            program = program.with_tree(name, self._instrument(definition.tree))
        self.answer = program.build(_record=self._record)

    def _record(self, index: int, value: Any) -> Any:
        node, kind = self._nodes[index], kind_of(value)
        self.of_node[node] |= kind
        if isinstance(node, ast.Name):
            self.of_variable[node.id] |= kind
        return value

    def _recorded(self, node: ast.AST, value: ast.AST) -> Any:
        self._nodes.append(node)
        return fill("_record(B, A)", value, ast.copy_location(ast.Constant(len(self._nodes) - 1), value))

    def _instrument(self, node: Any) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        changed = map_children(node, self._instrument)
        if isinstance(node, ast.Call):  # The guards find a call by its function's name.
            changed = with_fields(changed, func=map_children(node.func, self._instrument))
        if isinstance(node, ast.For | ast.FunctionDef):  # Record the variables that are never read, too.
            names = [part.arg for part in node.args.args] if isinstance(node, ast.FunctionDef) else []
            names += [
                part.id for part in ast.walk(getattr(node, "target", ast.Pass())) if hasattr(part, "id")
            ]
            reads = [self._recorded(read := name_at(name, node), read) for name in names]
            changed.body = [*(ast.copy_location(ast.Expr(read), node) for read in reads), *changed.body]
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            changed.value = self._recorded(node.targets[0], changed.value)
        is_value = isinstance(node, ast.expr) and not isinstance(node, ast.Starred | ast.Slice)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return self._recorded(node, changed) if is_value and is_read else changed
