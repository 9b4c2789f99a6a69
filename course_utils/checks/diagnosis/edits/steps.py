"""Edits that add a step to a value: a conversion, a copy, a dimension, or a part of a formula."""

import ast

from course_utils.checks.diagnosis.edits.site import Changes, Site, called_name
from course_utils.checks.diagnosis.kinds import Kind

Table = list[tuple[Kind, str, str]]  # The kinds of value, a cause, and templates separated by semicolons.

# These are tried on every value of their kinds.
STEPS: Table = [
    (Kind.FLOATS | Kind.NUMBER, "missing-root", "A ** 0.5"),
    (Kind.FLOATS | Kind.FLOAT, "missing-square", "A * A"),
    (Kind.FLOATS, "missing-log", "A.log()"),
    (Kind.FLOAT, "missing-log", "_math.log(A)"),
    (Kind.FLOATS, "missing-exp", "A.exp()"),
    (Kind.FLOATS, "missing-clamp", "A.clamp(min=0)"),
    (Kind.STR, "missing-encode", "A.encode()"),
    (Kind.TENSOR, "missing-dimension", "A.unsqueeze(-1)"),
    (Kind.TENSOR, "transpose", "A.mT"),
    (Kind.LIST, "reversed-list", "A[::-1]"),
    (Kind.LIST, "repeats", "list(dict.fromkeys(A))"),
    (Kind.LIST | Kind.SET, "missing-sort", "sorted(A)"),
]
# These are tried if a type or a shape is wrong.
CONVERSIONS: Table = [
    (Kind.PAIR, "values-and-indices", "A.values; A.indices"),
    (Kind.TENSOR, "missing-dimension", "A.unsqueeze(-2); A.unsqueeze(0)"),
    (Kind.TENSOR, "extra-dimension", "A.squeeze(-1); A.squeeze(0); A.squeeze(-2)"),
    (Kind.TENSOR, "missing-sum", "A.sum(-1); A.mean(0); A.mean()"),
    (Kind.TENSOR, "needs-plain-value", "A.tolist()"),
    (Kind.TENSOR, "needs-flattening", "A.flatten(); A.flatten(0, -2)"),
    (Kind.FLOATS | Kind.IDS, "mask-not-bool", "A.bool()"),
    (Kind.FLOATS | Kind.MASK, "needs-integers", "A.long()"),
    (Kind.FLOAT, "needs-integers", "int(A)"),
    (Kind.NUMBER | Kind.LIST, "needs-tensor", "_torch.tensor(A)"),
    (Kind.LIST, "needs-tensor", "_torch.stack(A)"),
    (Kind.LIST | Kind.ITERATOR, "needs-tuple", "tuple(A)"),
    (Kind.TUPLE | Kind.BYTES | Kind.SET | Kind.ITERATOR | Kind.OTHER | Kind.DICT, "needs-list", "list(A)"),
    (Kind.INT | Kind.STR | Kind.TUPLE, "needs-wrapping", "[A]; (A,)"),
    (Kind.INT, "needs-bytes", "bytes([A])"),
    (Kind.LIST, "needs-bytes", "bytes(A)"),
    (Kind.BYTES, "missing-decode", "A.decode(errors='replace')"),
    (Kind.NUMBER, "needs-text", "str(A)"),
    (Kind.SEQUENCE, "missing-len", "len(A)"),
    (Kind.LIST | Kind.TUPLE, "whole-for-part", "A[0]; A[1]; A[-1]"),
    (Kind.LIST, "whole-for-part", "[item[0] for item in A]; [item[1] for item in A]"),
]
# These are tried on what a loop runs over.
LOOP_STEPS: Table = [
    (Kind.DICT, "missing-items", "A.values()"),
    (Kind.INT, "missing-range", "range(A)"),
    (Kind.LIST, "changed-list", "A.copy()"),
    (Kind.OTHER | Kind.ITERATOR, "reversed-list", "list(A)[::-1]"),
]
# These are tried after an error: on a loop that takes two names, and on one whose variable is an index.
LOOP_PAIRS: Table = [
    (Kind.DICT, "missing-items", "A.items()"),
    (Kind.SEQUENCE | Kind.TENSOR, "missing-enumerate", "enumerate(A)"),
]
LOOP_INDICES: Table = [(Kind.SEQUENCE | Kind.TENSOR, "missing-range", "range(len(A))")]
# These are tried on a whole result, and on each side of a division.
FORMULA_STEPS: Table = [
    (Kind.FLOATS | Kind.NUMBER, "sign", "-A"),
    (Kind.FLOATS | Kind.NUMBER, "missing-factor", "A * 2; A / 2"),
    (Kind.FLOATS | Kind.FLOAT, "complement", "1 - A"),
]
COPIES: Table = [
    (Kind.TENSOR, "missing-copy", "A.clone()"),
    (Kind.LIST | Kind.DICT | Kind.SET, "missing-copy", "A.copy()"),
]


