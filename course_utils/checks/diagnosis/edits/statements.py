"""Edits of a statement, of the order of statements, and of their indentation."""

import ast
from collections.abc import Iterator
from typing import Any

from course_utils.checks.diagnosis.edits.site import Site, called_name
from course_utils.checks.diagnosis.kinds import Kind
from course_utils.checks.failure import ENDLESS
from course_utils.checks.syntax_tree import fill, name_at, replace_nodes, with_fields

Block = list[ast.stmt]
BlockChanges = Iterator[tuple[str, ast.stmt, Block]]  # A cause without `slip.`, its statement, the new block.
LOOPS = (ast.For, ast.While)
EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
BAD_RAISES = ("slip.wrong-exception", "slip.error-text", "slip.raises-text", "slip.undefined-name")
GAVE_NONE = ("symptom.nothing", "slip.used-none")
MAX_MOVE = 3  # A statement is moved past this many others at most.


def statement_changes(site: Site, before: Block, after: Block) -> BlockChanges:
    """Yield every change to the block that has the site's statement between `before` and `after`."""
    statement = site.node
    loop = next((outer for outer in reversed(site.path[:-1]) if isinstance(outer, LOOPS)), None)
    for cause, *new in (
        *_rewrite(site, may_return=not after and site.run.symptom in GAVE_NONE),
        *_rewrite_assignment(site),
    ):
        yield cause, statement, [*before, *new, *after]
    yield from _renaming_changes(before, statement, after, is_in_loop=bool(loop))
    if isinstance(statement, (*LOOPS, ast.If)):
        yield from _indentation_changes(before, statement, after)
    if isinstance(statement, ast.If):
        yield from _branch_changes(before, statement, after)
    if not isinstance(statement, ast.Return | ast.FunctionDef):
        for count in range(1, min(len(after), MAX_MOVE) + 1):
            if not isinstance(after[count - 1], ast.Return):
                yield "line-order", statement, [*before, *after[:count], statement, *after[count:]]
        for count in range(2, min(len(before), MAX_MOVE) + 1):
            yield "line-order", statement, [*before[:-count], statement, *before[-count:], *after]
    is_stub = isinstance(statement, ast.Raise) and "NotImplementedError" in ast.unparse(statement)
    if not isinstance(statement, ast.FunctionDef | ast.Pass) and (
        loop or not isinstance(statement, ast.Return)
    ):
        yield (
            "stub-left-in" if is_stub else "needless-line",
            statement,
            [*before, fill("pass", statement), *after],
        )
    if not after:
        yield from _ending_changes(site, [*before, statement], loop)


def _ending_changes(site: Site, block: Block, loop: ast.For | ast.While | None) -> BlockChanges:
    """Yield the changes that add a statement at the end of a block."""
    last, owner = site.node, site.parent
    if loop and isinstance(owner, ast.If):
        yield from (("loop-exit", owner, [*block, fill(leave, last)]) for leave in ("break", "continue"))
    if isinstance(loop, ast.While) and site.run.symptom == ENDLESS:
        end = len(block) - isinstance(last, ast.Continue)
        for name in sorted({node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}):
            yield "no-progress", loop, [*block[:end], fill("A += 1", name_at(name, last)), *block[end:]]
    if isinstance(owner, ast.FunctionDef) and site.run.symptom in GAVE_NONE and not isinstance(last, EXITS):
        for result in site.variables(~Kind.FUNCTION):
            yield "missing-return", last, [*block, fill("return A", result)]
    if getattr(owner, "name", "") == "__init__":
        yield "super-init", block[0], [_as_statement(fill("super().__init__()", last)), *block]


def _as_statement(expression: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Expr(expression), expression)


def _rewrite(site: Site, may_return: bool) -> Iterator[tuple[Any, ...]]:
    """Yield causes, each with the statements that replace the site's."""
    match statement := site.node:
        case ast.Expr(ast.Compare((ast.Name() | ast.Subscript()) as target, [ast.Eq()], [value])):
            yield "compares-for-assigns", fill("A = B", target, value)
        case ast.Expr(error) | ast.Return(error) if error and called_name(error).endswith("Error"):
            yield "not-raised", fill("raise A", error)
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) if may_return:
            yield "missing-return", fill("return A", value)
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            for name in dict.fromkeys(node.id for node in ast.walk(value) if isinstance(node, ast.Name)):
                if name in site.scope.variables and not site.kind_of(value) & Kind.NONE:
                    yield "dropped-result", fill("B = A", value, name_at(name, value))
            if may_return:
                yield "missing-return", fill("return A", value)
        case ast.Assert(test):
            yield "assert-for-raise", fill("if not A: raise ValueError", test)
        case ast.Raise() if site.has_crashed and site.run.symptom in BAD_RAISES:
            yield site.run.symptom.removeprefix("slip."), fill("raise ValueError", statement)
        case ast.Break():
            yield "break-for-continue", fill("continue", statement)
        case ast.Continue() | ast.Pass():
            yield from (("loop-exit", fill(leave, statement)) for leave in ("break", "continue"))
        case ast.Return(None) if site.run.symptom in GAVE_NONE:
            yield from (("missing-return", fill("return A", name)) for name in site.variables(~Kind.FUNCTION))
        case ast.Return(ast.expr()) if any(isinstance(outer, LOOPS) for outer in site.path):
            yield from (("return-in-loop", fill(leave, statement)) for leave in ("break", "continue"))
        case ast.If(test, body, []):
            yield "needless-condition", *body
            if not isinstance(body[-1], EXITS):
                yield "if-for-while", ast.copy_location(ast.While(test, body, []), statement)


