import shutil
from contextlib import chdir
from functools import cache

import pytest
from nbgrader.api import Gradebook

from autograder.authoring.load import read_assignment
from autograder.grading import Limits, grade_submission
from autograder.settings import open_course
from course_utils.execution.sandbox.launch import shared_launcher
from course_utils.execution.self_check import check_notebook
from tests.grading.samples import NAME, ROOT, new_course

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


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """With an empty gradebook to copy, since nbgrader takes seconds to make one."""
    with chdir(root := new_course(tmp_path_factory.mktemp("term"))):
        Gradebook(open_course(root).db_url).close()
    return root


@pytest.fixture
def course(home):
    """Each test has a new course in the same place, so that one warm process serves them all."""
    for name in ("course", "sent"):
        shutil.rmtree(home / name, ignore_errors=True)
    with chdir(new_course(home / "course")):
        shutil.copy(home / "gradebook.db", ".")
        yield home / "course"
