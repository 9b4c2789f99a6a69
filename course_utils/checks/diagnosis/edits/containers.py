"""Edits of indices, slices, tuples and lists."""

import ast
from itertools import combinations

from course_utils.checks.diagnosis.edits.site import Changes, Site
from course_utils.checks.diagnosis.kinds import Kind
from course_utils.checks.syntax_tree import fill, with_fields

SLICES = ("B[C:D]", "B[D:C]")
MAX_SWAPPED = 5  # In a longer list of items, no swap is tried.


def order_changes(site: Site) -> Changes:
    """Yield the swaps of two items or two arguments."""
    field = "args" if isinstance(site.node, ast.Call) else "elts"
    items = getattr(site.node, field, [])
    if isinstance(items, list) and len(items) <= MAX_SWAPPED:
        for i, j in combinations(range(len(items)), 2):
            swapped = list(items)
            swapped[i], swapped[j] = items[j], items[i]
            yield "swapped", with_fields(site.node, **{field: swapped})
    if isinstance(site.node, ast.DictComp):
        yield "swapped", with_fields(site.node, key=site.node.value, value=site.node.key)


def container_changes(site: Site) -> Changes:
    """Yield the changes to an index, a slice or the display of a container."""
    node = site.node
    match node:
        case ast.Attribute(matrix, "T" | "mT") | ast.Call(ast.Attribute(matrix, "t" | "transpose")):
            yield "transpose", matrix
            yield from site.become("transpose-all", "B.mT", b=matrix) if isinstance(node, ast.Call) else ()
        case ast.Attribute(_, "shape") if isinstance(site.parent, ast.Assign) and site.has_crashed:
            yield from site.become("unpacks-shape", "A[-2:]", "A[-3:]")
        case ast.Subscript(owner, index):
            yield from _subscript_changes(site, owner, index)
        case ast.Slice(lower, upper, step):
            yield from _slice_changes(site, lower, upper, step)
        case ast.BinOp(ast.List([ast.List() | ast.BinOp() as row]), ast.Mult(), times):
            yield from site.become("shared-list", "[B for _ in range(C)]", b=row, c=times)
        case ast.Tuple([_, _, *_]) | ast.List([_, _, *_]) if site.is_field("iter"):
            yield from site.become("missing-zip", "zip(*A)")
        case ast.SetComp() if not site.has_wrong_type or not isinstance(site.parent, ast.Return):
            yield "set-for-list", ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        case ast.GeneratorExp() if site.is_result:
            yield from site.become("needs-list", "list(A)")
        case ast.List([_]) if not isinstance(getattr(site.parent, "op", None), ast.Mult):
            for items in site.variables(Kind.LIST):
                yield from site.become("missing-repeat", "A * len(B)", b=items)
        case ast.List([]) if site.is_result:
            yield from site.become("wrong-start", "[[]]")
            yield from (change for other in site.variables(Kind.LIST) for change in _start_from(site, other))
    if isinstance(node, ast.Tuple | ast.List) and len(node.elts) <= MAX_SWAPPED:
        for i, item in enumerate(node.elts):
            rest = [*node.elts[:i], *node.elts[i + 1 :]]
            yield "needless-part", with_fields(node, elts=rest)
            if site.has_wrong_type and not isinstance(item, ast.Starred) and not site.is_field("slice"):
                yield "whole-for-part" if rest else "needless-wrapping", item


def _start_from(site: Site, other: ast.Name) -> Changes:
    if other.id in site.scope.parameters:
        yield from site.become("wrong-start", "list(B)", b=other)


def _subscript_changes(site: Site, owner: ast.expr, index: ast.expr) -> Changes:
    if isinstance(site.node.ctx, ast.Load):
        yield "needless-part", owner
        yield from [("index-for-item", index)] if isinstance(index, ast.Name) else []
        if site.kind_of(owner) & Kind.DICT and site.has_crashed:
            yield from site.become("missing-key", "B.get(C, 0)", "B.get(C)", b=owner, c=index)
    if site.has_wrong_type and site.kind_of(owner) & (Kind.SEQUENCE | Kind.TENSOR):
        match site.node:
            case ast.Subscript(items, ast.Tuple([start, end])) | ast.Subscript(
                ast.Subscript(items, start), end
            ):
                yield "index-for-slice", fill("B[C:D]", site.node, items, start, end)
        if site.kind_of(index) & Kind.INT:
            yield from site.become("index-for-slice", "B[:C]", "B[C:]", b=owner, c=index)
    if site.kind_of(owner) & Kind.STR and site.kind_of(index) & Kind.INT:  # One character is a string too.
        for other in site.variables(Kind.INT):
            yield from (("index-for-slice", fill(form, site.node, owner, index, other)) for form in SLICES)
    if site.kind_of(owner) & Kind.TENSOR:
        if site.kind_of(index) & Kind.TUPLE and not isinstance(index, ast.Tuple):
            yield from site.become("tuple-as-index", "B[list(C)]", b=owner, c=index)
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        dots, colon = fill("x[..., :]", index).slice.elts
        own = [part for part in parts if not (isinstance(part, ast.Slice) and not (part.lower or part.upper))]
        own = [part for part in own if getattr(part, "value", None) is not Ellipsis]
        for elts in ([dots, *own], [dots, *own, colon], own, [colon, *own]):
            if own and elts != parts:
                yield (
                    "indexes-wrong-axis",
                    with_fields(site.node, slice=with_fields(fill("()", index), elts=elts)),
                )


def _slice_changes(
    site: Site, lower: ast.expr | None, upper: ast.expr | None, step: ast.expr | None
) -> Changes:
    def between(lower: ast.expr | None, upper: ast.expr | None) -> ast.Slice:
        return with_fields(site.node, lower=lower, upper=upper)

    one, last = fill("1", site.node), fill("-1", site.node)
    if step:
        yield "wrong-step", with_fields(site.node, step=None)
    if lower and upper:
        yield "length-for-end", between(lower, fill("A + B", lower, upper))
        yield from (("wrong-slice", other) for other in (between(lower, None), between(None, upper)))
    elif bound := lower or upper:
        negated = fill("-A", bound)
        yield "wrong-slice", between(None, negated) if lower else between(negated, None)
        yield "wrong-slice", between(upper, lower)
        yield "wrong-slice", between(lower and negated, upper and negated)
        for start in site.variables(Kind.INT) if upper else ():
            yield "wrong-slice", between(start, fill("A + B", start, bound))
            yield "wrong-slice", between(start, upper)
    else:
        yield from (("wrong-slice", other) for other in (between(one, None), between(None, last)))
