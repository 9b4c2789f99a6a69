"""Make nbgrader's Validate report the public checks, with no configuration on the student's machine.

Validate reads only the cells that carry points. Those hold the hidden tests, and so are empty in a release.
It fails such a cell if the cell writes to standard error, so a failed check is repeated there.
"""

import re
import sys
from typing import Any

from IPython import get_ipython

CHECK_CELL = re.compile(r"^check\(", re.MULTILINE)
TEST_CELL = re.compile(r"#\s*Hidden test")


def repeat_failed_checks() -> None:
    """Register a hook that prints a failed check's message in each later cell, up to the next hidden test."""
    failures: dict[str, str] = {}  # The key is the text of the check cell.

    def after_cell(result: Any) -> None:  # IPython's `ExecutionResult`, whose `info` has no usable type.
        source, error = result.info.raw_cell, result.error_in_exec
        if not CHECK_CELL.search(source):
            if failures:
                print(*failures.values(), sep="\n", file=sys.stderr, flush=True)
            if TEST_CELL.match(source):
                failures.clear()
        elif error is None:
            failures.pop(source, None)
        else:
            is_diagnosis = isinstance(error, AssertionError)
            failures[source] = str(error) if is_diagnosis else f"{source}\n{type(error).__name__}: {error}"

    if shell := get_ipython():
        shell.events.register("post_run_cell", after_cell)
