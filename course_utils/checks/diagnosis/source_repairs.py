"""Repairs of slips in the use of Python. Each is a copy of the answer with one edit to its source."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from course_utils.checks.diagnosis.answer_copy import AnswerCopier
from course_utils.checks.diagnosis.expression_edits import Scope, expression_edits
from course_utils.checks.diagnosis.repair_search import Repair
from course_utils.checks.diagnosis.statement_edits import LOOPS, Block, statement_edits
from course_utils.checks.probe import Probe
from course_utils.checks.syntax_tree import NodePath, child_nodes, replace_node, with_fields

BuildTree = Callable[[], ast.AST]  # Most edits are never tried, so their trees are built on demand.


def source_repairs(copier: AnswerCopier) -> Iterator[Repair]:
    """Yield a repair that clears the state between calls, and then one repair for each edit."""

    def apply(build: BuildTree, probe: Probe) -> Probe:
        return replace(probe, answer=copier.copy(build()))

    if copier.is_function:
        yield Repair("slip.keeps-state", lambda probe: replace(probe, answer=copier.stateless_copy()))
    for definition, code in copier.definitions():
        for cause, line, build in find_edits((definition,), Scope((), ())):
            yield Repair(f"slip.{cause}", partial(apply, build), code, line)


def find_edits(path: NodePath, scope: Scope) -> Iterator[tuple[str, int, BuildTree]]:
    """Yield the cause, line and tree of each edit to the path's last node, or to a node below it."""
    node = path[-1]
    if isinstance(node, ast.FunctionDef):
        scope = _function_scope(node, scope)
    if isinstance(node, ast.expr):
        for cause, text in expression_edits(node, path[-2], scope):
            yield cause, node.lineno, partial(_replace_expression, path, text)
    loop = next((outer for outer in reversed(path) if isinstance(outer, LOOPS)), None)
    for field, child in child_nodes(node):
        starts_block = isinstance(child, ast.stmt) and child is getattr(node, field)[0]
        if starts_block and not isinstance(node, ast.ClassDef):
            for cause, statement, block in statement_edits(getattr(node, field), node, loop):
                yield cause, statement.lineno, partial(_replace_block, path, field, block)
        if field not in ("decorator_list", "bases") and not isinstance(node, ast.JoinedStr):
            yield from find_edits((*path, child), scope)


def _function_scope(function: ast.FunctionDef, outer: Scope) -> Scope:
    parameters = [*outer.parameters, *(arg.arg for arg in function.args.args if arg.arg != "self")]
    assigned = [n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    initial_values = [
        *zip((arg.arg for arg in function.args.args[::-1]), function.args.defaults[::-1], strict=False),
        *((ast.unparse(n.targets[0]), n.value) for n in ast.walk(function) if isinstance(n, ast.Assign)),
    ]
    nullable = [*outer.nullable, *(name for name, value in initial_values if ast.unparse(value) == "None")]
    return Scope(parameters, list(dict.fromkeys([*assigned, *parameters, *outer.variables])), nullable)


def _replace_expression(path: NodePath, text: str) -> ast.AST:
    if isinstance(getattr(path[-1], "ctx", None), ast.Store):
        return replace_node(path, ast.parse(f"{text} = 0").body[0].targets[0])  # type: ignore[attr-defined]
    return replace_node(path, ast.parse(text, mode="eval").body)


def _replace_block(path: NodePath, field: str, block: Block) -> ast.AST:
    return replace_node(path, ast.fix_missing_locations(with_fields(path[-1], **{field: block})))
