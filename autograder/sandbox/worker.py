"""The process that holds one answer. It reads requests and writes replies, one line of JSON each.

The student's code has one namespace. Each test gets a new one, with the setup cell's names and the answer.
"""

import __future__

import ast
import builtins
import io
import json
import linecache
import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import psutil
import torch

from autograder.sandbox import state
from course_utils.checks import CheckFailed, Diagnosis

Reply = dict[str, Any]

MAX_OUTPUT, MAX_HINT = 10_000, 500
STUDENT_FILE = "cell "
OUT_OF_MEMORY = re.compile(r"(^|raised +\w*)MemoryError|can't allocate memory")


class Capped(io.StringIO):
    """Standard output that keeps its first characters."""

    def write(self, text: str) -> int:
        room = MAX_OUTPUT - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "\n[output cut here]")
        return len(text)


class Inert:
    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None


class Worker:
    def __init__(self) -> None:
        self.shared: dict[str, Any] = {}
        self.student = sys.modules["__main__"] = ModuleType("__main__")

    def setup(self, source: str, megabytes: int) -> None:
        # The same answers must fail with containment and without: the rest of the course cannot be imported.
        for package in ("autograder", "course_utils"):
            sys.modules[package].__path__ = []
        if sys.platform == "linux":
            _limit_memory(megabytes)
        exec(source, self.shared)
        # Magics and `!` commands arrive as calls on get_ipython(), and do nothing.
        vars(self.student).update(self.shared, display=print, get_ipython=Inert)
        state.reset()

    def load(self, source: str, cell: int, line: int, called: list[str]) -> None:
        """Run one of the student's statements. It may not turn a module or a `called` function into data."""
        names, file = vars(self.student), f"{STUDENT_FILE}{cell}"
        before = {**vars(builtins), **names}
        lines = linecache.cache.setdefault(file, (0, None, [], file))[2]  # type: ignore[misc]
        lines += ["\n"] * (line - len(lines))
        lines[line - 1 : line + source.count("\n")] = (source + "\n").splitlines(keepends=True)
        try:
            # Annotations stay unevaluated, so that `int = 3` cannot break `-> list[int] | None`.
            exec(
                compile("\n" * (line - 1) + source, file, "exec", __future__.annotations.compiler_flag), names
            )
        finally:
            state.undo_patches()
            for name, old in before.items():
                if name in called and (callable(old) or isinstance(old, ModuleType)):
                    new = names.get(name, old)
                    names[name] = new if callable(new) or isinstance(new, ModuleType) else old

    def test(self, source: str, name: str) -> None:
        # An import inside the answer may patch torch once, as torch's own compiler does. Twice is the answer.
        for _ in range(2):
            state.reset()
            _run_cell(source, {**self.shared, name: self._answer(name)})
            if not (replaced := state.undo_patches()):
                return
        hint = f"Your code replaces {replaced[0]}, which the tests rely on."
        raise Diagnosis(hint, hint)

    def check(self, source: str, name: str) -> None:
        state.reset()
        _run_cell(source, {**self.shared, name: self._answer(name)})

    def _answer(self, name: str) -> Any:
        if not callable(answer := vars(self.student).get(name)):
            hint = f"Your notebook did not define `{name}` as a function or class."
            raise Diagnosis(hint, hint)
        return answer

    def reply(self, request: dict[str, Any]) -> Reply:
        sys.stdout = sys.stderr = printed = Capped()
        try:
            getattr(self, request.pop("do"))(**request)
            return {"ok": True, "printed": printed.getvalue()}
        except BaseException as error:
            return {"ok": False, "printed": printed.getvalue(), **_describe(error)}


def _run_cell(source: str, names: dict[str, Any]) -> None:
    """A cell passes if it raises nothing and does not end in a comparison that is false."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "test", "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), "test", "eval"), names)
        if value is False or (
            isinstance(value, torch.Tensor) and value.dtype == torch.bool and not value.all()
        ):
            raise AssertionError("The test's last expression is false.")


def _describe(error: BaseException) -> Reply:
    """`error` may hold hidden inputs. `hint` is the checks' own wording, or an error's standard name."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    theirs = any(file.startswith(STUDENT_FILE) for file in files)
    kind = next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    if OUT_OF_MEMORY.search(f"{kind} {str(error)[:MAX_OUTPUT]}"):
        return {"error": f"{kind}: {error}"[:MAX_OUTPUT], "hint": "Your code asked for too much memory."}
    if isinstance(error, Diagnosis | CheckFailed) and not theirs:
        return {"error": str(error)[:MAX_OUTPUT], "hint": error.hint[:MAX_HINT]}
    hint = f"Your code raised {kind}." if theirs else "The result was not what the test expects."
    return {"error": f"{type(error).__name__}: {error}"[:MAX_OUTPUT], "hint": hint}


def _limit_memory(megabytes: int) -> None:
    """An allocation past the limit fails at once. The grader also watches, but only a few times a second."""
    import resource

    limit = _ADDRESS_SPACE + megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


# bubblewrap's view has no /proc to ask, so there the grader's watch is the only limit.
_ADDRESS_SPACE = psutil.Process().memory_info().vms if Path("/proc/self").exists() else 2**44


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    sys.stdin = io.StringIO()
    worker, pid = Worker(), os.getpid()
    for line in requests:
        reply = worker.reply(json.loads(line))
        if os.getpid() != pid:  # The student's code forked, and only one of us may answer.
            break
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
