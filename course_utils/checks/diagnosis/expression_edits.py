"""Edits that may undo a slip inside one expression."""

import ast
import builtins
from ast import unparse
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from course_utils.checks.syntax_tree import literal_value, with_fields

Edits = Iterator[tuple[str, str]]  # A cause without `slip.`, and the code to put in the expression's place.

SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.MatMult: "@",
    ast.Pow: "**", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
# By cause: an operator, and those that may have been meant.
OPERATORS = {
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
    "wrong-operator": {"*": ["/", "+"], "/": ["*", "-"], "+": ["*"], "-": ["/"], "^": ["**"]},
}  # fmt: skip
# By cause: groups of functions or attributes, that are easy to confuse.
SIMILAR_NAMES = {
    "append-or-extend": ["append extend"],
    "strips-characters": ["lstrip strip removeprefix"],
    "values-or-indices": ["values indices", "max argmax", "amax argmax", "sort argsort"],
    "wrong-function": [
        "min max", "amin amax", "argmin argmax", "sum mean", "log log2 log10", "exp exp2", "any all",
        "cat stack", "softmax log_softmax", "startswith endswith", "zeros ones", "zeros_like ones_like",
        "keys values items", "nll_loss cross_entropy", "inv pinv", "inverse pinverse", "rand randn",
        "sum cumsum", "view reshape", "unsqueeze squeeze", "list set", "mm matmul", "dot matmul",
    ],
}  # fmt: skip
# Methods whose brackets are easy to forget.
METHODS = "clone copy item items tolist encode exp log bool float long t keys".split()  # noqa: SIM905


class Scope(NamedTuple):
    """The names that an edit may use inside a function."""

    parameters: Sequence[str]
    variables: Sequence[str]  # These include the parameters.
    nullable: Sequence[str] = ()  # The variables that start as `None`.


def expression_edits(node: ast.expr, parent: ast.AST, scope: Scope) -> Edits:
    """Yield every edit of one expression."""
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) and not isinstance(node, ast.Tuple):
        return
    for edits in (_operator_edits, _name_edits, _constant_edits, _order_edits, _shape_edits, _call_edits):
        yield from edits(node, parent, scope)
    if node is getattr(parent, "test", None) and isinstance(node, ast.Name) and node.id in scope.nullable:
        yield "truthiness", f"{node.id} is not None"
    if isinstance(parent, ast.For) and node is parent.iter and isinstance(node, ast.Name):
        yield "changed-list", f"{node.id}.copy()"


def _operator_edits(node: ast.expr, parent: ast.AST, scope: Scope) -> Edits:
    match node:
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in SYMBOLS:
            a, symbol, b = f"({unparse(left)})", SYMBOLS[type(op)], f"({unparse(right)})"
            for cause, others in OPERATORS.items():
                yield from ((cause, f"{a} {other} {b}") for other in others.get(symbol, []))
            if symbol in ("==", "!="):
                yield "list-for-tuple", f"{_list_to_tuple(a)} {symbol} {_list_to_tuple(b)}"
            if symbol in ("==", "!=") and "nan" in b.lower():
                yield "equals-nan", f"{a} {'!=' if symbol == '==' else '=='} {a}"
            if symbol in ("-", "/", "@", "in") or (symbol == "+" and not isinstance(right, ast.Constant)):
                yield "swapped", f"{b} {symbol} {a}"
            if isinstance(node, ast.BinOp):
                yield from (("precedence", text) for text in _regroup(left, symbol, right))
        case ast.BoolOp(op, values):
            word, texts = "and" if isinstance(op, ast.And) else "or", [f"({unparse(v)})" for v in values]
            yield "and-or", (" or " if word == "and" else " and ").join(texts)
            if unparse(values[0]) in scope.nullable:
                yield "truthiness", f" {word} ".join([f"{texts[0]} is not None", *texts[1:]])
        case ast.UnaryOp(ast.USub(), operand):
            yield "sign", unparse(operand)
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield "reversed-test", unparse(operand)
            if unparse(operand) in scope.nullable:
                yield "truthiness", f"{unparse(operand)} is None"
        case ast.IfExp(test, body, orelse):
            yield "reversed-test", f"({unparse(orelse)}) if {unparse(test)} else ({unparse(body)})"
            if isinstance(body, ast.BinOp):
                choice = ast.IfExp(test, body.right, orelse)
                yield "conditional-scope", unparse(ast.BinOp(body.left, body.op, choice))
    if node is getattr(parent, "value", None) and isinstance(parent, ast.Return | ast.Assign):
        yield "sign", f"-({unparse(node)})"


