"""Edits of names and constants: a variable, a function or a number that is not the one that was meant."""

import ast
import builtins
import functools

from course_utils.checks.diagnosis.edits.site import Changes, Site, called_name
from course_utils.checks.diagnosis.kinds import Kind
from course_utils.checks.syntax_tree import literal_value, name_at, with_fields

# By cause: groups of functions or attributes that are easy to confuse.
SIMILAR_NAMES = {
    "append-or-extend": ["append extend", "add update"],
    "strips-characters": ["lstrip strip removeprefix"],
    "values-or-indices": ["values indices", "max argmax", "amax argmax", "sort argsort"],
    "wrong-triangle": ["triu tril"],
    "normal-for-uniform": ["rand randn", "rand_like randn_like"],
    "cat-or-stack": ["cat stack", "concat stack"],
    "wrong-base": ["log log2 log10", "exp exp2"],
    "view-for-reshape": ["view reshape"],
    "transpose-all": ["T mT"],
    "wrong-function": [
        "min max", "amin amax", "argmin argmax", "minimum maximum", "sum mean", "sum len",
        "mean max median", "mean amax", "any all", "softmax log_softmax",
        "softmax sigmoid", "log exp", "startswith endswith", "zeros ones empty", "find rfind index",
        "zeros_like ones_like empty_like", "keys values items", "nll_loss cross_entropy", "inv pinv",
        "inverse pinverse", "sum cumsum", "unsqueeze squeeze", "list set tuple sorted", "mm matmul bmm dot",
        "std var", "stdev pstdev variance", "pvariance variance", "gelu relu silu tanh", "sqrt rsqrt square",
        "abs relu", "floor ceil", "findall split", "gather take", "union intersection", "scatter scatter_add",
        "scatter_ scatter_add_", "repeat repeat_interleave expand", "match search fullmatch",
        "isalpha isalnum isdigit",
    ],
}  # fmt: skip
# Each set of kinds can stand in for one another without a certain error.
FAMILIES = (Kind.FLOATS | Kind.FLOAT, Kind.NUMBER | Kind.BOOL, Kind.IDS | Kind.INT, Kind.IDS | Kind.MASK,
            Kind.LIST | Kind.TUPLE | Kind.BYTES, Kind.DICT | Kind.SET | Kind.LIST)  # fmt: skip
TAKES_COUNT = ("range", "arange", "topk", "kthvalue", "min", "max", "triu", "tril", "enumerate", "narrow")
FILL_VALUES = ("0", "1", "-_math.inf", "_math.inf")


def name_changes(site: Site) -> Changes:
    """Yield the changes to the name of a variable, a function or an attribute."""
    match site.node:
        case ast.Name(name) if name in site.scope.variables:
            yield from _variable_changes(site, name)
        case ast.Name(name):
            for cause, other in _similar_names(name):
                yield from site.become(cause, other) if hasattr(builtins, other) else ()
        case ast.Attribute(owner, name):
            yield from ((cause, with_fields(site.node, attr=other)) for cause, other in _similar_names(name))
            if site.is_a(Kind.FUNCTION) and not site.is_field("func"):
                yield from site.become("not-called", "A()")
            if _is_self(owner):
                used = (node for node in ast.walk(site.path[0]) if isinstance(node, ast.Attribute))
                for other in sorted({node.attr for node in used if _is_self(node.value)} - {name}):
                    yield "wrong-variable", with_fields(site.node, attr=other)


def _is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"


@functools.cache
def _similar_names(name: str) -> list[tuple[str, str]]:
    """List the names that are easy to confuse with this one, each with its cause."""
    groups = [(cause, group.split()) for cause, groups in SIMILAR_NAMES.items() for group in groups]
    pairs = [(cause, other) for cause, group in groups if name in group for other in group if other != name]
    return list(dict.fromkeys(pairs))


def _variable_changes(site: Site, name: str) -> Changes:
    may_be_any = site.has_crashed or (site.has_wrong_type and site.is_result) or not site.kind
    may_be_any = may_be_any or called_name(site.parent) == "len"
    for other in site.variables(~Kind.UNKNOWN if may_be_any else _family(site.kind)):
        if other.id != name:
            yield "wrong-variable", other
    for unused in site.scope.unused:
        if not site.run.kinds.of_variable[unused]:
            yield "wrong-variable", name_at(unused, site.node)
    loops = [node for node in site.path if isinstance(node, ast.For)]
    is_counter = site.scope.writes[name] > 1 or any(getattr(loop.target, "id", "") == name for loop in loops)
    if is_counter and isinstance(site.parent, ast.Call | ast.Compare | ast.BinOp):
        for items in site.variables(Kind.DICT | Kind.SEQUENCE if site.is_a(Kind.INT) else Kind.DICT):
            yield from site.become("index-for-item", "B[A]", b=items)


def _family(kind: Kind) -> Kind:
    related = kind
    for family in FAMILIES:
        related |= family if kind & family else Kind.UNKNOWN
    return related


