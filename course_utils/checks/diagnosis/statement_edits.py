"""Edits that may undo a slip in a statement, in the order of statements, or in their indentation."""

import ast
import copy
from ast import unparse
from collections.abc import Iterator

from course_utils.checks.syntax_tree import with_fields

Block = list[ast.stmt]
Edits = Iterator[tuple[str, ast.stmt, Block]]  # A cause without `slip.`, its statement, and the new block.
LOOPS = (ast.For, ast.While)
EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def statement_edits(block: Block, owner: ast.AST, loop: ast.For | ast.While | None) -> Edits:
    """Yield every edit of a block. `owner` holds the block, and `loop` is the innermost loop around it."""
    for i, statement in enumerate(block):
        before, after = block[:i], block[i + 1 :]
        for cause, text in _rewrite(statement, is_last=not after):
            yield cause, statement, [*before, *ast.parse(text).body, *after]
        yield from _renaming_edits(before, statement, after, is_in_loop=bool(loop))
        if isinstance(statement, (*LOOPS, ast.If)):
            yield from _indentation_edits(before, statement, after)
        if after and not isinstance(statement, ast.Return):
            yield "line-order", statement, [*before, after[0], statement, *after[1:]]
        if not isinstance(statement, ast.Return | ast.FunctionDef):
            yield "needless-line", statement, [*before, ast.Pass(), *after]
    if loop and isinstance(owner, ast.If):
        yield from (("loop-exit", owner, [*block, leave()]) for leave in (ast.Break, ast.Continue))
    if isinstance(loop, ast.While) and isinstance(owner, ast.stmt):
        end = len(block) - 1 if isinstance(block[-1], ast.Continue) else len(block)
        for name in sorted({node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}):
            yield "no-progress", loop, [*block[:end], *ast.parse(f"{name} += 1").body, *block[end:]]


def _rewrite(statement: ast.stmt, is_last: bool) -> Iterator[tuple[str, str]]:
    match statement:
        case ast.Expr(ast.Compare((ast.Name() | ast.Subscript()) as target, [ast.Eq()], [value])):
            yield "compares-for-assigns", f"{unparse(target)} = {unparse(value)}"
        case ast.Expr(ast.Call(ast.Name(kind)) as error) | ast.Return(ast.Call(ast.Name(kind)) as error) if (
            kind.endswith("Error")
        ):
            yield "not-raised", f"raise {unparse(error)}"
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) | ast.Assign([ast.Name() as value]) if (
            is_last
        ):
            yield "missing-return", f"{unparse(statement)}\nreturn {unparse(value)}"
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            names = (node.id for node in ast.walk(value) if isinstance(node, ast.Name))
            yield from (("dropped-result", f"{name} = {unparse(value)}") for name in dict.fromkeys(names))
            if is_last:
                yield "missing-return", f"return {unparse(value)}"
        case ast.AugAssign(target, ast.Add(), value):
            yield "accumulates", f"{unparse(target)} = {unparse(value)}"
            yield "adds-in-place", f"{unparse(target)} = {unparse(target)} + ({unparse(value)})"
            yield "append-or-extend", f"{unparse(target)} += [{unparse(value)}]"
        case ast.Break():
            yield "break-for-continue", "continue"
        case ast.Continue() | ast.Pass():
            yield "continue-for-break", "break"
    match statement:
        case ast.Assign([ast.Subscript(table, key) as target], value) if not isinstance(
            key, ast.Slice | ast.Tuple
        ):
            old_value = f"{unparse(table)}.get({unparse(key)}, 0)"
            yield "overwrites", f"{unparse(target)} = {old_value} + ({unparse(value)})"
        case ast.Assign([ast.Name(name)], value):
            yield "overwrites", f"{name} = {name} + ({unparse(value)})"


def _renaming_edits(before: Block, statement: ast.stmt, after: Block, is_in_loop: bool) -> Edits:
    """Rename a variable that a loop overwrites, wherever the new value is used."""
    first: ast.For | ast.Assign
    match statement:
        case ast.For(ast.Name(name)):
            first = copy.deepcopy(statement)
            rest, changed = after, [first.target, *first.body]
        case ast.Assign([ast.Name(name)]) if is_in_loop:
            first, rest = copy.deepcopy((statement, after))
            changed = [*first.targets, *rest]
        case _:
            return
    uses = [node for tree in changed for node in ast.walk(tree) if getattr(node, "id", "") == name]
    for node in uses:
        node.id = f"{name}_anew"  # type: ignore[attr-defined]
    if len(uses) > 1:
        yield "reused-name", statement, [*before, first, *rest]


def _indentation_edits(before: Block, compound: ast.For | ast.While | ast.If, after: Block) -> Edits:
    """Move statements into or out of a loop or an `if`."""
    is_loop = isinstance(compound, LOOPS)
    last_field = "orelse" if compound.orelse else "body"
    inside: Block = getattr(compound, last_field)

    def with_block(*statements: ast.stmt, field: str = last_field) -> ast.stmt:
        return with_fields(compound, **{field: list(statements) or [ast.Pass()]})

    for cut in range(max(len(inside) - 2, 0), len(inside)):
        loop_cause = "return-in-loop" if isinstance(inside[cut], ast.Return) else "indented-too-far"
        moved = [*before, with_block(*inside[:cut]), *inside[cut:], *after]
        yield loop_cause if is_loop else "inside-if", inside[cut], moved
    if not isinstance(inside[-1], EXITS):  # A line that is moved in behind an exit would never run.
        for count in range(1, min(len(after), 3) + 1):
            moved = [*before, with_block(*inside, *after[:count]), *after[count:]]
            yield "not-indented" if is_loop else "outside-if", after[0], moved
    if is_loop:
        body = compound.body
        for i, line in enumerate(body):
            if isinstance(line, ast.Assign):
                without_line = with_block(*body[:i], *body[i + 1 :], field="body")
                yield "reset-in-loop", line, [*before, line, without_line, *after]
        for line in before[-3:]:
            if isinstance(line, ast.Assign):
                yield "not-reset", line, [*before, with_block(line, *body, field="body"), *after]
    elif after and not compound.orelse:
        for count in sorted({1, len(after)}):
            with_else = with_block(*after[:count], field="orelse")
            yield "missing-else", after[0], [*before, with_else, *after[count:]]
