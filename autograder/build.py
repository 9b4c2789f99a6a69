"""release/ from source/, by way of nbgrader's `generate_assignment`."""

import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets.config import Config, PyFileConfigLoader

from autograder.cells import masters
from autograder.lint import faults
from autograder.opening import SETTINGS, read_address, with_opening
from course_utils.errors import CourseError
from course_utils.notebook_file import read_notebook

CELL_METADATA = {"nbgrader", "tags", "deletable", "editable"}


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
        for path in folder.iterdir():
            if path.name != master.name:
                _remove(path)


def built_files(root: Path) -> dict[Path, str]:
    """The text of every file that `course build` writes: release/, and the lessons with their opening."""
    files, address = {}, read_address(root)
    for path in sorted(root.glob("notebooks/*.ipynb")):
        lesson = with_opening(read_notebook(path), path.relative_to(root).as_posix(), address)
        # A saved widget has lost its kernel. JupyterLab would show an error in place of the widget's text.
        for output in (output for cell in lesson.cells for output in cell.get("outputs", [])):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        files[path] = nbformat.writes(lesson) + "\n"
    return release_files(root) | files


def release_files(root: Path) -> dict[Path, str]:
    """What release/ should hold. Names every fault in the masters, and writes nothing under `root`."""
    notebooks = {path: read_notebook(path) for path in masters(root)}
    found = [fault for path, nb in notebooks.items() for fault in _faults(nb, str(path.relative_to(root)))]
    if found:
        raise CourseError("nothing was released, because of these faults:\n" + "\n".join(found))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if (root / SETTINGS).exists():
            shutil.copy(root / SETTINGS, scratch)
        for path, notebook in notebooks.items():
            copy = scratch / path.relative_to(root)
            copy.parent.mkdir(parents=True)
            nbformat.write(notebook, copy)
            _generate(_config(root), scratch, path.stem)
        made = sorted(scratch.glob("release/*/*.ipynb"))
        return {root / path.relative_to(scratch): path.read_text(encoding="utf-8") for path in made}


def drift(root: Path, files: dict[Path, str]) -> dict[Path, str]:
    """The paths at which the course is not what `files` says, each "missing", "changed" or "stray"."""
    found = {path: "missing" for path in files if not path.is_file()}
    for path in files.keys() - found:
        if path.read_text(encoding="utf-8", errors="replace") != files[path]:
            found[path] = "changed"
    for path in set(root.glob("release/**/*")) - files.keys():
        if path.is_file() and ".ipynb_checkpoints" not in path.relative_to(root).parts:
            found[path] = "stray"
    return dict(sorted(found.items()))


def write_files(root: Path, files: dict[Path, str]) -> None:
    wanted = {*files, *(path.parent for path in files)}
    for path in sorted(set(root.glob("release/**/*")) - wanted, reverse=True):
        _remove(path)
    for path in drift(root, files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], encoding="utf-8", newline="\n")


def _faults(notebook: NotebookNode, name: str) -> list[str]:
    found = faults(notebook, name)
    for number, cell in enumerate(notebook.cells, 1):
        try:
            MetadataValidator().validate_cell(cell)
        except ValidationError as error:
            found.append(f"{name}, cell {number}: nbgrader refuses its metadata: {error.message}")
    return found


def _config(root: Path) -> Config:
    if not (root / "nbgrader_config.py").is_file():
        raise CourseError(f"{root} has no nbgrader_config.py. Run this in the course folder.")
    config: Config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    return config


def _generate(config: Config, scratch: Path, assignment: str) -> None:
    config.SaveCells.enabled = False
    course = CourseDirectory(config=config, root=str(scratch), assignment_id=assignment)
    log = logging.getLogger(__name__)
    try:
        GenerateAssignment(course, config=config, no_database=True, log=log).start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not generate {assignment}; its reason is above.") from error


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
