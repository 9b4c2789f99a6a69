"""A cell as top-level statements, each with the names that it sets and mentions."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# These magics only wrap ordinary Python.
WRAPPER = re.compile(r"^ *%%(time|capture|prun)\b.*|^%time +", re.MULTILINE)
OPENS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
DEFINES = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(?:type +)?(\w+) *[:=\[]", re.MULTILINE)
MAX_JOINED, MAX_BROKEN = 30, 20
EVERY_NAME = "*"  # What a star import binds.

_parser = threading.Lock()  # Python 3.11's `ast.parse` can fail when two threads are in it.
warnings.filterwarnings("ignore", module="<student>")


class Kind(Enum):
    """To run one of the first three is to bind a name, and nothing more."""

    FUNCTION = auto()  # with no decorator, and constants for defaults
    CONSTANT = auto()  # a name for a value that cannot change
    IMPORT = auto()
    OTHER = auto()
    BROKEN = auto()  # not valid Python


@dataclass(frozen=True)
class Statement:
    cell: int
    line: int
    last_line: int
    source: str
    kind: Kind
    binds: frozenset[str] = frozenset()
    mentions: frozenset[str] = frozenset()  # Global names, those in a function's body included.
    declares: frozenset[str] = frozenset()  # By `global`.
    modules: frozenset[str] = frozenset()  # That it imports, at any depth.
    is_definition: bool = False
    is_stub: bool = False
    error: str = ""
    error_line: str = ""

    @property
    def place(self) -> str:
        return f"cell {self.cell}, line {self.line}"


@lru_cache(maxsize=256)
def statements(source: str, cell: int = 0) -> tuple[Statement, ...]:
    """A statement that is not valid Python has an `error`, and does not take the rest of its cell with it.

    >>> [(s.line, s.kind.name, *s.binds) for s in statements("def f(:\\n    pass\\nEPS = 1e-9")]
    [(1, 'BROKEN', 'f'), (3, 'CONSTANT', 'EPS')]
    """
    source = WRAPPER.sub("", source)
    with _parser:
        try:
            return tuple(_parse(source, cell, 1))
        except UNPARSABLE:
            return tuple(_salvage(source.split("\n"), cell))


def syntax_tree(statement: Statement) -> ast.Module:
    """Parse a statement that has no `error`."""
    with _parser:
        return ast.parse(statement.source, "<student>")


def interface(source: str) -> frozenset[str]:
    """Return the names of the methods and attributes that some code defines.

    >>> sorted(interface("class Box:\\n    size = 1\\n    def __init__(self):\\n        self.items = max(a)"))
    ['__init__', 'items', 'size']
    """
    names: set[str] = set()
    trees = [syntax_tree(s) for s in statements(source) if not s.error]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        elif isinstance(node, ast.ClassDef):
            members = symtable.symtable(ast.unparse(node), "<student>", "exec").get_children()[-1]
            names |= {symbol.get_name() for symbol in members.get_symbols() if symbol.is_assigned()}
    return frozenset(names)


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
            yield _broken(lines[first : starts[at]], cell, first + 1, errors[0])


def _broken(lines: list[str], cell: int, first_line: int, error: Exception) -> Statement:
    text, offset = "\n".join(lines), min(getattr(error, "lineno", 1) or 1, len(lines)) - 1
    defined, reason = DEFINES.findall(text), getattr(error, "msg", "")
    return Statement(
        cell,
        first_line,
        first_line + len(lines) - 1,
        text,
        Kind.BROKEN,
        binds=frozenset(function or variable for function, variable in defined),
        mentions=frozenset(re.findall(r"\w+", text)),
        is_definition=any(function for function, _ in defined),
        error=f"{type(error).__name__} in cell {cell}, line {first_line + offset}: {reason}",
        error_line=lines[offset],
    )


def _parse(source: str, cell: int, first_line: int) -> list[Statement]:
    try:
        tree = ast.parse(source, "<student>")
    except SyntaxError:
        first_line += leading_blank_lines(source)
        with suppress(Exception):  # IPython's tokenizer fails in many ways on broken code.
            source = TransformerManager().transform_cell(source)
        tree = ast.parse(source, "<student>")
    lines, found = source.split("\n"), []
    for node in tree.body:
        top = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        bottom = node.end_lineno or top
        for part in _one_import_each(node):
            text = "\n".join(lines[top - 1 : bottom]) if isinstance(part, DEFINITIONS) else ast.unparse(part)
            found.append(_describe(part, text, cell, first_line + top - 1, first_line + bottom - 1))
    return found


def leading_blank_lines(source: str) -> int:
    """IPython drops these before it counts a cell's lines."""
    return source[: len(source) - len(source.lstrip())].count("\n")


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.Import([alias]) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    return [node]


def _describe(node: ast.stmt, text: str, cell: int, line: int, last_line: int) -> Statement:
    top, parts = symtable.symtable(text, "<student>", "exec"), list(ast.walk(node))
    inner = [symbol for table in _scopes(top) for symbol in table.get_symbols() if symbol.is_global()]
    mentions = {s.get_name() for s in (*top.get_symbols(), *inner) if s.is_referenced()}
    declares = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
    modules = {alias.name for part in parts if isinstance(part, ast.Import) for alias in part.names}
    modules |= {part.module for part in parts if isinstance(part, ast.ImportFrom) and part.module}
    if isinstance(node, DEFINITIONS):
        binds = {node.name}
    elif any(isinstance(part, ast.alias) and part.name == "*" for part in parts):
        binds = {EVERY_NAME}
    else:
        binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    return Statement(
        cell,
        line,
        last_line,
        text,
        _kind(node),
        frozenset(binds),
        frozenset(mentions | declares),
        frozenset(declares),
        frozenset(modules),
        is_definition=isinstance(node, DEFINITIONS),
        is_stub=isinstance(node, DEFINITIONS) and _is_stub(node),
    )


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _scopes(child)


def _kind(node: ast.stmt) -> Kind:
    match node:
        case ast.Import() | ast.ImportFrom():
            return Kind.IMPORT
        case ast.FunctionDef(decorator_list=[], args=arguments):
            defaults = filter(None, [*arguments.defaults, *arguments.kw_defaults])
            return Kind.FUNCTION if all(map(_is_constant, defaults)) else Kind.OTHER
        case ast.Assign(targets=[ast.Name()], value=value) if _is_constant(value):
            return Kind.CONSTANT
    return Kind.OTHER


def _is_constant(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _is_stub(node: ast.stmt) -> bool:
    """Nothing but docstrings, `pass`, `super().__init__()` and `raise NotImplementedError`."""
    if isinstance(node, ast.ClassDef) and node.bases and all(isinstance(s, ast.Pass) for s in node.body):
        return False  # It has all that it inherits.
    if isinstance(node, DEFINITIONS):
        return all(map(_is_stub, node.body))
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or ast.unparse(node) == "super().__init__()"
    return isinstance(node, ast.Pass) or ast.unparse(node).startswith("raise NotImplementedError")
