"""Answers as a student types them into an assignment."""

import functools
import itertools
import linecache
from pathlib import Path

import nbformat

from autograder.cells import exercises, grade_id, masters
from course_utils.checks import CheckFailed
from course_utils.checks.runner import check_as

ROOT = Path(__file__).parents[2]
_cells = itertools.count()


@functools.cache
def master_cells():
    """By exercise: the setup cell, and the master's answer."""
    found = {}
    for notebook in (nbformat.read(path, 4) for path in masters(ROOT)):
        [setup] = [cell.source for cell in notebook.cells if grade_id(cell) == "setup"]
        found |= {exercise.name: (setup, exercise.answer.source) for exercise in exercises(notebook)}
    return found


def notebook_with(exercise, source, has_text=True):
    """The names after the setup cell and this one. Jupyter keeps a cell's text, and `exec` does not."""
    names, file = {"__name__": "__main__"}, f"cell-{next(_cells)}"
    if has_text:
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(master_cells()[exercise][0], names)
    exec(compile(source, file, "exec"), names)
    return names


def failure_of(exercise, source, has_text=True):
    try:
        check_as(exercise, notebook_with(exercise, source, has_text)[exercise])
    except CheckFailed as failure:
        return failure
    return None
