"""The process that holds a student's code. It reads requests and writes replies, one line of JSON each."""

import __future__

import base64
import builtins
import functools
import io
import json
import linecache
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import psutil
import torch
from IPython.display import display

from course_utils.checks import Diagnosis, own
from course_utils.execution.sandbox import state
from course_utils.execution.sandbox.errors import MAX_OUTPUT, Lacks, describe
from course_utils.execution.sandbox.shell import start_shell
from course_utils.execution.sandbox.testing import Tester
from course_utils.execution.statements import leading_blank_lines


class Capped(io.StringIO):
    """Standard output that keeps its first characters."""

    def write(self, text: str) -> int:
        room = MAX_OUTPUT - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "\n[output cut here]")
        return len(text)

    def close(self) -> None:
        pass


class Worker:
    """`setup`, `cell`, `statement` and `test` are the requests. Each raises if it fails."""

    def __init__(self) -> None:
        self.student = sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(self.student)
        self.home = Path.cwd()
        self.lacks = Lacks(self.names)
        self.failed_line = 0

    @functools.cached_property
    def shell(self) -> Any:
        return start_shell(self.student, self.home, self.lacks)

    def setup(
        self, source: str, megabytes: int, files: dict[str, str], checks: dict[str, str], file_bytes: int = 0
    ) -> None:
        for folder, contents in ((self.home, files), (self.home / ".checks", checks)):
            for name, content in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(base64.b64decode(content))
        if checks:
            own.load_folder(self.home / ".checks")
        # The same answers must fail with containment and without: the rest of the course cannot be imported.
        sys.modules["course_utils"].__path__ = []
        sys.modules["autograder"] = None  # type: ignore[assignment]
        os.environ.update(HOME=str(self.home), USERPROFILE=str(self.home))
        sys.path.insert(0, "")
        sys.meta_path.append(self.lacks)
        sys.setrecursionlimit(state.NOTEBOOK_RECURSION_LIMIT)
        if sys.platform == "linux":
            _set_limits(megabytes, file_bytes)
        vars(builtins)["display"] = display
        self.tester = Tester(source)
        self.names.update(self.tester.names, get_ipython=lambda: self.shell)

    def cell(self, source: str, count: int) -> None:
        """Exactly as in Jupyter."""
        self.shell.execution_count = count
        result = self.shell.run_cell(source, store_history=True)
        if (error := result.error_in_exec) is not None:
            lines = (
                n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_globals is self.names
            )
            self.failed_line = next(lines, 0) + leading_blank_lines(source)
        result.raise_error()

    def statement(self, source: str, cell: int, line: int) -> None:
        """On its own, and harmless: it may not patch a library, nor turn a function or a module into data."""
        before, file = {**vars(builtins), **self.names}, f"cell {cell}"
        lines = linecache.cache.setdefault(file, (0, None, [], file))[2]  # type: ignore[misc]
        lines += ["\n"] * (line - len(lines))
        lines[line - 1 : line + source.count("\n")] = (source + "\n").splitlines(keepends=True)
        try:
            # Annotations stay unevaluated, so that a forgotten `from typing import List` breaks nothing.
            code = compile("\n" * (line - 1) + source, file, "exec", __future__.annotations.compiler_flag)
            with state.default_dtype(torch.float32):
                exec(code, self.names)
        finally:
            self.tester.originals.restore()
            for name, old in before.items():
                new = self.names.get(name, old)
                if new is not old and _is_code(old) and not _is_code(new):
                    self.names[name] = old

    def test(self, source: str, name: str) -> None:
        """What the notebook did to the libraries holds inside the answer, and not in the test around it."""
        if not callable(answer := self.names.get(name)):
            hint = f"Your notebook does not define `{name}` as a function or class. Keep the stub's name."
            raise Diagnosis(hint, hint)
        patches = {
            key: value for key, value in self.tester.originals.restore().items() if key[0] in state.LIBRARIES
        }
        dtype = torch.get_default_dtype()
        if (patches or dtype != torch.float32) and not isinstance(answer, type):
            answer = _in_its_own_world(answer, patches, dtype)
        try:
            self.tester.run(source, name, answer)
        finally:
            state.apply(patches)

    def reply(self, do: str, watch: tuple[str, ...] = (), **request: Any) -> dict[str, Any]:
        sys.stdout = sys.stderr = printed = Capped()
        sys.path_importer_cache.pop(str(self.home), None)  # The last step may have written a module there.
        before, self.failed_line = {name: self.names.get(name) for name in watch}, 0
        self.lacks.noticed.clear()
        reply: dict[str, Any] = {"ok": True}
        try:
            getattr(self, do)(**request)
        except BaseException as error:
            reply = {"ok": False, "line": self.failed_line, **describe(error, self.names)}
        bound = [name for name, old in before.items() if self.names.get(name) is not old]
        lack = reply.get("lack") or next(iter(self.lacks.noticed), "")
        return {**reply, "printed": printed.getvalue(), "bound": bound, "lack": lack}


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _in_its_own_world(answer: Callable[..., Any], patches: state.Patches, dtype: torch.dtype) -> Any:
    @functools.wraps(answer)
    def call(*args: Any, **kwargs: Any) -> Any:
        with state.default_dtype(dtype):
            originals = state.apply(patches)
            try:
                return answer(*args, **kwargs)
            finally:
                state.apply(originals)

    return call


def _set_limits(megabytes: int, file_bytes: int) -> None:
    """An allocation past the limit fails at once. The grader also watches, but only a few times a second."""
    import resource

    limit = _ADDRESS_SPACE + megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))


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
        reply = worker.reply(**json.loads(line))
        if os.getpid() != pid:  # The student's code forked, and only one of us may answer.
            break
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
