import shutil
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from autograder.cells import grade_id
from autograder.cli import app

ROOT = Path(__file__).parents[2]


class Course:
    """A scratch course folder with assignment 04, which is also the current folder."""

    def __init__(self, root):
        self.root = root
        self.master = root / "source/04_softmax/04_softmax.ipynb"
        self.release = root / "release/04_softmax/04_softmax.ipynb"

    def run(self, *args):
        return CliRunner().invoke(app, [str(arg) for arg in args])

    def edit(self, name, change, path=None):
        """Call `change` on the cell with this nbgrader id, and save."""
        path = path or self.master
        notebook = nbformat.read(path, 4)
        change(next(cell for cell in notebook.cells if grade_id(cell) == name))
        path.write_text(nbformat.v4.writes(notebook), encoding="utf-8")

    def replace(self, name, old, new, path=None):
        def change(cell):
            assert old in cell.source
            cell.source = cell.source.replace(old, new)

        self.edit(name, change, path)


@pytest.fixture
def course(tmp_path, monkeypatch):
    for folder in ("source", "release"):
        shutil.copytree(ROOT / folder / "04_softmax", tmp_path / folder / "04_softmax")
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)
