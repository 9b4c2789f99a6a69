"""The steps that the course adds to `nbgrader generate_assignment`."""

import json
import logging
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.authoring.build import keep_only, left_out
from autograder.authoring.lint import faults
from autograder.authoring.opening import read_address, with_opening
from autograder.authoring.totals import write_totals
from autograder.cells import exercises, grade_id
from autograder.classroom.cells import UpdateCells
from course_utils.errors import CourseError
from course_utils.execution.outline import SETUP, read_outline

__all__ = ["AddOpening", "AddPoints", "LintMaster", "StripExtras", "UpdateCells", "remove_strays"]

CELL_METADATA = {"nbgrader", "tags", "deletable", "editable"}


class LintMaster(NbGraderPreprocessor):
    """Stops `nbgrader generate_assignment` at a faulty master."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        name, assignment = resources["nbgrader"]["notebook"], resources["nbgrader"]["assignment"]
        if name != assignment:
            raise CourseError(f"source/{assignment}/{name}.ipynb is not the master. Move it out of source/.")
        if found := faults(nb, f"{name}.ipynb"):
            raise CourseError("\n".join(found))
        return nb, resources


class AddOpening(NbGraderPreprocessor):
    """Gives a released assignment its opening cells."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        name = resources["nbgrader"]["assignment"]
        # nbgrader works in the course's root.
        return with_opening(nb, f"release/{name}/{name}.ipynb", read_address(Path.cwd())), resources


class AddPoints(NbGraderPreprocessor):
    """Writes the master's points into the notebook's text, and for `progress()` into its setup cell."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        write_totals(nb)
        points = {e.name: sum(test.metadata.nbgrader.points for test in e.tests) for e in exercises(nb)}
        line = f"POINTS = {json.dumps(points)}"
        if len(line) > 110:
            line = "POINTS = {\n" + "".join(f'    "{name}": {n},\n' for name, n in points.items()) + "}"
        for cell in nb.cells:
            if grade_id(cell) == SETUP:
                cell.source += f"\n\n{line}"
        return nb, resources


class StripExtras(NbGraderPreprocessor):
    """Drops what a master gathers besides its cells' text: widget state, timings, a model answer's images."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        kernel = nb.metadata.get("kernelspec", {})
        nb.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
        for cell in nb.cells:
            cell.metadata = {key: value for key, value in cell.metadata.items() if key in CELL_METADATA}
            attachments = cell.pop("attachments", {})
            if shown := {
                name: data for name, data in attachments.items() if f"attachment:{name}" in cell.source
            }:
                cell.attachments = shown
        return nb, resources


def remove_strays(notebooks: list[str], **_: Any) -> None:
    """A post-convert hook: nbgrader releases every file that lies beside a master, notes and backups too."""
    for master in map(Path, notebooks):
        folder = master.parent.parent.parent / "release" / master.stem
        keep_only(folder, [folder / name for name in (master.name, *read_outline(master).files)])
        for line in left_out(master):
            logging.getLogger(__name__).warning("%s", line)
