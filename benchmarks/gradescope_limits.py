"""Measure the time and peak memory of the Gradescope autograder on half a core. Run it on Linux, as root.

    python benchmarks/gradescope_limits.py FOLDER [CASE ...]

FOLDER holds run_autograder for 05_decoding, after setup.sh: see docs/gradescope.md. Its submission/ is
replaced. Memory is the summed PSS of all of the run's processes.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

MASTER = Path(__file__).parents[1] / "source/05_decoding/05_decoding.ipynb"
LOOPING = (
    "sample",
    "top_k",
    "top_p",
    "min_p",
    "repetition_penalty",
    "generate",
)  # All but the last exercise.
FORKS = """import os, time
for _ in range(8):
    if not os.fork():
        held = b"x" * (250 * 2**20)
        time.sleep(9)
        os._exit(0)
time.sleep(9)"""
IMPORTS = "import matplotlib.pyplot, pandas, scipy.stats, sklearn.metrics, transformers"


def code_cell(source: str, outputs: list | None = None) -> dict:
    """Make a code cell with these saved outputs."""
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs or []}


def notebook(bodies: dict[str, str], *first_cells: dict) -> str:
    """Make a submission from the master, with `bodies` in place of those exercises' solutions."""
    cells = []
    for cell in json.loads(MASTER.read_bytes())["cells"]:
        nbgrader = cell["metadata"].get("nbgrader", {})
        if (name := nbgrader.get("grade_id")) in bodies:
            cell["source"] = f"def {name}(*args, **kwargs):\n    " + bodies[name].replace("\n", "\n    ")
        if not nbgrader.get("grade"):
            cells.append(cell)
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [*first_cells, *cells]})


CASES = {
    "right": lambda: notebook({}),
    "imports": lambda: notebook({"top_k": "return args[0]"}, code_cell(IMPORTS)),
    "large": lambda: notebook({}, code_cell("", [{"data": {"image/png": "A" * 2**20}}] * 120)),
    "memory": lambda: notebook({"top_k": "held = []\nwhile True: held.append(torch.ones(10**6))"}),
    "forks": lambda: notebook({"top_k": FORKS}),
    "loops": lambda: notebook(
        dict.fromkeys(LOOPING, "while True: pass"), *(code_cell(f"while True: x = {n}") for n in range(14))
    ),
}


def total_memory(run: psutil.Process) -> int:
    """Add up the memory of a process and its descendants, counting shared pages once."""
    total = 0
    with suppress(psutil.Error):
        for process in (run, *run.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def measure(root: Path) -> tuple[float, int]:
    """Return the seconds and peak bytes of one run, which shares its core with a busy loop."""
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    busy_loop = subprocess.Popen([*pinned, sys.executable, "-c", "while True: pass"])
    try:
        start, peak = time.monotonic(), 0
        run = psutil.Popen([*pinned, root / "run_autograder"], stdout=subprocess.DEVNULL)
        while run.poll() is None:
            peak = max(peak, total_memory(run))
            time.sleep(0.02)
        return time.monotonic() - start, peak
    finally:
        busy_loop.kill()
        busy_loop.wait()


def main(root: Path, cases: list[str]) -> None:
    """Grade the notebook of each case, and print its figures."""
    if not (root / "run_autograder").is_file():
        sys.exit(__doc__)
    for case in cases:
        shutil.rmtree(root / "submission", ignore_errors=True)
        (root / "submission").mkdir()
        (root / "submission/work.ipynb").write_text(CASES[case]())
        seconds, peak = measure(root)
        results = json.loads((root / "results/results.json").read_bytes())
        status, score = results["extra_data"]["status"], results["score"]
        print(f"{case}: {status}, {score:g} points, {seconds:.0f} s, {peak >> 20} MB", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(CASES))
