"""From a master to an `Assignment`, by the course's own steps for `generate_assignment`."""

import copy
import hashlib
import json
from collections.abc import Mapping
from contextlib import chdir, suppress
from os import PathLike
from pathlib import Path

from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from autograder.assignment import Assignment
from autograder.authoring.notebook_file import read_notebook
from autograder.cells import exercises, grade_id, masters
from autograder.settings import RunTests, open_course
from course_utils.errors import CourseError
from course_utils.execution.cells import read_cells
from course_utils.execution.check_files import check_files, own_checks
from course_utils.execution.outline import outline, read_outline
from course_utils.execution.sandbox.session import Setup

__all__ = ["read_assignment"]

# Raise this with any change in how a notebook is read, so that the marks given before it are stale.
READING = 4


def read_assignment(root: str | PathLike[str], name: str) -> Assignment:
    """The assignment `name` of the course in the folder `root`, ready for `grade_submission`."""
    with chdir(root):
        course = open_course(Path.cwd())
        return load_assignment(course, name, course.config)


def load_assignment(course: CourseDirectory, name: str, config: Config) -> Assignment:
    """The steps run in memory, so it is never behind the master.

    In nbgrader's own commands, `course.config` is from before the configuration was read.
    """
    root = Path(course.root)
    [path] = masters(root, name)
    master = read_notebook(path)
    release, template = _generate(course, name, master, config)
    data = read_outline(path).files
    shape = outline(name, read_cells(json.dumps(release).encode()), data)
    code = [cell.source for cell in template.cells if cell.cell_type == "code" and grade_id(cell)]
    checks = check_files(shape.exercises, code, root)
    leaned_on = {**data, **{module: file.read_bytes() for module, file in checks.items()}}
    return Assignment(
        name,
        root,
        master,
        release,
        template,
        shape,
        Setup(shape.setup, data, own_checks(checks)),
        _other_exercises(root, name),
        _digest(template, leaned_on),
        RunTests(config=config).launcher(course),
    )


def _generate(
    course: CourseDirectory, name: str, master: NotebookNode, config: Config
) -> tuple[NotebookNode, NotebookNode]:
    """The release, and the release with its graded cells as the gradebook would be given them."""
    notebook, whole = copy.deepcopy(master), {}
    resources = {"nbgrader": {"notebook": name, "assignment": name}, "metadata": {"path": course.root}}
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
    return notebook, template


def _other_exercises(root: Path, name: str) -> dict[str, set[str]]:
    others = {}
    for path in masters(root):
        if path.stem != name:
            with suppress(CourseError):  # A chapter that is half written does not hold up this one's marks.
                others[path.stem] = {exercise.name for exercise in exercises(read_notebook(path))}
    return others


def _digest(template: NotebookNode, files: Mapping[str, bytes]) -> str:
    checksums = [cell.metadata.nbgrader.get("checksum") for cell in template.cells if grade_id(cell)]
    contents = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return hashlib.sha256(json.dumps([READING, checksums, contents]).encode()).hexdigest()
