"""Run a student's notebook in a fresh kernel, then every public check of its assignment."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.checks.overview import assignment_of
from course_utils.errors import CourseError
from course_utils.notebook_file import read_notebook

MENTION = re.compile(r"^(?:def |class |check\()(\w+)", re.MULTILINE)
ONLY_A_CHECK = re.compile(r"\s*(check\(\w+\)|progress\(\))\s*")


@dataclass(frozen=True)
class Report:
    cell_errors: list[str]
    diagnoses: dict[str, str | None]  # None for an exercise that passes


def check_notebook(path: Path, timeout: int) -> Report:
    notebook = read_notebook(path)
    code = {n: cell for n, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"}
    names = assignment_of(name for cell in code.values() for name in MENTION.findall(cell.source))
    if not names:
        raise CourseError(f"{path} holds none of the course's exercises. The assignments are in release/.")
    cells = {f"cell {number}": cell.source for number, cell in code.items() if worth_running(cell)}
    checks = {name: f"from course_utils import check\ncheck({name})" for name in names}
    errors = run(cells | checks, path.parent, timeout)
    return Report(
        [f"{label}: {_text(errors[label])}" for label in cells if label in errors],
        {name: _diagnosis(name, errors[name]) if name in errors else None for name in names},
    )


def worth_running(cell: NotebookNode) -> bool:
    """All but the closing cell, which needs a model, and the checks, which run last."""
    return "skip-execution" not in cell.metadata.get("tags", []) and not ONLY_A_CHECK.fullmatch(cell.source)


def run(sources: dict[str, str], folder: Path, timeout: int) -> dict[str, tuple[str, str]]:
    """The error, as kind and message, of each cell that has one.

    After a cell hangs or kills the kernel, the others run again without it.
    """
    cells = {label: new_code_cell(source) for label, source in sources.items()}
    client = NotebookClient(
        new_notebook(cells=list(cells.values())),
        # With no folders to search, the one kernel is this interpreter's, in which the course is installed.
        km=AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
        timeout=timeout,
        allow_errors=True,
        shutdown_kernel="immediate",
    )
    fatal = None
    with client.setup_kernel(cwd=folder, cleanup_kc=True, stderr=subprocess.DEVNULL):
        for index, (label, cell) in enumerate(cells.items()):
            try:
                client.execute_cell(cell, index)
            except CellTimeoutError:
                fatal = label, ("Stopped", f"it ran for more than {timeout} s. Is there an endless loop?")
            except DeadKernelError:
                fatal = label, ("Stopped", "the kernel died. Does it call exit(), or use up the memory?")
            if fatal:
                break
    if fatal:
        label, error = fatal
        return run({key: text for key, text in sources.items() if key != label}, folder, timeout) | {
            label: error
        }
    outputs = [(label, output) for label, cell in cells.items() for output in cell.outputs]
    return {label: (out.ename, out.evalue) for label, out in outputs if out.output_type == "error"}


def _text(error: tuple[str, str]) -> str:
    return ": ".join(filter(None, error))


def _diagnosis(name: str, error: tuple[str, str]) -> str:
    kind, message = error
    if kind == "NameError":
        return f"{name}: not defined\n  Its cell is missing, has an error, or gives it another name."
    return message if kind == "CheckFailed" else f"{name}: {_text(error)}"
