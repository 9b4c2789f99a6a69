"""Edits of a call: its axis, its options, the number and order of its arguments, or the call itself."""

import ast
import builtins
from typing import Any

from course_utils.checks.diagnosis.edits.site import Changes, Site, called_name
from course_utils.checks.diagnosis.kinds import Kind
from course_utils.checks.syntax_tree import fill, literal_value, with_fields

REDUCTIONS = dict.fromkeys("sum nansum mean max min amax amin argmax argmin logsumexp any all".split(), 0)  # noqa: SIM905
REDUCTIONS |= {"var": 0, "std": 0, "norm": 1, "vector_norm": 1, "kthvalue": 1}
# The position of `dim` among the arguments that follow the tensor. A reduction's `keepdim` comes next.
AXIS_POSITION = (
    REDUCTIONS
    | dict.fromkeys(["softmax", "log_softmax", "cumsum", "sort", "argsort", "cat", "concat", "stack"], 0)
    | dict.fromkeys(["gather", "scatter", "scatter_", "index_select", "squeeze", "unsqueeze", "size"], 0)
    | dict.fromkeys(["unflatten", "flatten", "unbind", "flip"], 0)
    | dict.fromkeys(["topk", "normalize", "cosine_similarity", "chunk", "split", "take_along_dim"], 1)
)
AXES = (-1, -2, 0, 1, -3)
RANDOM = ("multinomial", "rand", "randn", "randint", "uniform_", "exponential_", "bernoulli")
FACTORIES = ("zeros", "ones", "full", "empty", "tensor", "eye", "arange")
KEYWORD_ONLY = ("key", "generator", "approximate", "dtype", "ddof", "reverse", "default", "min")
TAKES_GROUP = ("cat", "concat", "stack", "hstack", "vstack", "tensor", "append", "add", "bytes", "sum")
VARIANCES = ("var", "std")
# By function: a cause, and an option that may be missing.
MISSING_OPTIONS = {
    "sorted": [("wrong-order", "reverse=True"), ("missing-option", "key=len")],
    "sort": [("wrong-order", "reverse=True"), ("wrong-order", "descending=True")],
    "argsort": [("wrong-order", "descending=True")],
    "topk": [("wrong-order", "largest=False")],
    "max": [("compares-not-lengths", "key=len")],
    "decode": [("missing-option", "errors='replace'")],
    "gelu": [("missing-option", "approximate='tanh'")],
    "Linear": [("missing-option", "bias=False")],
    "var": [("missing-option", "correction=0")],
    "std": [("missing-option", "correction=0"), ("missing-option", "ddof=1")],
    "triu": [("off-by-one", "diagonal=1")],
}


def is_torch_call(site: Site) -> bool:
    """Tell whether the node calls a tensor's method, or a function of a module such as `torch`."""
    function = site.node.func
    return isinstance(function, ast.Attribute) and not site.kind_of(function.value) & ~(
        Kind.TENSOR | Kind.OTHER
    )


def _is_method(site: Site) -> bool:
    function = site.node.func
    root = getattr(function, "value", None)
    while isinstance(root, ast.Attribute):
        root = root.value
    is_of_module = isinstance(root, ast.Name) and root.id not in (*site.scope.variables, "self")
    return isinstance(function, ast.Attribute) and not is_of_module


def _argument(call: ast.Call, position: int, *names: str) -> Any:
    by_name = next((keyword.value for keyword in call.keywords if keyword.arg in names), None)
    return call.args[position] if position < len(call.args) else by_name


def _with_argument(call: ast.Call, position: int, names: tuple[str, ...], text: str) -> ast.Call:
    if position < len(call.args):
        return with_fields(call, args=[*call.args[:position], fill(text, call), *call.args[position + 1 :]])
    others = [keyword for keyword in call.keywords if keyword.arg not in names]
    return with_fields(call, keywords=[*others, *fill(f"f({names[0]}={text})", call).keywords])


def _with_option(call: ast.Call, option: str, b: ast.AST | None = None) -> ast.Call:
    return with_fields(call, keywords=[*call.keywords, *fill(f"f({option})", call, b or call).keywords])


def axis_of(site: Site) -> str | None:
    """Return the text of a call's axis, "" if it has none, and None if the function takes none."""
    if (name := called_name(site.node)) not in AXIS_POSITION or not is_torch_call(site):
        return None
    axis = _argument(site.node, AXIS_POSITION[name] + (not _is_method(site)), "dim", "axis")
    return ast.unparse(axis) if axis else ""


