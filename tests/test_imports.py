"""What each part may import: declared packages only, and nothing from a layer above it."""

import ast
import json
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_utils.colab import INSTRUCTORS

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OWNERS = metadata.packages_distributions()
OURS = {"course_utils", "autograder", "tests", "benchmarks"}


def source_of(path):
    if path.suffix == ".py":
        return path.read_text(encoding="utf-8")
    cells = json.loads(path.read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def imports(*patterns):
    """Each module or name that is imported, with a file that does so."""
    found = {}
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        for node in ast.walk(ast.parse(source_of(path))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                found |= {prefix + alias.name: path.relative_to(ROOT) for alias in node.names}
    assert found
    return found


def declared(*extras):
    lines = [
        *PROJECT["dependencies"],
        *(line for extra in extras for line in PROJECT["optional-dependencies"][extra]),
    ]
    return {canonicalize_name(Requirement(line).name) for line in lines}


@pytest.mark.parametrize(
    ("patterns", "allowed"),
    [
        (
            ["course_utils/**/*.py", "notebooks/*.ipynb", "project/*.ipynb", "source/*/*.ipynb"],
            declared("dask") - INSTRUCTORS,
        ),
        (["autograder/**/*.py", "nbgrader_config.py"], declared("site")),
        (["tests/**/*.py", "benchmarks/*.py"], declared("dask", "dev", "site")),
    ],
    ids=["the kit", "the instructor's side", "development"],
)
def test_every_package_that_is_imported_is_declared(patterns, allowed):
    tops = {name.partition(".")[0]: path for name, path in imports(*patterns).items()}
    foreign = {top: path for top, path in tops.items() if top not in {*sys.stdlib_module_names, *OURS}}
    missing = {
        top: path for top, path in foreign.items() if allowed.isdisjoint(map(canonicalize_name, OWNERS[top]))
    }
    assert not missing


@pytest.mark.parametrize(
    ("pattern", "forbidden"),
    [
        ("course_utils/**/*.py", ["autograder"]),
        (
            "autograder/grading/*.py",
            ["nbgrader.api", "nbgrader.converters", "nbconvert", "sqlalchemy"]
            + [
                f"autograder.{part}"
                for part in ("intake", "gradebook", "reports", "plugins", "authoring", "settings")
            ],
        ),
    ],
)
def test_no_layer_imports_one_above_it(pattern, forbidden):
    assert not {name: path for name, path in imports(pattern).items() if name.startswith(tuple(forbidden))}
