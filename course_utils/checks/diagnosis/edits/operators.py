"""Edits of operators: in arithmetic, in comparisons and in conditions."""

import ast

from course_utils.checks.diagnosis.edits.site import Changes, Site, called_name
from course_utils.checks.diagnosis.kinds import Kind
from course_utils.checks.syntax_tree import fill, literal_value, with_fields

SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.MatMult: "@",
    ast.Pow: "**", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
# By cause: an operator, and those that may have been meant.
OPERATORS = {
    "caret-for-power": {"^": ["**"]},
    "division": {"/": ["//"], "//": ["/"]},
    "elementwise-or-matrix": {"*": ["@"], "@": ["*"]},
    "is-for-equals": {"is": ["=="], "is not": ["!="]},
    "boundary": {"<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"]},
    "reversed-test": {
        "<": [">", ">="], "<=": [">", ">="], ">": ["<", "<="], ">=": ["<", "<="], "==": ["!="], "!=": ["=="],
        "is": ["is not"], "is not": ["is"], "in": ["not in"], "not in": ["in"],
    },
    "and-or": {"&": ["|"], "|": ["&"]},
    "sign": {"+": ["-"], "-": ["+"]},
    "wrong-operator": {
        "*": ["/", "+", "**", "//"], "/": ["*", "-"], "+": ["*", "|"], "-": ["/"], "**": ["*"], "%": ["//"],
        "//": ["%", "*"], "==": [">=", "<=", "in"], "!=": ["<", ">", "not in"], "in": ["=="],
        "not in": ["!="], ">": ["!="], "<": ["!="], ">=": ["=="], "<=": ["=="],
    },
}  # fmt: skip
AS_TUPLE = "(lambda x: tuple(x) if isinstance(x, list) else x)"


def operator_changes(site: Site) -> Changes:
    """Yield the changes to an operator, and to the way its operands are grouped."""
    match site.node:
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in SYMBOLS:
            yield from _binary_changes(site, left, SYMBOLS[type(op)], right)
        case ast.Compare(_, ops):  # A chain such as `0 <= i < n`.
            for i, op in enumerate(ops):
                for other in OPERATORS["boundary"].get(SYMBOLS[type(op)], []):
                    new = fill(f"A {other} A", site.node).ops
                    yield "boundary", with_fields(site.node, ops=[*ops[:i], *new, *ops[i + 1 :]])
        case ast.BoolOp(op, values):
            yield from _condition_changes(site, op, values)
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            yield "sign", operand
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield "reversed-test", operand
            yield from (
                site.become("python-on-tensor", "~B", b=operand) if site.kind_of(operand) & Kind.MASK else ()
            )
        case ast.IfExp(_, body, orelse):
            yield "reversed-test", with_fields(site.node, body=orelse, orelse=body)
            yield from (("needless-condition", branch) for branch in (body, orelse))
            if isinstance(body, ast.BinOp):
                yield "conditional-scope", with_fields(body, right=with_fields(site.node, body=body.right))
    yield from _truth_changes(site)


def _binary_changes(site: Site, left: ast.expr, symbol: str, right: ast.expr) -> Changes:
    def become(cause: str, *templates: str) -> Changes:
        return site.become(cause, *templates, b=left, c=right)

    for cause, others in OPERATORS.items():
        yield from become(cause, *(f"B {other} C" for other in others.get(symbol, [])))
    if symbol in ("==", "!=", "in", "not in") and (site.kind_of(left) | site.kind_of(right)) & Kind.LIST:
        yield from become("list-for-tuple", f"{AS_TUPLE}(B) {symbol} {AS_TUPLE}(C)")
    if symbol in ("==", "!=") and "nan" in ast.unparse(right).lower():
        yield from become("equals-nan", "B != B" if symbol == "==" else "B == B")
    if symbol == "in" and site.kind_of(right) & Kind.STR:
        yield from become("anywhere-for-start", "C.startswith(B)")
    is_joined = symbol == "+" and not site.is_a(Kind.NUMBER | Kind.TENSOR)
    if is_joined or symbol in ("-", "/", "//", "@", "in", "**"):
        yield from become("swapped", f"C {symbol} B")
    if isinstance(site.node, ast.BinOp):
        is_by_one = symbol in "+-" and literal_value(right) == 1 and site.is_a(Kind.INT | Kind.IDS)
        yield from (("precedence", regrouped) for regrouped in _regroup(site.node))
        yield from (("needless-part", operand) for operand in (left, right) if not is_by_one)
    if symbol == "^":
        yield "caret-for-power", _as_power(site.node)
    if symbol == "*":
        for mask, other in ((left, right), (right, left)):
            if site.kind_of(mask) & Kind.TENSOR and "inf" in ast.unparse(other):
                yield from site.become("zero-times-infinity", "_torch.where(B != 0, C, 0)", b=mask, c=other)


