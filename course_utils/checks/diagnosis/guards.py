"""Keep an edited copy of an answer from crashing or freezing the notebook in whose process it runs.

A blind edit can make code that no student would write: a list that holds itself, on which `torch.tensor`
overflows the stack, or a list that doubles in each iteration. So the copy checks each value that it stores,
and each size that it allocates. A `Meter` counts its work in steps, and stops it at a limit.
"""

import ast
import builtins
import itertools
import math
import operator
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from torch import Tensor

from course_utils.checks.student_code import JUMP_TO_ITSELF, CodeFilter, TimeLimitExceeded
from course_utils.checks.syntax_tree import fill, map_children, with_fields

Line = tuple[str, int]  # A file's name and a line number.

MAX_ITEMS, MAX_DEPTH, MAX_BITS = 300_000, 30, 4_000
ITEMS_PER_STEP = 10  # Running a line is one step, and so is storing this many items.
CONTAINERS = (list, tuple)
# These iterators can be endless, by themselves or over a list that grows.
ENDLESS_ITERATORS = (itertools.count, itertools.cycle, itertools.repeat, type(iter(int, 1)))
ITERATORS: tuple[type, ...] = (map, filter, zip, enumerate, type(iter([])), itertools.chain, itertools.islice)
SOLVERS = ("lstsq", "svd", "pinv", "pinverse", "eig", "eigh")
ENDLESS_NAMES = ("iter", "count", "cycle", "repeat")
STORING_METHODS = {"append", "extend", "insert"}
# The functions that allocate as many items as their arguments say.
ALLOCATING = {
    *"range bytes bytearray arange linspace eye zeros ones empty full rand randn randint randperm".split(),  # noqa: SIM905
    *"new_zeros new_ones new_empty new_full repeat repeat_interleave tile expand Embedding Linear".split(),  # noqa: SIM905
}