def constant_changes(site: Site) -> Changes:
    """Yield the changes to a constant, and to a count or an index that may be off by one."""
    node, parent, value = site.node, site.parent, literal_value(site.node)
    if isinstance(parent, ast.UnaryOp | ast.Expr) and value is not None:
        return
    if isinstance(value, bool):
        is_order = getattr(parent, "arg", "") in ("reverse", "descending", "largest")
        yield from site.become("wrong-order" if is_order else "reversed-flag", str(not value))
    elif isinstance(value, int | float | str | bytes):
        kind = Kind.STR if isinstance(value, str) else Kind.NUMBER
        yield from (("hard-coded", other) for other in site.variables(kind))
        if isinstance(value, int) and site.is_field("slice") and value in (0, 1, -1, -2):
            yield from _index_changes(site, value)
        elif isinstance(value, int) and _is_position(site):
            yield from site.become("off-by-one", str(value + 1), str(value - 1))
        elif isinstance(value, int | float) and not isinstance(parent, ast.AugAssign):  # Not a tally's step.
            others = [text for text in (*FILL_VALUES, "2", "0.5", "-1") if text != f"{value:g}"]
            yield from site.become("wrong-constant", *others)
        elif value in (" ", "", "\n", b" "):
            yield from site.become("wrong-constant", *map(repr, [b""] if value == b" " else ["", " ", "\n"]))
        elif value in ("sum", "mean", "none", "ignore", "strict", "ascii", "latin-1", "utf-16"):
            yield from site.become("wrong-constant", "'mean'", "'sum'", "'replace'", "'utf-8'", "'tanh'")
    elif isinstance(node, ast.Attribute) and called_name(node.value) == "finfo":
        yield from site.become("wrong-constant", "-_math.inf", "0")
    elif _is_infinity(node) and not isinstance(parent, ast.UnaryOp):
        yield from site.become("sign", "-A")
        yield from site.become("wrong-constant", "0.0")
    elif site.is_a(Kind.INT) and _is_position(site):
        yield from site.become("off-by-one", "A + 1", "A - 1")
    match node:
        case ast.Call(ast.Name("range"), [stop]):
            yield from site.become("off-by-one", "range(1, B)", "range(1, B + 1)", b=stop)
        case ast.Call(ast.Name("range"), [start, stop]):
            yield from site.become(
                "off-by-one", "range(B + 1, C + 1)", "range(B - 1, C - 1)", b=start, c=stop
            )
        case ast.Call(ast.Name("enumerate"), [items], []):
            yield from site.become("off-by-one", "enumerate(B, 1)", b=items)
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)) if site.is_a(Kind.INT | Kind.IDS):
            yield "off-by-one", left


def _is_infinity(node: ast.AST) -> bool:
    text = ast.unparse(node) if isinstance(node, ast.Attribute | ast.Call | ast.UnaryOp) else ""
    return text.lstrip("-") in ("math.inf", "torch.inf", "np.inf", "float('inf')", "float('-inf')")


def _index_changes(site: Site, value: int) -> Changes:
    owner = site.parent.value
    if getattr(owner, "attr", "") == "shape" or called_name(owner) == "size":
        yield from site.become("wrong-size", *(str(other) for other in (-1, -2, 0, 1) if other != value))
    elif site.kind_of(owner) & Kind.PAIR:
        yield from site.become("values-or-indices", str(1 - value))
    else:
        yield from site.become("wrong-index", *(str(other) for other in (0, -1, 1) if other != value))


def _is_position(site: Site) -> bool:
    """Tell whether an integer is a position, a length or a limit, and not a tally or a formula's factor."""
    depth = len(site.path) - 2
    while isinstance(getattr(site.path[depth], "op", None), ast.Add | ast.Sub):
        if isinstance(site.path[depth], ast.AugAssign):
            break
        depth -= 1
    match user := site.path[depth]:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return name in _position_names(site.scope.function)
        case ast.BinOp(_, ast.Mult()):
            return bool(site.kind_of(user) & Kind.SEQUENCE)
        case ast.BinOp(_, ast.Div()):
            return user.right is site.path[depth + 1] and literal_value(site.node) is None
        case ast.keyword(name):
            return name in ("diagonal", "start", "k")
        case ast.Tuple():
            return isinstance(site.path[depth - 1], ast.Subscript)
    return isinstance(user, ast.Slice | ast.Compare | ast.Subscript) or called_name(user) in TAKES_COUNT


def _position_names(function: ast.FunctionDef) -> set[str]:
    """Return the names that occur in an index, in a loop's condition, or in a count that a call is given."""
    places: list[ast.AST] = []
    for node in ast.walk(function):
        if isinstance(node, ast.Subscript | ast.While):
            places.append(node.slice if isinstance(node, ast.Subscript) else node.test)
        elif called_name(node) in (*TAKES_COUNT, "zeros", "ones", "full", "append"):
            places.append(node)
        elif isinstance(node, ast.BinOp) and isinstance(node.left, ast.List):
            places.append(node.right)
    return {node.id for place in places for node in ast.walk(place) if isinstance(node, ast.Name)}
