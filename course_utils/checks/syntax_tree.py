"""Change a syntax tree without touching the original.

The diagnosis uses this to repair a student's answer, and the audit uses it to mutate a reference solution.
"""

import ast
import copy
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
NodePath = tuple[ast.AST, ...]  # The nodes from a tree's root down to one node.


def child_nodes(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Yield each child with its field's name. Skip annotations, and the contents of a `raise`."""
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns") and not isinstance(node, ast.Raise):
            children = value if isinstance(value, list) else [value]
            yield from ((field, child) for child in children if isinstance(child, ast.AST))


def with_fields(node: Node, **fields: object) -> Node:
    """Return a shallow copy of a node, with these fields replaced."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def replace_node(path: NodePath, new: ast.AST) -> ast.AST:
    """Return a tree with `new` in place of the path's last node. Only the nodes on the path are copied."""
    for old, parent in pairwise(reversed(path)):
        changed = copy.copy(parent)
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                setattr(changed, field, [new if child is old else child for child in value])
            elif value is old:
                setattr(changed, field, new)
        new = changed
    return new


def literal_value(node: ast.AST) -> Any:
    """Return the value of a literal such as `"a"` or `-1`, and None for any other node."""
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
    return None
