"""Time and peak memory of the Gradescope autograder on half a processor. Linux, as root.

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
LOOPING = ("sample", "top_k", "top_p", "min_p", "repetition_penalty", "generate")  # All but the last.
FORKS = """import os, time
for _ in range(8):
    if not os.fork():
        held = b"x" * (250 * 2**20)
        time.sleep(9)
        os._exit(0)
time.sleep(9)"""
IMPORTS = "import matplotlib.pyplot, pandas, scipy.stats, sklearn.metrics, transformers"


def code(source: str, outputs: list | None = None) -> dict:
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs or []}


def notebook(bodies: dict[str, str], *extra: dict) -> str:
    """The master without its tests, with these bodies for answers, and these cells at its start."""
    cells = []
    for cell in json.loads(MASTER.read_bytes())["cells"]:
        marks = cell["metadata"].get("nbgrader", {})
        if (name := marks.get("grade_id")) in bodies:
            cell["source"] = f"def {name}(*args, **kwargs):\n    " + bodies[name].replace("\n", "\n    ")
        if not marks.get("grade"):
            cells.append(cell)
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [*extra, *cells]})


CASES = {
    "right": lambda: notebook({}),
    "imports": lambda: notebook({"top_k": "return args[0]"}, code(IMPORTS)),
    "large": lambda: notebook({}, code("", [{"data": {"image/png": "A" * 2**20}}] * 120)),
    "memory": lambda: notebook({"top_k": "held = []\nwhile True: held.append(torch.ones(10**6))"}),
    "forks": lambda: notebook({"top_k": FORKS}),
    "loops": lambda: notebook(
        dict.fromkeys(LOOPING, "while True: pass"), *(code(f"while True: x = {n}") for n in range(14))
    ),
}


def memory(run: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (run, *run.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def measure(root: Path) -> tuple[float, int]:
    """The run shares one core with a busy loop, which leaves it half."""
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    rival = subprocess.Popen([*pinned, sys.executable, "-c", "while True: pass"])
    try:
        began, peak = time.monotonic(), 0
        run = psutil.Popen([*pinned, root / "run_autograder"], stdout=subprocess.DEVNULL)
        while run.poll() is None:
            peak = max(peak, memory(run))
            time.sleep(0.02)
        return time.monotonic() - began, peak
    finally:
        rival.kill()
        rival.wait()


def main(root: Path, cases: list[str]) -> None:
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