def axis_changes(site: Site) -> Changes:
    """Yield the changes to a call's `dim` and `keepdim`."""
    call, name, axis = site.node, called_name(site.node), axis_of(site)
    if name in ("transpose", "swapaxes") and len(call.args) > 1:
        for pair in ("-2, -1", "-3, -2", "0, 1"):
            yield "wrong-axis", with_fields(call, args=[*call.args[:-2], *fill(f"f({pair})", call).args])
    if axis is None or (name == "size" and not axis):
        return
    position, reduces = AXIS_POSITION[name] + (not _is_method(site)), name in REDUCTIONS

    def with_keepdim(call: ast.Call, keeps: bool) -> ast.Call:
        return _with_argument(call, position + 1 + (name in VARIANCES), ("keepdim", "keepdims"), str(keeps))

    if reduces and axis:
        keeps = literal_value(_argument(call, position + 1 + (name in VARIANCES), "keepdim", "keepdims"))
        yield "needless-keepdim" if keeps else "missing-keepdim", with_keepdim(call, not keeps)
    if name in ("max", "min") and not axis:  # With a `dim`, these would return a pair.
        call = with_fields(call, func=with_fields(call.func, attr=f"a{name}"))
    missing = "" if axis else "bare-squeeze" if name == "squeeze" else "missing-axis"
    for other in (*(["dim"] if "dim" in site.scope.parameters else []), *map(str, AXES)):
        wrong = "wrong-size" if name == "size" else "fixed-axis" if other == "dim" else "wrong-axis"
        changed = _with_argument(call, position, ("dim", "axis"), other)
        if other != axis:
            yield missing or wrong, changed
        if reduces and not axis:
            yield missing, with_keepdim(changed, True)


def call_changes(site: Site) -> Changes:
    """Yield the changes to a call's arguments and options, and the ways to leave the call out."""
    call, name = site.node, called_name(site.node)
    if not isinstance(call, ast.Call):
        return
    given = {keyword.arg for keyword in call.keywords}
    for cause, option in MISSING_OPTIONS.get(name, []):
        if option.partition("=")[0] not in given:
            yield cause, _with_option(call, option)
    if name in RANDOM and "generator" not in given and "generator" in site.scope.variables:
        yield "missing-generator", _with_option(call, "generator=generator")
    if name == "rand_like" and call.args and "generator" in site.scope.variables:
        yield from site.become(
            "missing-generator", "_torch.rand(B.shape, generator=generator)", b=call.args[0]
        )
    if name in FACTORIES and "dtype" not in given and is_torch_call(site):
        yield from (
            ("missing-dtype", _with_option(call, f"dtype=_torch.{kind}")) for kind in ("long", "bool")
        )
        for tensor in site.variables(Kind.FLOATS):
            if tensor.id in site.scope.parameters:
                yield "missing-dtype", _with_option(call, "dtype=B.dtype", tensor)
    if isinstance(call.func, ast.Name) and not hasattr(builtins, name) and call.args:
        for parameter in site.scope.parameters:
            yield "not-passed-on", _with_option(call, f"{parameter}={parameter}")
    for keyword in call.keywords:
        others = [other for other in call.keywords if other is not keyword]
        if keyword.arg not in ("dim", "axis", "keepdim") and not site.has_crashed:
            yield "needless-option", with_fields(call, keywords=others)
        for other in {"min": ["max"], "max": ["min"]}.get(keyword.arg or "", []):
            yield "wrong-limit", with_fields(call, keywords=[*others, with_fields(keyword, arg=other)])
        for other in ("dim", "keepdim", "descending", "reverse", "key") if site.has_crashed else ():
            yield "no-such-keyword", with_fields(call, keywords=[*others, with_fields(keyword, arg=other)])
    yield from _count_changes(site)
    yield from _rewritten_calls(site)
    inputs = [call.func.value] if isinstance(call.func, ast.Attribute) and _is_method(site) else call.args[:2]
    if not isinstance(site.parent, ast.Expr):
        cause = "needless-softmax" if name in ("softmax", "log_softmax") else "needless-call"
        for operand in inputs:
            if site.has_wrong_type or site.kind_of(operand) & (site.kind | Kind.SEQUENCE | Kind.TENSOR):
                yield cause, operand
    if site.has_crashed and isinstance(call.func, ast.Attribute) and call.args:
        yield from site.become("not-a-function", "B[C]", b=call.func, c=call.args[0])


