"""Slips in the use of Python. Each is tested on a copy of the answer with one edit to its source."""

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from course_utils.checks.diagnosis.copies import Definition, Original
from course_utils.checks.diagnosis.expression_edits import Scope, expression_edits
from course_utils.checks.diagnosis.repair import Repair
from course_utils.checks.diagnosis.statement_edits import LOOPS, Block, statement_edits
from course_utils.checks.probe import Probe

Path = tuple[ast.AST, ...]  # From a definition down to one of its nodes.
UNEDITED = ("annotation", "returns", "decorator_list", "bases")


def edit_repairs(original: Original) -> Iterator[Repair]:
    for definition, code in original.definitions():
        for cause, line, edit in _edits((definition,), Scope((), ())):
            yield Repair(f"slip.{cause}", partial(_applied, original, edit), code, line)


def _applied(original: Original, edit: Callable[[], Definition], probe: Probe) -> Probe:
    return replace(probe, answer=original.copy(edit()))


def _edits(path: Path, scope: Scope) -> Iterator[tuple[str, int, Callable[[], Definition]]]:
    """Of the last node in `path`, and of all below it. The edited tree is built only when it is asked for."""
    node = path[-1]
    if isinstance(node, ast.FunctionDef):
        scope = _scope(node, scope)
    if isinstance(node, ast.expr):
        for cause, text in expression_edits(node, path[-2], scope):
            yield cause, node.lineno, partial(_with_text, path, text)
    loop = next((outer for outer in reversed(path) if isinstance(outer, LOOPS)), None)
    for field, value in ast.iter_fields(node):
        children = [
            child for child in (value if isinstance(value, list) else [value]) if isinstance(child, ast.AST)
        ]
        if children and isinstance(children[0], ast.stmt) and not isinstance(node, ast.ClassDef):
            for cause, statement, block in statement_edits(value, node, loop):
                yield cause, statement.lineno, partial(_with_block, path, field, block)
        if field not in UNEDITED and not isinstance(node, ast.Raise | ast.JoinedStr):
            for child in children:
                yield from _edits((*path, child), scope)


def _scope(function: ast.FunctionDef, outer: Scope) -> Scope:
    parameters = [*outer.parameters, *(arg.arg for arg in function.args.args if arg.arg != "self")]
    assigned = [n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    starts = [
        *zip((arg.arg for arg in function.args.args[::-1]), function.args.defaults[::-1], strict=False),
        *((ast.unparse(n.targets[0]), n.value) for n in ast.walk(function) if isinstance(n, ast.Assign)),
    ]
    nullable = [*outer.nullable, *(name for name, value in starts if ast.unparse(value) == "None")]
    return Scope(parameters, list(dict.fromkeys([*assigned, *parameters, *outer.variables])), nullable)


def _with_text(path: Path, text: str) -> Definition:
    if isinstance(getattr(path[-1], "ctx", None), ast.Store):
        return _with_node(path, ast.parse(f"{text} = 0").body[0].targets[0])  # type: ignore[attr-defined]
    return _with_node(path, ast.parse(text, mode="eval").body)


def _with_block(path: Path, field: str, block: Block) -> Definition:
    changed = copy.copy(path[-1])
    setattr(changed, field, block)
    return _with_node(path, ast.fix_missing_locations(changed))


def _with_node(path: Path, new: Any) -> Definition:
    """Only the nodes along the path are copied."""
    for old, parent in zip(path[:0:-1], path[-2::-1], strict=True):
        changed = copy.copy(parent)
        for field, value in ast.iter_fields(parent):
            if isinstance(value, list):
                setattr(changed, field, [new if child is old else child for child in value])
            elif value is old:
                setattr(changed, field, new)
        new = changed
    definition: Definition = new
    return definition
