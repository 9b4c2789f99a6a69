"""An instructor's own checks: the modules in their course folder's checks/, which the kit carries in here."""

import importlib
import pkgutil
import traceback
from pathlib import Path

from course_utils.errors import CourseError

FOLDER = "checks"


def load_folder(folder: Path, package: str = __name__) -> None:
    """Import every module in `folder` as a part of `package`. Importing one registers what is in it."""
    paths = importlib.import_module(package).__path__
    if str(folder) not in paths:
        paths.append(str(folder))
    for module in pkgutil.iter_modules([str(folder)]):
        try:
            importlib.import_module(f"{package}.{module.name}")
        except Exception as error:
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(str(folder))
            ]
            place = (
                f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else folder / f"{module.name}.py"
            )
            raise CourseError(f"{place}: {type(error).__name__}: {error}") from error