def _as_power(node: ast.BinOp) -> ast.BinOp:
    """Read `^` as a power. It binds more loosely than `**`, so `a / b ^ 2` must become `a / (b ** 2)`."""
    left, right = node.left, node.right
    if isinstance(left, ast.BinOp):
        return with_fields(left, right=_as_power(with_fields(node, left=left.right)))
    if isinstance(right, ast.BinOp):
        return with_fields(right, left=_as_power(with_fields(node, right=right.left)))
    return with_fields(node, op=ast.Pow())


def _regroup(node: ast.BinOp) -> list[ast.BinOp]:
    """Move the brackets, so that `(a + b) * c` becomes `a + (b * c)`, or the other way round."""
    found, left, right = [], node.left, node.right
    if isinstance(left, ast.BinOp):
        found.append(with_fields(left, right=with_fields(node, left=left.right)))
        found.append(with_fields(left, left=with_fields(node, left=left.left)))
        if isinstance(inner := left.right, ast.BinOp):  # `a + b * c + d` for `(a + b) * c + d`, and so on.
            found.append(
                with_fields(left, right=with_fields(inner, right=with_fields(node, left=inner.right)))
            )
    if isinstance(right, ast.BinOp):
        found.append(with_fields(right, left=with_fields(node, right=right.left)))
    return found


def _condition_changes(site: Site, op: ast.boolop, values: list[ast.expr]) -> Changes:
    is_and = isinstance(op, ast.And)
    yield "and-or", with_fields(site.node, op=ast.Or() if is_and else ast.And())
    for i, value in enumerate(values):
        others = [*values[:i], *values[i + 1 :]]
        yield "needless-condition", with_fields(site.node, values=others) if others[1:] else others[0]
        if i and site.has_crashed:
            yield "late-guard", with_fields(site.node, values=[value, *others])
    first, last = values[0], values[-1]
    if site.has_crashed and site.run.symptom == "slip.python-on-tensor":
        yield from site.become("python-on-tensor", "B & C" if is_and else "B | C", b=first, c=last)
    if not is_and and len(values) == 2:
        if _may_be_none(site, first):
            yield from site.become("truthiness", "C if B is None else B", b=first, c=last)
        if isinstance(first, ast.Compare) and not isinstance(last, ast.Compare):
            yield (
                "bare-alternative",
                with_fields(site.node, values=[first, with_fields(first, comparators=[last])]),
            )


def _may_be_none(site: Site, node: ast.expr) -> bool:
    name = getattr(node, "id", "")
    is_optional = name in site.scope.nullable or site.run.kinds.of_variable[name] & Kind.NONE
    is_tensor_argument = name in site.scope.parameters and site.kind_of(node) & Kind.TENSOR
    return bool(is_optional or is_tensor_argument or called_name(node) == "get")


def _truth_changes(site: Site) -> Changes:
    """Yield the changes to a value that is used as a condition or as a mask."""
    node, parent = site.node, site.parent
    is_negated = isinstance(getattr(parent, "op", None), ast.Not)
    is_filter = isinstance(parent, ast.comprehension) and node in parent.ifs
    is_tested = site.is_field("test") or is_filter or is_negated or isinstance(parent, ast.BoolOp)
    if is_tested and not site.is_a(Kind.BOOL) and _may_be_none(site, node):
        yield from site.become("truthiness", "A is not None")
    is_condition = site.is_a(Kind.BOOL) or not isinstance(parent, ast.BoolOp)  # `a or b` may choose a value.
    if is_tested and is_condition and not is_negated and not isinstance(node, ast.Compare | ast.UnaryOp):
        yield from site.become("reversed-test", "not A")
    if isinstance(parent, ast.BoolOp) and not site.is_a(Kind.BOOL):  # As in `a and b == c`.
        for other in (value for value in parent.values if isinstance(value, ast.Compare)):
            yield "bare-alternative", with_fields(other, left=node)
    if site.is_field("test") and site.has_crashed:
        for item in (part for part in ast.walk(node) if isinstance(part, ast.Subscript)):
            if site.kind_of(item.value) & Kind.SEQUENCE and not isinstance(item.slice, ast.Slice):
                yield from site.become("missing-bound", "C < len(B) and A", b=item.value, c=item.slice)
    if is_filter:
        yield from site.become("needless-condition", "True")
    if site.is_a(Kind.MASK) and not isinstance(node, ast.Compare | ast.UnaryOp):
        yield from site.become("reversed-test", "~A")
