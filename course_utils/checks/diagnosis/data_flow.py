"""Find the variables that a function's result depends on, from its source alone."""

import ast
from collections import defaultdict


def result_dependencies(tree: ast.AST) -> set[str]:
    """Return the names that can affect what the code returns or raises. The order of lines is ignored.

    >>> sorted(result_dependencies(ast.parse("a = x; b = y; c = []\\nif z: c.append(a)\\nreturn c")))
    ['a', 'c', 'x', 'z']
    """
    sources: dict[str, set[str]] = defaultdict(set)  # By variable. The result is the variable "".

    def visit(node: ast.AST, conditions: set[str]) -> None:
        match node:
            case ast.If(test) | ast.While(test) | ast.For(_, test):
                conditions = conditions | _names(test)
                targets = _names(node.target) if isinstance(node, ast.For) else set()
            case ast.Return() | ast.Raise() | ast.Assert() | ast.Break() | ast.Continue():
                targets, conditions = {""}, conditions | _names(node)
            case ast.Assign(written):
                targets, conditions = set().union(*map(_changed_names, written)), conditions | _names(node)
            case ast.AugAssign(written) | ast.AnnAssign(written) | ast.Expr(written):
                targets, conditions = _changed_names(written), conditions | _names(node)
            case _:
                targets = set()
        for target in targets:
            sources[target] |= conditions
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                visit(child, conditions)

    visit(tree, set())
    found, waiting = set[str](), {"", "self"}
    while waiting:
        new = sources[waiting.pop()] - found
        found, waiting = found | new, waiting | new
    return found


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _changed_names(node: ast.AST) -> set[str]:
    """Return the variables that an assignment to this node, or this call of a method, may change."""
    match node:
        case ast.Subscript(owner) | ast.Attribute(owner) | ast.Call(ast.Attribute(owner)):
            return _changed_names(owner)
    return _names(node)