def _rewrite_assignment(site: Site) -> Iterator[tuple[Any, ...]]:
    match statement := site.node:
        case ast.AugAssign(target, op, value):
            yield "accumulates", fill("A = B", target, value)
            in_full = ast.copy_location(ast.BinOp(fill("A", target), op, value), statement)
            yield "adds-in-place", fill("A = B", target, in_full)
            for kind in (ast.Add, ast.Sub, ast.Mult, ast.Div):
                is_sign = {type(op), kind} == {ast.Add, ast.Sub}
                if not isinstance(op, kind) and not site.kind_of(value) & Kind.SEQUENCE:
                    yield "sign" if is_sign else "wrong-operator", with_fields(statement, op=kind())
            yield "append-or-extend", fill("A += [B]", target, value)
            if isinstance(target, ast.Subscript) and site.has_crashed:
                yield "missing-key", fill("A = B.get(C, 0) + D", target, target.value, target.slice, value)
        case ast.Assign([_, _, *_] as targets, value):
            yield "shared-list", *(fill("A = B", target, value) for target in targets)
        case ast.Assign([ast.Subscript(table, key) as target], value) if site.kind_of(table) & Kind.DICT:
            yield "overwrites", fill("A = B.get(C, 0) + D", target, table, key, value)
            yield "replaces-entry", fill("if C not in B: A = D", target, table, key, value)
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            if site.kind_of(value) & Kind.NONE and isinstance(value, ast.Call):
                yield "used-none", _as_statement(value)
            elif site.scope.writes[getattr(target, "id", "")] != 1:
                yield (
                    "overwrites",
                    fill(f"A = A {'or' if site.kind_of(value) & Kind.BOOL else '+'} B", target, value),
                )
            if isinstance(target, ast.Name) and site.scope.function.name == "__init__":
                yield "not-stored", fill(f"self.{target.id} = A = B", target, value)
    match statement:
        case ast.Assign([ast.Name(name) as target]) | ast.AugAssign(ast.Name(name) as target):
            is_updated = isinstance(statement, ast.AugAssign) or site.scope.writes[name] > 1
            for other in (
                site.variables(site.kind_of(target)) if is_updated or name in site.scope.unused else ()
            ):
                if other.id != name:
                    yield (
                        "wrong-variable",
                        replace_nodes(statement, {target: with_fields(target, id=other.id)}),
                    )


def _renaming_changes(before: Block, statement: ast.stmt, after: Block, is_in_loop: bool) -> BlockChanges:
    """Rename a variable that a loop overwrites, wherever the new value is used."""
    changed: list[ast.AST]
    match statement:
        case ast.For(target):
            changed = [target, *statement.body]
        case ast.Assign([ast.Name() as target]) | ast.AugAssign(ast.Name() as target) if is_in_loop:
            if isinstance(statement, ast.AugAssign):
                old = fill("A", target)
                total = ast.copy_location(ast.BinOp(old, statement.op, statement.value), statement)
                statement = fill("A = B", target, total)
            changed = [target, *after]
        case _:
            return
    for name in sorted({node.id for node in ast.walk(target) if isinstance(node, ast.Name)}):
        uses = [node for tree in changed for node in ast.walk(tree) if getattr(node, "id", "") == name]
        if len(uses) > 1:
            block = ast.Module([statement, *after], [])
            renamed = replace_nodes(block, {use: with_fields(use, id=f"{name}_anew") for use in uses})
            yield "reused-name", statement, [*before, *renamed.body]


def _branch_changes(before: Block, branch: ast.If, after: Block) -> BlockChanges:
    """Add an `else`, or take one away."""
    if branch.orelse:
        yield (
            "needless-else",
            branch.orelse[0],
            [*before, with_fields(branch, orelse=[]), *branch.orelse, *after],
        )
    elif after and not isinstance(branch.body[-1], EXITS):
        for count in sorted({1, 2, len(after)}):
            yield (
                "missing-else",
                after[0],
                [*before, with_fields(branch, orelse=after[:count]), *after[count:]],
            )


def _indentation_changes(before: Block, compound: ast.For | ast.While | ast.If, after: Block) -> BlockChanges:
    """Move statements into or out of a loop or an `if`."""
    is_loop = isinstance(compound, LOOPS)
    last_field = "orelse" if compound.orelse else "body"
    inside: Block = getattr(compound, last_field)

    def with_block(*statements: ast.stmt, field: str = last_field) -> ast.stmt:
        return with_fields(compound, **{field: list(statements) or [fill("pass", compound)]})

    for cut in reversed(range(max(len(inside) - MAX_MOVE, 0), len(inside))):
        loop_cause = "return-in-loop" if isinstance(inside[cut], ast.Return) else "indented-too-far"
        moved = [*before, with_block(*inside[:cut]), *inside[cut:], *after]
        yield loop_cause if is_loop else "inside-if", inside[cut], moved
    if not isinstance(inside[-1], EXITS):  # A line that is moved in behind an exit would never run.
        for count in range(1, min(len(after), MAX_MOVE) + 1):
            if is_loop and isinstance(after[count - 1], LOOPS):  # Nesting two loops is another algorithm.
                break
            moved = [*before, with_block(*inside, *after[:count]), *after[count:]]
            yield "not-indented" if is_loop else "outside-if", after[0], moved
    if is_loop:
        body = compound.body
        for i, line in enumerate(body):
            if isinstance(line, ast.Assign):
                without_line = with_block(*body[:i], *body[i + 1 :], field="body")
                yield "reset-in-loop", line, [*before, line, without_line, *after]
        for line in before[-MAX_MOVE - 1 :]:
            if isinstance(line, ast.Assign):
                yield "not-reset", line, [*before, with_block(line, *body, field="body"), *after]
