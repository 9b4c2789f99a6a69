"""Small changes to a reference solution. A change that the tests let through shows where they are blind."""

import ast
import copy
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import ndiff
from pathlib import Path
from types import CodeType

from autograder.authoring.audit import Bench
from course_utils.errors import CourseError

EQUIVALENT = Path("answers", "equivalent.toml")
MAX_ITERATIONS, ONCE_CAUGHT = 100_000, 1_000

OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
NAMES = {"min": "max", "max": "min", "amax": "amin", "argmax": "argmin", "sum": "mean", "mean": "sum"}


@dataclass(frozen=True)
class Mutant:
    change: str  # the line as it reads after the change, or "dropped: " and the line
    code: CodeType


def survivors(bench: Bench, candidates: list[Mutant]) -> dict[str, list[str]]:
    """The changes that go unnoticed, each with the names of those who miss it."""
    found = {}
    for mutant in candidates:
        caught = {
            "the public check": bench.public_failure(bench.define(mutant.code)),
            "the hidden tests": next(bench.hidden_failures(bench.define(mutant.code)), None),
        }
        if blind := [name for name, failure in caught.items() if not failure]:
            found[mutant.change] = blind
    return found


def equivalents(exercise: str, root: Path) -> dict[str, str]:
    """The changes that meet the contract too, each with its reason: by our record and the course's own."""
    recorded: dict[str, str] = {}
    for path in (Path(__file__).parents[1] / EQUIVALENT, root / EQUIVALENT):
        try:
            recorded |= tomllib.loads(path.read_text(encoding="utf-8-sig")).get(exercise, {})
        except FileNotFoundError:
            continue
        except ValueError as error:
            raise CourseError(f"{path}: {error}") from error
    return recorded


def mutants(source: str) -> list[Mutant]:
    tree = ast.parse(source)
    before, found = ast.unparse(tree).splitlines(), {}
    for original, replacement in changes(tree):
        # A memo entry makes deepcopy put the replacement wherever it meets the original.
        changed = ast.unparse(copy.deepcopy(tree, {id(original): replacement}))
        edits = [(line[0], line[2:].strip()) for line in ndiff(before, changed.splitlines())]
        if isinstance(replacement, ast.Pass):
            change = "dropped: " + next(text for sign, text in edits if sign == "-")
        else:
            change = next((text for sign, text in edits if sign == "+"), "")
        if change:
            guarded = ast.fix_missing_locations(_LoopGuard().visit(ast.parse(changed)))
            found[changed] = Mutant(change, compile(guarded, "<mutant>", "exec"))
    return list(found.values())


def changes(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node under this one with each thing that might stand in its place."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            if isinstance(child, ast.AST) and field not in ("annotation", "returns") and not is_docstring:
                yield from ((child, replacement) for replacement in replacements(child))
                if not isinstance(child, ast.Raise) and _number(child) is None:
                    yield from changes(child)


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    if (number := _number(node)) is not None:
        yield from (ast.Constant(number + step) for step in (1, -1))
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool | str):
        yield ast.Constant(not node.value if isinstance(node.value, bool) else node.value + "x")
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (_with(node, op=other()) for other in OPERATORS.get(type(node.op), []))
    elif isinstance(node, ast.Compare):
        for i, op in enumerate(node.ops):
            for other in OPERATORS.get(type(op), []):
                yield _with(node, ops=[*node.ops[:i], other(), *node.ops[i + 1 :]])
    elif isinstance(node, ast.Call):
        for keyword in node.keywords:
            yield _with(node, keywords=[other for other in node.keywords if other is not keyword])
        for axis in (arg for arg in node.args if isinstance(arg, ast.Name) and arg.id == "dim"):
            yield _with(node, args=[ast.Constant(-1) if arg is axis else arg for arg in node.args])
    elif isinstance(node, ast.Attribute) and node.attr in NAMES:
        yield _with(node, attr=NAMES[node.attr])
    elif isinstance(node, ast.Name) and node.id in NAMES:
        yield _with(node, id=NAMES[node.id])
    elif isinstance(node, ast.Break):
        yield ast.Continue()
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Pass):
        yield ast.Pass()


def _number(node: ast.AST) -> float | None:
    """The value of a literal such as 2 or -1."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return None if (value := _number(node.operand)) is None else -value
    if (
        isinstance(node, ast.Constant)
        and isinstance(node.value, int | float)
        and not isinstance(node.value, bool)
    ):
        return node.value
    return None


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


class _LoopGuard(ast.NodeTransformer):
    """Turns an endless `while` into an error, which counts as caught, as a time-out would in grading.

    After that the mutant is caught, and the other cases need not wait as long.
    """

    def visit_Module(self, node: ast.Module) -> ast.Module:
        self.generic_visit(node)
        node.body += ast.parse(f"_tank = [{MAX_ITERATIONS}]").body
        return node

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        self.generic_visit(node)
        fuel = f"_fuel_{node.lineno}"
        empty = f"_tank[0] = {ONCE_CAUGHT}; raise AssertionError('endless loop')"
        node.body[:0] = ast.parse(f"{fuel} -= 1\nif not {fuel}: {empty}").body
        return [*ast.parse(f"{fuel} = _tank[0]").body, node]
