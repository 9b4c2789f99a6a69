"""Update an nbgrader_config.py from the first release, commit 08cff8e. It names modules that have moved."""

import codecs
import hashlib
import re
from pathlib import Path

from nbgrader.apps import NbGrader

from course_utils.atomic_write import write_atomically
from course_utils.errors import CourseError
from course_utils.work.backups import back_up

CONFIG_FILE = "nbgrader_config.py"
# The file as it was released, which an instructor's own settings may follow.
RELEASED_LENGTH, RELEASED_SHA256 = 1845, "4e71df111910b60f5c642d58b945daed328c0a1898547f22b957ba8f652c2bfe"
# It is not read from a clone's own file, which may hold another course's settings or be the outdated one.
ONE_CALL = b"""\
try:
    import autograder
except ImportError as error:  # nbgrader would skip this file, and then run students' code uncontained.
    raise SystemExit("Run this in the Python environment in which the course is installed.") from error

c = get_config()  # noqa: F821 (traitlets supplies it)
autograder.configure(c)
"""
NAMES_THAT_IT_IMPORTED = rb"(?<![.\w])(os|sysconfig|GenerateAssignment|SaveCells)\b"
NEW_MODULES = {
    rb"\bautograder\.(lint|opening|build)\b": b"autograder.plugins.release",
    rb"\bautograder\.gradebook(?=(\.| import )UpdateCells)": b"autograder.plugins.release",
    rb"\bautograder\.autograde\b": b"autograder.plugins.autograde",
    rb"\bautograder\.results\.(feedback|export)\b": b"autograder.plugins.results",
    rb"""["']autograder\.execute\.run\.RunTests["'],? *""": b"",  # This step no longer exists.
}
# With this setting, Validate now lists each failed check twice.
VALIDATE_ALL = rb"(?m)^(# The public checks carry no points.*\n)?c\.Validator\.validate_all = True\b"


def migrate_config(root: Path) -> str:
    """Back up and rewrite a course's configuration if it is outdated. Return a message if it was."""
    path = root / CONFIG_FILE
    old = path.read_bytes()
    if _rename_modules(old) == old:
        return ""
    backup = back_up(root, path)
    write_atomically(path, re.sub(VALIDATE_ALL, b"", _rename_modules(_shorten(old))))
    return f"updated: {CONFIG_FILE} was from an earlier release. The old file is now {backup}"


def stop_if_outdated() -> None:
    """Migrate the current folder's configuration, and stop nbgrader, which has already read the old one."""
    if Path(CONFIG_FILE).is_file() and (message := migrate_config(Path.cwd())):
        if NbGrader.initialized():  # This is the `nbgrader` command, and not Formgrader's server.
            raise SystemExit(f"{message}\nRun the command again.")
        raise CourseError(f"{message}\nRestart JupyterLab, and try again.")


def _rename_modules(config: bytes) -> bytes:
    for pattern, module in NEW_MODULES.items():
        config = re.sub(pattern, module, config)
    return config


def _shorten(config: bytes) -> bytes:
    """Replace the released part with one call, unless the instructor edited that part or relies on it."""
    text = config.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    released, own_settings = text[:RELEASED_LENGTH], text[RELEASED_LENGTH:]
    is_unedited = hashlib.sha256(released).hexdigest() == RELEASED_SHA256
    if is_unedited and not re.search(NAMES_THAT_IT_IMPORTED, own_settings):
        return ONE_CALL + own_settings
    return config
