"""Time `course grade` against `nbgrader autograde` and `generate_feedback` with their default settings.

    python benchmarks/grade_speed.py [--students 40] [--large 400] [--scratch 0]

Both grade the same class on assignment 04, one after the other, and must give every test the same mark.
"""

import argparse
import os
import platform
import random
import shutil
import subprocess
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbgrader.api import Gradebook

from autograder.cells import exercises, grade_id

ROOT = Path(__file__).parents[1]
NAME = "04_softmax"
WRONG_ANSWERS = {
    "softmax": "def softmax(logits, temperature=1.0, dim=-1):\n"
    "    weights = (logits / temperature).exp()\n"
    "    return weights / weights.sum(dim, keepdim=True)",
    "log_softmax": "def log_softmax(logits, dim=-1):\n"
    "    return logits - logits.exp().sum(dim, keepdim=True).log()",
    "entropy": "def entropy(probs):\n    return -(probs * probs.log()).sum(-1)",
}
SCRATCH = "x = torch.tensor([1.0, 2.0, 3.0])\nprint(softmax(x), entropy(softmax(x)))"


def make_course(folder: Path, students: int, config: str, scratch: float = 0) -> Path:
    """Write a course with a class in which no two notebooks are equal, and return its folder.

    About 70% of the answers are right, 25% have a common mistake and 5% are blank. The share `scratch` of
    the students also try a function out in a cell of their own.
    """
    shutil.copytree(ROOT / "source" / NAME, folder / "source" / NAME)
    (folder / "nbgrader_config.py").write_text(config, encoding="utf-8")
    master = nbformat.read(ROOT / "source" / NAME / f"{NAME}.ipynb", 4)
    right = {exercise.name: exercise.answer.source for exercise in exercises(master)}
    generator = random.Random(0)
    for number in range(students):
        notebook = nbformat.read(ROOT / "release" / NAME / f"{NAME}.ipynb", 4)
        for cell in notebook.cells:
            if (name := grade_id(cell)) in right:
                source = generator.choices([right[name], WRONG_ANSWERS[name], cell.source], [70, 25, 5])[0]
                cell.source = f"# Student {number}\n{source}"
            elif name == "written":
                cell.source = f"The answer of student {number}."
        if number < scratch * students:
            notebook.cells.insert(-1, nbformat.v4.new_code_cell(SCRATCH))
        (target := folder / "submitted" / f"s{number:03}" / NAME).mkdir(parents=True)
        nbformat.write(notebook, target / f"{NAME}.ipynb")
    return folder


def measure(folder: Path, *command: str, with_memory: bool = True) -> tuple[float, float]:
    """Run a command. Return its wall seconds, and its processes' peak MB with shared pages counted once."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    start, peak = time.perf_counter(), 0
    with (folder / "log.txt").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env={**os.environ, "PATH": path}, stdout=log, stderr=log)
        while True:
            with suppress(psutil.Error):
                processes = [process, *process.children(True)] if with_memory else []
                peak = max(peak, sum(p.memory_full_info().pss for p in processes))
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.5)
                break
    if status:
        raise subprocess.CalledProcessError(status, command, (folder / "log.txt").read_text())
    return time.perf_counter() - start, peak / 2**20


def marks(folder: Path) -> dict[tuple[str, str], float | None]:
    """Read the automatic marks from a course's gradebook, by student and test."""
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as book:
        sent = book.notebook_submissions(NAME, NAME)
        return {
            (notebook.student.id, grade.name): grade.auto_score
            for notebook in sent
            for grade in notebook.grades
        }


def time_course_grade(folder: Path, students: int, scratch: float) -> float:
    """Grade a new class with `course grade`, print the figures, and return the seconds."""
    course = make_course(folder, students, (ROOT / "nbgrader_config.py").read_text(encoding="utf-8"), scratch)
    # Reading the memory needs a free core, which only nbgrader leaves. So ours is read in a second run.
    seconds = measure(course, "course", "grade", NAME, with_memory=False)[0]
    contained = "is contained" in (course / "log.txt").read_text()
    assert len(list(course.glob("feedback/*/*/*.html"))) == students
    again = measure(course, "course", "grade", NAME, with_memory=False)[0]
    megabytes = measure(course, "course", "grade", NAME, "--force")[1]
    print(
        f"course grade, {students}: {seconds:.1f} s, {megabytes:.0f} MB, {contained=}; again: {again:.1f} s"
    )
    return seconds


def time_nbgrader(folder: Path, students: int, scratch: float) -> float:
    """Grade a new class with nbgrader's default settings, print the figures, and return the seconds."""
    course = make_course(folder, students, "", scratch)
    measure(course, "nbgrader", "generate_assignment", NAME)
    (grading, megabytes), (pages, _) = (
        measure(course, "nbgrader", step, NAME) for step in ("autograde", "generate_feedback")
    )
    print(f"nbgrader, {students}: {grading:.1f} s + {pages:.1f} s for feedback, {megabytes:.0f} MB")
    return grading + pages


def main() -> None:
    """Run the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--large", type=int, default=400, help="a class for `course grade` alone; 0 for none")
    parser.add_argument("--scratch", type=float, default=0, help="the share of students with a scratch cell")
    options = parser.parse_args()
    print(
        os.cpu_count(), "cores,", platform.system(), platform.machine(), "Python", platform.python_version()
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds = time_course_grade(folder / "ours", options.students, options.scratch)
        ratio = time_nbgrader(folder / "stock", options.students, options.scratch) / seconds
        found = marks(folder / "ours")
        assert found == marks(folder / "stock"), "the marks differ"
        print(
            f"{ratio:.1f} times as fast; {len(found)} marks equal, {list(found.values()).count(0)} of them 0"
        )
        if options.large:
            growth = time_course_grade(folder / "large", options.large, options.scratch) / seconds
            print(f"{growth:.1f} times as long as {options.students}")


if __name__ == "__main__":
    main()