def _count_changes(site: Site) -> Changes:
    """Yield the changes to the number of a call's arguments."""
    call, arguments = site.node, site.node.args
    if called_name(call) == "range" and len(arguments) == 3:
        yield "wrong-step", with_fields(call, args=arguments[:2])
    if called_name(call) == "range" and len(arguments) == 2:
        yield "wrong-step", with_fields(call, args=[*arguments, fill("-1", call)])
    if called_name(call) == "enumerate" and len(arguments) == 1 and not call.keywords:
        yield from (
            ("missing-option", _with_option(call, "start=B", start)) for start in site.variables(Kind.INT)
        )
    if not site.has_crashed:
        return
    for count in range(2, len(arguments) + 1) if called_name(call) in TAKES_GROUP else ():
        together = with_fields(fill("()", call), elts=arguments[:count])
        yield "ungrouped-arguments", with_fields(call, args=[together, *arguments[count:]])
    for i, argument in enumerate(arguments):
        yield "argument-count", with_fields(call, args=[*arguments[:i], *arguments[i + 1 :]])
        if site.kind_of(argument) & (Kind.LIST | Kind.TUPLE):
            starred = fill("f(*A)", argument).args
            yield "argument-count", with_fields(call, args=[*arguments[:i], *starred, *arguments[i + 1 :]])
    for name in KEYWORD_ONLY if arguments else ():
        yield (
            "needs-keyword",
            _with_option(with_fields(call, args=arguments[:-1]), f"{name}=B", arguments[-1]),
        )
    if len(arguments) > 2:
        yield "argument-count", with_fields(call, args=arguments[:1])
    if not site.kind and all(site.kind_of(argument) for argument in arguments):  # This very call failed.
        for extra in [*site.variables(~Kind.FUNCTION), fill("-1", call), fill("1", call)]:
            for i in range(len(arguments) + 1):
                yield "argument-count", with_fields(call, args=[*arguments[:i], extra, *arguments[i:]])


def _rewritten_calls(site: Site) -> Changes:
    """Yield the changes that replace a call by another way of doing the same."""
    match site.node:
        case ast.Call(ast.Name("sum" | "max" | "min" as name), [tensor], []) if (
            site.kind_of(tensor) & Kind.TENSOR
        ):
            method = name if name == "sum" else f"a{name}"
            axes = ("-1", "-1, keepdim=True", "dim, keepdim=True", "-2")
            yield from site.become("python-reduction", *(f"B.{method}({axis})" for axis in axes), b=tensor)
        case ast.Call(ast.Name("len"), [tensor]) if site.kind_of(tensor) & Kind.TENSOR:
            yield from site.become("wrong-size", "B.shape[-1]", "B.shape[-2]", b=tensor)
        case ast.Call(ast.Attribute(tensor, "numel" | "dim"), []):
            yield from site.become("wrong-size", "B.shape[-1]", b=tensor)
        case ast.Call(ast.Attribute(items, "append"), [item]) if site.kind_of(item) & Kind.LIST:
            yield from site.become("shared-list", "B.append(list(C))", b=items, c=item)
        case ast.Call(ast.Attribute(items, "sort"), []) if site.is_a(Kind.NONE) and not isinstance(
            site.parent, ast.Expr
        ):
            yield "used-none", with_fields(fill("sorted(B)", site.node, items), keywords=site.node.keywords)
        case ast.Call(ast.Attribute(items, "insert"), [_, item]):
            yield from site.become("wrong-end", "B.append(C)", b=items, c=item)
        case ast.Call(ast.Attribute(_, "replace"), [_, _] as arguments, []):
            yield "replaces-all", with_fields(site.node, args=[*arguments, fill("1", site.node)])
        case ast.Call(ast.Attribute(text, "startswith"), [start]):
            yield from site.become("swapped", "C.startswith(B)", b=text, c=start)
        case ast.Call(ast.Attribute(items, "index"), [_]):
            yield from (("index-finds-first", position) for position in site.variables(Kind.INT))
        case ast.Call(ast.Attribute(_, name), [tensor]) if (
            name[0].isupper() and site.kind_of(tensor) & Kind.FLOATS
        ):
            yield from site.become("layer-for-function", "B(C)", b=with_fields(site.node, args=[]), c=tensor)
        case ast.Call(ast.Attribute(_, "hstack" | "vstack"), [parts]):
            yield from site.become("wrong-axis", "_torch.cat(B, -1)", "_torch.cat(B, -2)", b=parts)
        case ast.Call(ast.Attribute(ast.Name("math" | "np" | "numpy"), name), [tensor]) if (
            site.has_wrong_type
        ):
            yield from site.become("math-on-tensor", f"_torch.{name}(B)", b=tensor)
        case ast.Call(ast.Attribute(ast.Name("torch"), name), [number]) if site.has_crashed:
            yield from site.become("torch-on-plain", f"_math.{name}(B)", b=number)
        case ast.Call(ast.Attribute(tensor, "copy"), []) if site.has_crashed:
            yield from site.become("foreign-method", "B.clone()", b=tensor)
    match site.node:
        case ast.Call(ast.Attribute(owner, "max" | "min" as name), [*first, bound]) if site.has_wrong_type:
            limit = "min" if name == "max" else "max"
            yield from site.become("max-with-number", f"B.clamp({limit}=C)", b=(*first, owner)[0], c=bound)
        case ast.Call(ast.Attribute(items, "append"), [item]):
            yield from site.become("wrong-end", "B.insert(0, C)", b=items, c=item)
        case ast.Call(ast.Attribute(owner, name)) if name.endswith("_") and site.kind_of(owner) & Kind.TENSOR:
            yield "missing-copy", with_fields(site.node, func=with_fields(site.node.func, attr=name[:-1]))
