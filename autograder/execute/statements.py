"""A student's cells as top-level statements, each with the names that it sets and needs."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# These magics only wrap ordinary Python.
WRAPPER = re.compile(r"\A\s*%%(time|capture|prun)\b.*|^%time +", re.MULTILINE)
OPENS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
DEFINES = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)", re.MULTILINE)
MAX_JOINED, MAX_BROKEN = 30, 20

_parser = threading.Lock()  # Python 3.11's `ast.parse` can fail when two threads are in it.
warnings.filterwarnings("ignore", module="<student>")


@dataclass(frozen=True)
class Statement:
    cell: int
    line: int
    source: str
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    called: frozenset[str] = frozenset()  # Used as a function, a type or a module.
    touches: frozenset[str] = frozenset()  # May be changed in place when the statement runs.
    changes: frozenset[str] = frozenset()  # May be changed when the function that it defines is called.
    is_definition: bool = False
    is_import: bool = False
    is_stub: bool = False
    error: str = ""


@lru_cache(maxsize=256)
def statements(source: str, cell: int = 0) -> tuple[Statement, ...]:
    """A statement that is not valid Python has an `error`, and does not take the rest of its cell with it."""
    source = WRAPPER.sub("", source)
    with _parser:
        try:
            return tuple(_parse(source, cell, 1))
        except UNPARSABLE:
            return tuple(_salvage(source.split("\n"), cell))


def _salvage(lines: list[str], cell: int) -> Iterator[Statement]:
    starts = sorted({0, len(lines)} | {i for i, line in enumerate(lines) if OPENS_STATEMENT.match(line)})
    at = broken = 0
    while at < len(starts) - 1:
        first, errors = starts[at], []
        if broken > MAX_BROKEN and not lines[first].startswith(("def ", "class ", "import ", "from ", "@")):
            at += 1  # Pasted output or prose, and trying every line of it would take minutes.
            continue
        # A decorator, a bracket or a string may run on past the next line that starts in the first column.
        for end in range(at + 1, min(at + MAX_JOINED, len(starts))):
            try:
                yield from _parse("\n".join(lines[first : starts[end]]), cell, first + 1)
                at = end
                break
            except UNPARSABLE as error:
                errors.append(error)
        else:
            at, broken = at + 1, broken + 1
            text, line = "\n".join(lines[first : starts[at]]), first + (getattr(errors[0], "lineno", 1) or 1)
            message = (
                f"{type(errors[0]).__name__} in cell {cell}, line {line}: {getattr(errors[0], 'msg', '')}"
            )
            yield Statement(cell, first + 1, text, frozenset(DEFINES.findall(text)), error=message)


def _parse(source: str, cell: int, first_line: int) -> list[Statement]:
    try:
        tree = ast.parse(source, "<student>")
    except SyntaxError:
        first_line += len(source) - len(source.lstrip("\n"))
        with suppress(Exception):  # IPython's tokenizer fails in many ways on broken code.
            source = TransformerManager().transform_cell(source)
        tree = ast.parse(source, "<student>")
    lines, found = source.split("\n"), []
    for node in tree.body:
        top = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        for part in _one_import_each(node):
            whole_lines = isinstance(part, DEFINITIONS)
            text = "\n".join(lines[top - 1 : node.end_lineno]) if whole_lines else ast.unparse(part)
            found.append(_describe(part, text, cell, first_line + top - 1))
    return found


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.Import([alias]) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    return [node]


def _describe(node: ast.stmt, text: str, cell: int, line: int) -> Statement:
    top = symtable.symtable(text, "<student>", "exec")
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    inner = [symbol for table in _scopes(top) for symbol in table.get_symbols() if symbol.is_global()]
    reads = {s.get_name() for s in (*top.get_symbols(), *inner) if s.is_referenced()}
    declared = {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds = {"*"}
    if isinstance(node, ast.AugAssign):
        reads |= binds
    is_definition = isinstance(node, DEFINITIONS)
    changed = frozenset((set(_changed(node)) & reads) | declared)
    return Statement(
        cell,
        line,
        text,
        frozenset({node.name} if isinstance(node, DEFINITIONS) else binds),
        frozenset(reads),
        frozenset(set(_called(node)) & reads),
        touches=frozenset() if is_definition else changed,
        changes=changed if is_definition else frozenset(),
        is_definition=is_definition,
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
        is_stub=is_definition and _is_stub(node),
    )


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _scopes(child)


def _changed(node: ast.stmt) -> Iterator[str]:
    """`x[i] = ...`, `x.a = ...`, and a call whose result is dropped, as in `x.append(1)` or `fill(x)`."""
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute | ast.Subscript) and not isinstance(part.ctx, ast.Load):
            yield _root(part)
        elif isinstance(part, ast.Expr) and isinstance(call := part.value, ast.Call):
            if isinstance(call.func, ast.Attribute):
                yield _root(call.func)
            if _root(call.func) not in ("print", "display", "check"):
                yield from (argument.id for argument in call.args if isinstance(argument, ast.Name))


def _called(node: ast.stmt) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute):
            yield _root(part)
        elif isinstance(part, ast.keyword) and part.arg in ("key", "dtype"):
            yield _root(part.value)
        elif isinstance(part, ast.Call):
            yield _root(part.func)
            takes_a_type = getattr(part.func, "attr", getattr(part.func, "id", ""))
            if takes_a_type in ("isinstance", "map", "filter", "defaultdict", "to", "astype"):
                yield from (
                    name.id for arg in part.args for name in ast.walk(arg) if isinstance(name, ast.Name)
                )


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_stub(node: ast.stmt) -> bool:
    """Nothing but docstrings, `pass`, `super().__init__()` and `raise NotImplementedError`."""
    if isinstance(node, DEFINITIONS):
        return all(map(_is_stub, node.body))
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or ast.unparse(node) == "super().__init__()"
    return isinstance(node, ast.Pass) or ast.unparse(node).startswith("raise NotImplementedError")
