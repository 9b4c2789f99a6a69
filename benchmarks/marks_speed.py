"""Time `course marks` against `nbgrader export` with its default settings, on the same gradebook.

    python -m benchmarks.marks_speed [--students 400] [--keep FOLDER]

nbgrader only adds up the gradebook. `course marks` also checks that each mark is for the student's present
files and the present tests. Both must give every student the same score.
"""

import argparse
import csv
import os
import random
import shutil
import sys
import tempfile
from contextlib import chdir
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import nbformat
from sqlalchemy import Engine, event

from autograder.assignment import Assignment
from autograder.authoring.load import load_assignment
from autograder.cells import exercises, grade_id
from autograder.commands.marks import marks
from autograder.gradebook.batch import grade_student, save_graded
from autograder.gradebook.cells import register_assignment
from autograder.gradebook.database import lock_gradebook
from autograder.intake.submitted import submission_folder
from autograder.settings import RunTests, open_course
from benchmarks.grade_speed import ROOT, measure

NAMES = ("01_tokens", "02_embeddings", "03_heads", "04_softmax")
VARIANTS = 4


def make_notebook(assignment: Assignment, blanks: int) -> str:
    """Return a notebook with the first `blanks` answers left as stubs, and the others right."""
    notebook = deepcopy(assignment.release)
    right = {exercise.name: exercise.answer.source for exercise in exercises(assignment.master)[blanks:]}
    for cell in notebook.cells:
        cell.source = right.get(grade_id(cell), cell.source)
    return nbformat.writes(notebook)


def make_term(folder: Path, students: int) -> None:
    """Write a graded term. Each different notebook is run once, and saved for everyone who sent it."""
    shutil.copytree(ROOT / "source", folder / "source")
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    generator = random.Random(0)
    with chdir(folder), lock_gradebook(course := open_course(folder)):
        settings = RunTests(config=course.config)
        launcher = settings.launcher(course)
        for name in NAMES:
            register_assignment(course, assignment := load_assignment(course, name, course.config))
            texts, graded = [make_notebook(assignment, blanks) for blanks in range(VARIANTS)], {}
            for student in (f"s{number:03}" for number in range(students)):
                text = generator.choice(texts)
                (submission := submission_folder(course, student, name)).mkdir(parents=True)
                (submission / f"{name}.ipynb").write_text(text, encoding="utf-8")
                if text not in graded:
                    graded[text] = grade_student(course, assignment, student, settings, launcher)
                own_copy = replace(graded[text], notebook=deepcopy(graded[text].notebook))
                save_graded(course, assignment, student, own_copy)


def count_queries(folder: Path) -> int:
    """Count the SQL statements of one run of `course marks`."""
    statements = []
    event.listen(Engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    with chdir(folder):
        marks(Path(os.devnull))
    return len(statements)


def _read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def main() -> None:
    """Grade a made-up term, time both commands on it, and check that their scores agree."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the term")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        ours, stock = (options.keep or Path(name, "ours")).absolute(), Path(name, "stock")
        make_term(ours, options.students)
        stock.mkdir()
        shutil.copy(ours / "gradebook.db", stock)
        seconds, baseline = measure(ours, "course", "marks")[0], measure(stock, "nbgrader", "export")[0]
        term = {row["student"]: row for row in _read_csv(ours / "term.csv")}
        exported = _read_csv(stock / "grades.csv")
        if any(float(term[row["student_id"]][row["assignment"]]) != float(row["score"]) for row in exported):
            sys.exit("the scores differ")
        queries = count_queries(ours)
    print(f"course marks: {seconds:.1f} s, {queries} SQL statements; nbgrader export: {baseline:.1f} s")
    print(f"{baseline / seconds:.1f} times as fast; {len(exported)} scores equal")


if __name__ == "__main__":
    main()
