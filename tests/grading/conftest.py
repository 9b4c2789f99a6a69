from contextlib import chdir
from functools import cache

import pytest

from autograder.authoring.load import read_assignment
from autograder.grading import Limits, grade_submission
from course_utils.sandbox.launch import shared_launcher
from course_utils.self_check import check_notebook
from tests.grading.making import NAME, ROOT

LIMITS = Limits(seconds=2, cell_seconds=5)


class Judge:
    """One notebook at a time, in this process, with no gradebook. Both routes share one warm process."""

    def __init__(self, folder):
        self.file = folder / "work.ipynb"
        self.assignment = cache(lambda name: read_assignment(ROOT, name))

    def grade(self, work, name=NAME):
        self.file.write_bytes(bytes(work))
        return grade_submission([self.file], self.assignment(name), LIMITS, shared_launcher([]))

    def check(self, work):
        """The exercises that `course check` passes."""
        self.file.write_bytes(bytes(work))
        with chdir(self.file.parent):
            report = check_notebook(self.file, LIMITS.cell_seconds)
        return {name for name, diagnosis in report.diagnoses.items() if diagnosis is None}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    return Judge(tmp_path_factory.mktemp("judge"))
