"""Find the course's notebooks, in the user's folder or in the installed package."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def course_root(folder: Path) -> Path | None:
    """Return the instructor's course folder that contains `folder`, or is it."""
    folder = folder.absolute()
    around = (folder, *folder.parents)
    return next((p for p in around if (p / "nbgrader_config.py").is_file() and (p / "source").is_dir()), None)


def released() -> Path:
    """Return the folder of the installed assignments. In a clone it is source/, which is never outdated."""
    return PACKAGE / "release" if (PACKAGE / "release").is_dir() else PACKAGE.parent / "source"


def assignment_notebooks(folder: Path) -> list[Path]:
    """List the notebooks `<name>/<name>.ipynb` in a folder such as source/ or release/."""
    return sorted(path for path in folder.glob("*/*.ipynb") if path.stem == path.parent.name)