class Meter:
    """A context for one call of a copy. It counts steps, records the lines that run, and checks values."""

    def __init__(self, is_student_code: CodeFilter) -> None:
        self.is_student_code = is_student_code
        self.steps_per_call = self.steps = self.calls = self._last_step = 0
        self.lines: set[Line] = set()
        self._stored: Any = None

    def start(self, lines: set[Line], steps_per_call: int) -> None:
        """Count from 0, and add the lines that run to this set."""
        self.lines, self.steps_per_call, self.steps, self.calls = lines, steps_per_call, 0, 0

    def __enter__(self) -> None:
        self.calls += 1
        self._last_step = self.steps + self.steps_per_call
        self._previous_trace, self._recursion_limit = sys.gettrace(), sys.getrecursionlimit()
        sys.settrace(self._on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._previous_trace)
        sys.setrecursionlimit(self._recursion_limit)  # Some answers set it, and an edit may lower it.
        self._stored = None

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        if frame.f_globals is globals() or not self.is_student_code(frame.f_globals):
            return None
        frame.f_trace_opcodes = JUMP_TO_ITSELF in frame.f_code.co_code
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        if event != "exception":
            # The last value has been stored by now, so a list that holds itself shows here.
            stored, self._stored = self._stored, None
            self._spend(1 if stored is None else 1 + _count_items(stored) // ITEMS_PER_STEP)
        return self._on_line

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._last_step:
            raise TimeLimitExceeded

    def store(self, value: Any) -> Any:
        """Return a value that is about to be stored, and have it checked once it has been."""
        self._stored = value
        return self._counted(value) if type(value) in ITERATORS else value

    def limit(self, value: Any) -> Any:
        """Return the result of a call. An endless iterator is made to end, before `list` or `sum` gets it."""
        return self._counted(value) if isinstance(value, ENDLESS_ITERATORS) else value

    def _counted(self, items: Iterator[Any]) -> Iterator[Any]:
        """Count an iterator's items as steps, since `a.extend(map(abs, a))` never ends and runs no line."""
        for item in items:
            self._spend(1)
            yield item

    def sizes(self, *arguments: Any) -> tuple[Any, ...]:
        """Return the arguments of a function that allocates memory, unless they ask for too much."""
        self._spend(4)
        parts = (argument if isinstance(argument, CONTAINERS) else [argument] for argument in arguments)
        sizes = [abs(size) for part in parts for size in part if isinstance(size, int) and size]
        _require(math.prod(sizes) <= 10 * MAX_ITEMS)
        return arguments

    def finite(self, *arguments: Any) -> tuple[Any, ...]:
        """Return a solver's arguments unless they hold nan, which LAPACK would report in the notebook."""
        _require(all(value.isfinite().all() for value in arguments if isinstance(value, Tensor)))
        return arguments

    def unflatten(self, owner: Any, *args: Any, **kwargs: Any) -> Any:
        """Call `unflatten`, but let `view` refuse sizes that do not fit.

        For that error, `unflatten` loads the symbols of torch's C++ stack, which crashes Wine.
        """
        given: list[Any] = [owner, *args, *kwargs.values()]
        tensor, dim, sizes = given[-3:]  # The owner is a tensor, or the module `torch`.
        tensor.new_empty(tensor.shape[dim]).view(sizes)
        return owner.unflatten(*args, **kwargs)

    def multiply(self, left: Any, right: Any) -> Any:
        self._spend(1)
        for items, times in ((left, right), (right, left)):
            if isinstance(items, list | tuple | str | bytes) and hasattr(times, "__index__"):
                _require(len(items) * operator.index(times) <= MAX_ITEMS)
        return left * right

    def power(self, base: Any, exponent: Any) -> Any:
        if isinstance(base, int) and isinstance(exponent, int):
            _require(base.bit_length() * exponent <= MAX_BITS)
        return base**exponent


def _require(is_small: bool) -> None:
    if not is_small:
        raise TimeLimitExceeded


def _count_items(value: Any) -> int:
    """Count the items in a value, one level of nesting at a time. Stop the copy if there are too many."""
    count, level = 0, [value]
    for _ in range(MAX_DEPTH):
        deeper: list[Any] = []
        for item in level:
            if isinstance(item, CONTAINERS):
                deeper += item
                _require(count + len(deeper) <= MAX_ITEMS)
            elif isinstance(item, int):
                _require(item.bit_length() <= MAX_BITS)
            elif isinstance(item, str | bytes | Tensor):
                count += item.numel() // 3 if isinstance(item, Tensor) else len(item) // 10
        count += len(deeper)
        if not deeper:
            _require(count <= MAX_ITEMS)
            return count
        level = deeper
    raise TimeLimitExceeded


def add_guards(node: Any, done: dict[ast.AST, ast.AST]) -> Any:
    """Return a tree that passes its values through the `Meter` named `_meter`. `done` is a cache."""
    if node not in done:
        guarded = _guard(map_children(node, lambda child: add_guards(child, done)))
        done[node] = fill("_meter.limit(A)", guarded) if _may_be_endless(node) else guarded
    return done[node]


def _may_be_endless(node: ast.AST) -> bool:
    """Tell whether a node may call a function of `itertools`, perhaps under another name."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in ENDLESS_NAMES:
            return True
        case ast.Call(ast.Name(name)):
            return not hasattr(builtins, name)
    return False


def _guard(node: Any) -> Any:
    match node:
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return with_fields(node, value=fill("_meter.store(A)", value))
        case ast.BinOp(left, ast.Mult() | ast.Pow() as op, right):
            method = "multiply" if isinstance(op, ast.Mult) else "power"
            return fill(f"_meter.{method}(B, C)", node, left, right)
        case ast.Call(ast.Attribute(_, name), [*first, last]) if name in STORING_METHODS:
            if not isinstance(last, ast.Starred):
                return with_fields(node, args=[*first, fill("_meter.store(A)", last)])
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), [_, *_]) if name in (*ALLOCATING, *SOLVERS):
            starred = fill(f"f(*_meter.{'finite' if name in SOLVERS else 'sizes'}())", node).args[0]
            starred.value.args = node.args
            return with_fields(node, args=[starred])
        case ast.Call(ast.Attribute(owner, "unflatten")):
            return with_fields(node, func=fill("_meter.unflatten", node), args=[owner, *node.args])
        case ast.ExceptHandler(None | ast.Name("BaseException")):  # It would catch the meter's own exception.
            return with_fields(node, type=fill("Exception", node))
    return node