def _regroup(left: ast.expr, symbol: str, right: ast.expr) -> Iterator[str]:
    """Move the brackets, so that `(a + b) * c` becomes `a + (b * c)`, or the other way round."""
    if isinstance(left, ast.BinOp) and (inner := SYMBOLS.get(type(left.op))):
        yield f"({unparse(left.left)}) {inner} (({unparse(left.right)}) {symbol} ({unparse(right)}))"
    if isinstance(right, ast.BinOp) and (inner := SYMBOLS.get(type(right.op))):
        yield f"(({unparse(left)}) {symbol} ({unparse(right.left)})) {inner} ({unparse(right.right)})"


def _list_to_tuple(text: str) -> str:
    return f"(lambda x: tuple(x) if isinstance(x, list) else x){text}"


def _name_edits(node: ast.expr, parent: ast.AST, scope: Scope) -> Edits:
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    owner, dot, name = unparse(node).rpartition(".")
    is_called = node is getattr(parent, "func", None)
    if isinstance(node, ast.Name) and name in scope.variables:
        yield from (("wrong-variable", other) for other in scope.variables if other != name)
        if "mask" in name or isinstance(parent, ast.Subscript | ast.Call):
            yield "reversed-test", f"({name}.logical_not() if {name}.dtype == {name}.bool().dtype else None)"
        return
    for cause, groups in SIMILAR_NAMES.items():
        for group in (group for group in map(str.split, groups) if name in group):
            yield from ((cause, f"{owner}{dot}{other}") for other in group if other != name)
    if dot and not is_called and name in METHODS:
        yield "not-called", f"{owner}.{name}()"


def _constant_edits(node: ast.expr, parent: ast.AST, scope: Scope) -> Edits:
    value = literal_value(node)
    if isinstance(value, bool):
        yield "wrong-order" if getattr(parent, "arg", "") == "reverse" else "reversed-flag", str(not value)
    elif isinstance(value, int | float | str) and not isinstance(parent, ast.UnaryOp | ast.Expr):
        yield from (("hard-coded", name) for name in scope.parameters)
        if isinstance(value, int) and isinstance(parent, ast.Subscript) and value in (0, 1, -1):
            yield from _index_edits(value, parent)
        if isinstance(value, int):
            yield from (("off-by-one", str(value + step)) for step in (1, -1))
    elif value is None and _may_be_off_by_one(node, parent):
        yield from (("off-by-one", f"({unparse(node)}) {sign} 1") for sign in "+-")
    match node:
        case ast.Call(ast.Name("range"), [stop]):
            yield from (("off-by-one", f"range(1, ({unparse(stop)}) + {more})") for more in (0, 1))
        case ast.Call(ast.Name("enumerate"), [items]):
            yield "off-by-one", f"enumerate({unparse(items)}, 1)"


def _index_edits(value: int, subscript: ast.Subscript) -> Edits:
    if unparse(subscript.value).endswith((".shape", ".size()")):
        yield "first-for-last" if value >= 0 else "wrong-axis", "-1" if value >= 0 else "0"
    else:
        yield from (("wrong-end", str(other)) for other in (0, -1) if other != value and value != 1)


def _may_be_off_by_one(node: ast.expr, parent: ast.AST) -> bool:
    """Tell whether an expression is a bound, an index, a count or one side of a comparison."""
    if not isinstance(node, ast.Name | ast.BinOp | ast.Call | ast.Subscript):
        return False
    if isinstance(parent, ast.Call):
        takes_count = unparse(parent.func).endswith(("range", "topk", "kthvalue", "min", "max"))
        return takes_count and node in parent.args
    if isinstance(parent, ast.BinOp):
        return isinstance(parent.op, ast.Add | ast.Sub | ast.Mult | ast.Div)
    is_index = node is getattr(parent, "slice", None)
    return is_index or isinstance(parent, ast.Slice | ast.Compare | ast.AugAssign)


