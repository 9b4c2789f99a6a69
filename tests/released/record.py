"""Record what a released commit promised and stored, by running that commit's own code.

    python -m tests.released.record COMMIT

It writes COMMIT.json and COMMIT-term.zip beside this file. tests/test_promises.py tests all such files.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from nbgrader.api import Gradebook

from tests.grading.samples import NAME, NAN_AT_ZERO, ROOT, WRONG_ENTROPY, Work, solved, write_files

HERE = Path(__file__).parent
OWN_SETTINGS = 'c.RunTests.seconds = 8\nc.LateSubmissionPlugin.penalty_method = "zero"\n'
MANUAL_MARKS = [("ada", "written", 1.5), ("bob", "written", 2), ("bob", "entropy-zeros", 0.5)]


def submissions(checkout):
    """Return the files sent on time and those sent late. Students work in that commit's own release/."""
    with mock.patch("tests.grading.samples.ROOT", checkout):
        on_time = {
            "ada.ipynb": solved(),
            "bob.ipynb": solved(entropy=NAN_AT_ZERO),
            "cy.ipynb": solved(entropy=WRONG_ENTROPY).strip(),
            "di.ipynb": Work(),
            "eve.pdf": b"%PDF",
            "Flo Ek_7_assignsubmission_file/a.ipynb": solved(),
        }
        late = {f"gus/{NAME}/a.ipynb": solved(), f"gus/{NAME}/timestamp.txt": b"2030-01-03 00:00:00 UTC"}
    return on_time, late


def record(commit, checkout, term):
    def python(folder, *args):
        variables = {**os.environ, "PYTHONPATH": str(checkout)}
        return subprocess.check_output([sys.executable, *args], cwd=folder, env=variables)

    def course(*args):
        python(term, "-c", "from autograder.cli import app; app()", *args)

    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=checkout, check=True)
    (HERE / f"{commit}.json").write_bytes(python(checkout, HERE / "contract.py"))

    for part in ("source", "release"):
        shutil.copytree(checkout / part / NAME, term / part / NAME)
    (term / "nbgrader_config.py").write_text((checkout / "nbgrader_config.py").read_text() + OWN_SETTINGS)
    with Gradebook(f"sqlite:///{term}/gradebook.db") as book:
        book.add_assignment(NAME, duedate="2030-01-02 00:00:00 UTC")
    on_time, late = submissions(checkout)
    write_files(term / "submitted", late)
    write_files(term.parent / "sent", on_time)
    course("grade", NAME, "../sent")
    with Gradebook(f"sqlite:///{term}/gradebook.db") as book:
        for student, cell, score in MANUAL_MARKS:
            grade = book.find_grade(cell, NAME, NAME, student)
            grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("written", NAME, NAME, "ada").manual_comment = "Say why the order stays."
        book.db.commit()
    course("grade", NAME)
    shutil.rmtree(term / "__pycache__", ignore_errors=True)
    shutil.make_archive(str(HERE / f"{commit}-term"), "zip", term)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        record(sys.argv[1], Path(first), Path(second, "term"))