def step_changes(site: Site) -> Changes:
    """Yield the changes that pass a value through one more operation."""
    node, parent = site.node, site.parent
    if isinstance(node, ast.Constant | ast.Starred | ast.Slice) or isinstance(parent, ast.Expr):
        return
    tables = _loop_tables(site) if site.is_field("iter") else []
    if isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and not isinstance(parent, ast.Subscript):
        tables += [COPIES] if isinstance(parent, ast.Assign | ast.Tuple | ast.Call | ast.List) else []
    if site.is_result or isinstance(getattr(parent, "op", None), ast.Div) or isinstance(parent, ast.Tuple):
        tables.append(FORMULA_STEPS)
    if _is_worth_a_step(site):
        tables += [STEPS, CONVERSIONS] if site.has_wrong_type and not _only_compared(site) else [STEPS]
        if site.is_a(Kind.FLOATS) and isinstance(node, ast.Call):
            axis = "dim" if "dim" in site.scope.parameters else "-1"
            yield from site.become("missing-sum", f"A.sum({axis}, keepdim=True)")
        # Only the exercise can say that a tensor holds logits, and it does so by a parameter's name.
        if site.is_a(Kind.FLOATS) and {"logits", "step", "queries"} & set(site.scope.parameters):
            yield from site.become("missing-softmax", "A.softmax(-1)")
            yield from site.become("missing-log-softmax", "A.log_softmax(-1)")
    for kinds, cause, templates in (row for table in tables for row in table):
        if site.is_a(kinds):
            yield from site.become(cause, *templates.split("; "))


def _loop_tables(site: Site) -> list[Table]:
    target = site.parent.target
    if site.run.crashed_lines and isinstance(target, ast.Tuple):
        return [LOOP_STEPS, LOOP_PAIRS]
    indices = (node.slice for node in ast.walk(site.scope.function) if isinstance(node, ast.Subscript))
    is_index = any(
        ast.unparse(target) == getattr(node, "id", "") for index in indices for node in ast.walk(index)
    )
    return [LOOP_STEPS, LOOP_INDICES] if site.run.crashed_lines and is_index else [LOOP_STEPS]


def _only_compared(site: Site) -> bool:
    """Tell whether a value is tested for equality. A conversion there would only switch the test off."""
    return isinstance(site.parent, ast.Compare) and isinstance(site.parent.ops[0], ast.Eq | ast.NotEq)


def _is_worth_a_step(site: Site) -> bool:
    """Leave out a value whose step would be tried elsewhere too, or whose shape alone is used."""
    name, scope = getattr(site.node, "id", ""), site.scope
    if name in scope.assigned and scope.reads[name] == 1 == scope.writes[name]:
        return site.has_crashed
    is_measured = getattr(site.parent, "attr", "") in ("shape", "size", "dtype", "device", "append", "extend")
    return not (is_measured or called_name(site.parent).endswith("_like"))


def value_changes(site: Site) -> Changes:
    """Yield the changes that bring in one of the function's variables, for the value or beside it."""
    node = site.node
    is_computed = isinstance(node, ast.BinOp | ast.Call | ast.Subscript)
    if is_computed and not isinstance(site.parent, ast.Expr | ast.Return):
        yield from (("wrong-value", other) for other in site.variables(site.kind & ~Kind.OTHER))
    may_be_size = site.is_result or isinstance(getattr(site.parent, "op", None), ast.Div)
    if (
        may_be_size
        and site.is_a(Kind.INT)
        and not isinstance(node, ast.Constant)
        and called_name(node) != "len"
    ):
        for items in site.variables(Kind.SEQUENCE | Kind.DICT | Kind.SET):
            yield from site.become("wrong-value", "len(B)", b=items)
        for tensor in site.variables(Kind.TENSOR):
            if tensor.id in site.scope.parameters:
                yield from site.become("wrong-value", "B.shape[-1]", b=tensor)
    is_open = site.is_result or isinstance(site.parent, ast.Call | ast.Slice | ast.Compare | ast.Subscript)
    for other in site.variables(Kind.NUMBER | Kind.FLOATS | Kind.SEQUENCE) if is_open else ():
        is_unused, kind = other.id in site.scope.unused, site.kind_of(other)
        if not (is_unused or (site.is_result and other.id in site.scope.parameters)):
            continue
        if site.is_a(Kind.NUMBER | Kind.FLOATS | Kind.IDS) and kind & (Kind.NUMBER | Kind.FLOATS):
            yield from site.become("missing-term", "A + B", "A - B", "A * B", "A / B", b=other)
        if site.is_a(Kind.INT) and kind & Kind.INT:
            yield from site.become("missing-limit", "min(A, B)", b=other)
        if site.kind & kind & Kind.SEQUENCE:
            yield from site.become("missing-term", "A + B", "B + A", b=other)
        if site.is_a(Kind.LIST) and kind & Kind.INT:
            yield from site.become("missing-term", "A[:B]", "A + [B]", "[B] + A", b=other)
