"""Measure what the grader's fast path saves. Linux only.

    python -m benchmarks.fast_path_speed [--students 40]

Each notebook in the class of grade_speed.py is graded twice in a row, with the fast path and without it.
The time to start the grader is not counted, and no feedback page is written.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import nbformat
import psutil

from autograder.authoring.load import read_assignment
from autograder.grading import grade_submission
from benchmarks.grade_speed import NAME, ROOT, SCRATCH, make_course
from course_utils.execution import programs
from course_utils.execution.code import Code
from course_utils.execution.sandbox.launch import Launcher
from course_utils.execution.sandbox.mounts import visible_paths
from course_utils.execution.sandbox.processes import Process

SLOW_SCRATCH = "rows = torch.randn(200, 50_000)\nfor _ in range(20):\n    rows.softmax(-1).log().sum()"
EXTRA_CELLS = {"no scratch cell": "", "a short scratch cell": SCRATCH, "a slow scratch cell": SLOW_SCRATCH}


class MeasuringLauncher(Launcher):
    """Adds up the processor time of its workers, which are not children of this process."""

    worker_seconds = 0.0

    @contextmanager
    def start(self) -> Iterator[Process]:
        with super().start() as process:
            try:
                yield process
            finally:
                supervisor = psutil.Process(process.pid).parent()
                tree = [supervisor, *supervisor.children(recursive=True)]
                self.worker_seconds += sum(sum(member.cpu_times()[:2]) for member in tree)

    def cpu_seconds(self) -> float:
        """Return the processor time so far, of this process and of the workers that have ended."""
        return time.process_time() + self.worker_seconds


@contextmanager
def without_fast_path() -> Iterator[None]:
    """Make the judge start every notebook with Run All."""
    with patch.object(programs, "fast_path", lambda _: []), patch.object(Code, "has_only_definitions", False):
        yield


def add_cell(path: Path, source: str) -> None:
    """Insert a cell below the first exercise's answer, where a student would try that answer out."""
    notebook = nbformat.read(path, 4)
    answer = [cell.id for cell in notebook.cells].index("softmax")
    notebook.cells.insert(answer + 1, nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


def compare(notebooks: list[Path], launcher: MeasuringLauncher) -> str:
    """Grade each notebook in both ways, and describe the total times. The marks must be equal."""
    assignment, wall, cpu = read_assignment(ROOT, NAME), Counter(), Counter()
    grade_submission(notebooks[:1], assignment, launcher=launcher)  # This starts the fork server.
    for number, path in enumerate(notebooks):
        marks = {}
        for is_fast in (True, False) if number % 2 else (False, True):
            wall_before, cpu_before = time.perf_counter(), launcher.cpu_seconds()
            with nullcontext() if is_fast else without_fast_path():
                marks[is_fast] = grade_submission([path], assignment, launcher=launcher).marks
            wall[is_fast] += time.perf_counter() - wall_before
            cpu[is_fast] += launcher.cpu_seconds() - cpu_before
        assert marks[True] == marks[False], f"the marks of {path} differ"
    return "; ".join(
        f"{kind} {total[True]:.1f} s with, {total[False]:.1f} s without ({total[False] / total[True]:.1f}x)"
        for kind, total in (("CPU", cpu), ("wall", wall))
    )


def main() -> None:
    """Print one comparison for each kind of scratch cell."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=40)
    students = parser.parse_args().students
    with closing(MeasuringLauncher(visible_paths([]), ("namespaces", "user"))) as launcher:
        for title, source in EXTRA_CELLS.items():
            with tempfile.TemporaryDirectory() as folder:
                notebooks = sorted(make_course(Path(folder), students, "").glob("submitted/*/*/*.ipynb"))
                for path in notebooks if source else ():
                    add_cell(path, source)
                print(f"{title}: {compare(notebooks, launcher)}", flush=True)


if __name__ == "__main__":
    main()