def _order_edits(node: ast.expr, *_: Any) -> Edits:
    match node:
        case ast.Tuple(items) | ast.List(items) | ast.Call(_, items) if not any(
            isinstance(item, ast.Slice | ast.Starred) for item in items
        ):
            for i in range(len(items) - 1):
                swapped = [*items[:i], items[i + 1], items[i], *items[i + 2 :]]
                field = "args" if isinstance(node, ast.Call) else "elts"
                yield "swapped", unparse(with_fields(node, **{field: swapped}))
    match node:
        case ast.Call(ast.Name("sorted") | ast.Attribute(_, "sort"), _, keywords):
            if not any(keyword.arg in ("reverse", "descending") for keyword in keywords):
                reverse = ast.keyword("reverse", ast.Constant(True))
                yield "wrong-order", unparse(ast.Call(node.func, node.args, [*keywords, reverse]))
        case ast.Subscript():
            text = unparse(node)
            for old, new in (("1:]", ":-1]"), (":-1]", "1:]"), ("1:, :]", ":-1, :]"), (":-1, :]", "1:, :]")):
                if text.endswith(old):
                    yield "wrong-end", text.removesuffix(old) + new


def _shape_edits(node: ast.expr, parent: ast.AST, _: Scope) -> Edits:
    match node:
        case ast.Attribute(matrix, "T" | "mT") | ast.Call(ast.Attribute(matrix, "t" | "transpose")):
            yield "transpose", unparse(matrix)
        case ast.Call(ast.Name("len"), [tensor]):
            yield "first-for-last", f"({unparse(tensor)}).shape[-1]"
        case ast.Subscript(tensor, index) if not isinstance(index, ast.Constant):
            last_index = unparse(index).strip("()").removeprefix(":, ")
            yield "first-for-last", f"({unparse(tensor)})[..., {last_index}]"
    is_factor = isinstance(parent, ast.Call) and node in parent.args and "matmul" in unparse(parent.func)
    if is_factor or isinstance(getattr(parent, "op", None), ast.MatMult) or isinstance(parent, ast.Return):
        yield "transpose", f"({unparse(node)}).T"
    if isinstance(parent, ast.BinOp | ast.Compare) and literal_value(node) is None:
        yield "missing-dimension", f"({unparse(node)}).unsqueeze(-1)"


def _call_edits(node: ast.expr, _: ast.AST, scope: Scope) -> Edits:
    match node:
        case ast.Call(ast.Name("sum" | "max" | "min" as name), [tensor], []):
            method = name if name == "sum" else f"a{name}"
            for axis in ("-1", "-1, keepdim=True", "dim, keepdim=True", "-2"):
                yield "python-reduction", f"({unparse(tensor)}).{method}({axis})"
    match node:
        case ast.Call(ast.Attribute(owner, "append"), [ast.Name(item)]):
            yield "shared-list", f"{unparse(owner)}.append(list({item}))"
        case ast.BinOp(ast.List([ast.List() | ast.BinOp() as row]), ast.Mult(), times):
            yield "shared-list", f"[{unparse(row)} for _ in range({unparse(times)})]"
        case ast.Call(ast.Attribute(_, "replace"), [_, _], []):
            yield "replaces-all", f"{unparse(node)[:-1]}, 1)"
        case ast.Call(ast.Name("max" | "sorted"), [_], keywords) if all(k.arg != "key" for k in keywords):
            yield "compares-not-lengths", f"{unparse(node)[:-1]}, key=len)"
        case ast.Call(ast.Name(function), [_, *_]) if function not in vars(builtins):
            for parameter in scope.parameters:
                yield "not-passed-on", f"{unparse(node)[:-1]}, {parameter}={parameter})"
