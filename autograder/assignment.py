"""A master, as grading needs it."""

import copy
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import is_grade, is_solution
from traitlets.config import Config
from traitlets.utils.importstring import import_item

import course_utils
from autograder.cells import SETUP, exercise_of, exercises, grade_id, masters
from course_utils.notebook_file import read_notebook

ASPECT = re.compile(r"#\s*(?:Hidden test[^:]*:)?\s*(.*)")


@dataclass(frozen=True)
class Assignment:
    name: str
    master: NotebookNode
    release: NotebookNode
    template: NotebookNode  # The release, cell for cell, with its hidden tests in place.
    others: dict[str, set[str]]  # The exercises of the course's other assignments.
    tests_digest: str

    @property
    def exercises(self) -> list[str]:
        return [exercise.name for exercise in exercises(self.template)]

    @property
    def points(self) -> dict[str, float]:
        """By exercise, written answers included."""
        totals: dict[str, float] = {}
        for cell in filter(is_grade, self.template.cells):
            name = exercise_of(grade_id(cell))
            totals[name] = totals.get(name, 0) + cell.metadata.nbgrader.points
        return totals

    @property
    def setup(self) -> str:
        return next((str(cell.source) for cell in self.template.cells if grade_id(cell) == SETUP), "")


def is_written(cell: NotebookNode) -> bool:
    return bool(is_grade(cell) and is_solution(cell))


def aspect(released_test: NotebookNode) -> str:
    """What a test tests, in the words that students already have in the release."""
    match = ASPECT.match(released_test.source)
    return match[1] if match else grade_id(released_test)


def load_assignment(course: CourseDirectory, name: str, config: Config) -> Assignment:
    """Runs the course's own `generate_assignment` steps in memory, so it is never behind the master.

    In nbgrader's own commands, `course.config` is from before the configuration was read.
    """
    root = Path(course.root)
    master = read_notebook(masters(root, name)[0])
    notebook, whole = copy.deepcopy(master), {}
    resources = {"nbgrader": {"notebook": name, "assignment": name}, "metadata": {"path": str(root)}}
    converter = GenerateAssignment(course, config=config)
    exporter = Exporter(parent=converter)
    for step in converter.preprocessors:
        step = import_item(step) if isinstance(step, str) else step
        if issubclass(step, SaveCells):
            whole = {grade_id(cell): copy.deepcopy(cell) for cell in notebook.cells if grade_id(cell)}
        else:
            notebook, resources = step(parent=exporter)(notebook, resources)
    template = copy.deepcopy(notebook)
    template.cells = [whole[grade_id(cell)] if grade_id(cell) else cell for cell in template.cells]
    others = {
        path.stem: {exercise.name for exercise in exercises(read_notebook(path))}
        for path in masters(root)
        if path.stem != name
    }
    return Assignment(name, master, notebook, template, others, _digest(template))


def checks_digest() -> str:
    """The hidden tests lean on `course_utils.checks`, so a change there is a change of the tests."""
    files = sorted(Path(course_utils.__file__).parent.glob("checks/**/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _digest(template: NotebookNode) -> str:
    checksums = [cell.metadata.nbgrader.get("checksum") for cell in template.cells if grade_id(cell)]
    return hashlib.sha256(json.dumps([checksums, checks_digest()]).encode()).hexdigest()
