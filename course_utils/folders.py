"""Where the course's notebooks are: in the folder that a user works in, and in the installed package."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def course_root(folder: Path) -> Path | None:
    """The instructor's course folder that is, or holds, this one."""
    folder = folder.absolute()
    around = (folder, *folder.parents)
    return next((p for p in around if (p / "nbgrader_config.py").is_file() and (p / "source").is_dir()), None)


def released() -> Path:
    """The assignments as handed out. In a clone it is the masters, since release/ may be out of date."""
    return PACKAGE / "release" if (PACKAGE / "release").is_dir() else PACKAGE.parent / "source"
