"""Copies of the course for others: the students' kit, and a course folder for an instructor."""

import json
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import course_utils
from autograder.build import built_files
from course_utils.colab import DISTRIBUTION
from course_utils.errors import CourseError
from course_utils.experiments import OURS

PACKAGE = Path(__file__).parent
COURSE = ("notebooks", "source", "release", "docs", "nbgrader_config.py", "course.toml", "LICENSE")
STUDENT_DOCS = ("student.md", "self-study.md", "adapt.md", "experiments.md", "data.md")
GITIGNORE = """\
# A class's work and marks stay out of the repository.
/gradebook.db*
/submitted/
/autograded/
/feedback/
/*.csv
/*.html
.ipynb_checkpoints/
my-results/
"""
KIT_README = """\
# Tokens to Text

A notebook course on both ends of a language model. In this folder, with Python 3.11 or later:

```sh
python -m venv .venv
source .venv/bin/activate    # on Windows: .venv\\Scripts\\activate
pip install .
course lab
```

On Linux, to leave out about 3 GB of CUDA libraries, run
`pip install torch --index-url https://download.pytorch.org/whl/cpu` before `pip install .`.

The lessons are in `notebooks/`, and the assignments in `release/`. Read on in
[docs/student.md](docs/student.md), or in [docs/self-study.md](docs/self-study.md) for Colab.
"""
KIT_PROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
requires-python = "{python}"
dependencies = {dependencies}

[project.optional-dependencies]
dask = ["dask[distributed]"]

[project.scripts]
course = "course_utils.cli:app"

[tool.hatch.build.targets.wheel]
packages = ["course_utils"]
"""


def template() -> Path:
    """The course's files: inside the package when it came from a wheel, and beside it in a clone."""
    return PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent


def write_course(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that were written, and those that were there already and are left alone."""
    files = {name: data for part in COURSE for name, data in _files(template(), part).items()}
    written, kept = [], []
    for name, data in {**files, ".gitignore": GITIGNORE.encode()}.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(data)
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept


def write_kit(root: Path, out: Path) -> None:
    """The assignments are made afresh from source/, so nothing that was tried out in release/ gets in."""
    if out.suffix != ".zip":
        raise CourseError(f"--out {out} should end in .zip.")
    if out.exists() and not _is_kit(out):
        raise CourseError(f"{out} exists and is not a kit. Choose another name.")
    files = {path.relative_to(root).as_posix(): text.encode() for path, text in built_files(root).items()}
    files |= _files(Path(course_utils.__file__).parent.parent, "course_utils") | _files(template(), "LICENSE")
    files |= {f"course_utils/{name}": data for name, data in _files(OURS.parent, OURS.name).items()}
    for name in STUDENT_DOCS:
        files |= _files(template(), f"docs/{name}") | _files(root, f"docs/{name}")
    files |= {"README.md": KIT_README.encode(), "pyproject.toml": _kit_project().encode()}
    out.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as kit:
        for name, data in sorted(files.items()):
            kit.writestr(f"{DISTRIBUTION}/{name}", data)


def _kit_project() -> str:
    found = metadata.distribution(DISTRIBUTION)
    needed = [str(r) for r in map(Requirement, found.requires or []) if not r.marker and r.name != "nbgrader"]
    return KIT_PROJECT.format(
        name=DISTRIBUTION,
        version=found.version,
        python=found.metadata["Requires-Python"],
        dependencies=json.dumps(needed, indent=4),
    )


def _is_kit(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, f"{DISTRIBUTION}/course_utils/cli.py").exists()


def _files(root: Path, part: str) -> dict[str, bytes]:
    """A file, or a folder's files without caches and hidden ones, by their paths below `root`."""
    paths = (path.relative_to(root) for path in (root / part, *(root / part).rglob("*")) if path.is_file())
    return {
        path.as_posix(): (root / path).read_bytes()
        for path in sorted(paths)
        if not any(name.startswith((".", "__pycache__")) for name in path.parts)
    }
