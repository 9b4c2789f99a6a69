"""Run a `course` command in a container that has no network, and sees only the files that it is given."""

import csv
import io
import subprocess
from pathlib import Path, PurePath

from babel.localtime import get_localzone
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory

from autograder.docker import MOUNT_ROOT
from autograder.docker.image import build_image
from course_utils.errors import CourseError


class GradingContainer:
    """A container to run. It mounts the course folder, and any inputs and outputs that are added."""

    def __init__(self, course: CourseDirectory) -> None:
        self.root = Path.cwd().resolve()
        _refuse_folders_elsewhere(course, self.root)
        self._is_writable = {self.root: True}  # By each path that is mounted.

    def mount_input(self, path: Path) -> str:
        """Mount a file or a folder read-only, and return its path in the container."""
        if not path.exists():
            raise CourseError(f"{path} does not exist.")
        if not path.resolve().is_relative_to(self.root):
            self._is_writable.setdefault(path.resolve(), False)
        return self._argument(path.resolve())

    def mount_output(self, file: Path) -> str:
        """Mount the folder in which `file` is to be written, and return the file's path in the container."""
        if not (folder := file.resolve().parent).is_relative_to(self.root):
            folder.mkdir(parents=True, exist_ok=True)
            self._is_writable[folder] = True
        return self._argument(file.resolve())

    def run(self, args: list[str]) -> int:
        """Run `course` with these arguments, and return its exit status."""
        # nbgrader also reads a machine's and a user's own configuration, which may set a late penalty.
        configs = (Path(folder, "nbgrader_config.py") for folder in jupyter_config_path())
        folders = [self.mount_input(config).rpartition("/")[0] for config in configs if config.is_file()]
        command = ["docker", "run", "--rm", "--init", "--network", "none"]
        command += ["--workdir", mount_point(self.root)]
        command += ["--env", f"TZ={_time_zone()}", "--env", f"JUPYTER_CONFIG_PATH={':'.join(folders)}"]
        for path, is_writable in self._is_writable.items():
            command += ["--mount", _mount_option(path, is_writable)]
        return subprocess.run([*command, build_image(self.root), *args], stdin=subprocess.DEVNULL).returncode

    def _argument(self, path: Path) -> str:
        """Name a path for the container's command line: relative, if it is in the course folder."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else mount_point(path)


def mount_point(path: PurePath) -> str:
    """Return the path in the container at which an absolute path of this machine is mounted.

    >>> from pathlib import PurePosixPath, PureWindowsPath
    >>> mount_point(PurePosixPath("/Users/ada/course")), mount_point(PureWindowsPath("C:/Users/ada"))
    ('/host/Users/ada/course', '/host/C/Users/ada')
    """
    return str(MOUNT_ROOT.joinpath(path.drive.replace("\\", "/").strip(":/"), *path.parts[1:]))


def _mount_option(path: Path, is_writable: bool) -> str:
    """Return the value of `--mount`, which Docker reads as a line of CSV."""
    fields = ["type=bind", f"source={path}", f"target={mount_point(path)}"]
    csv.writer(line := io.StringIO()).writerow(fields if is_writable else [*fields, "readonly"])
    return line.getvalue().removesuffix("\r\n")


def _time_zone() -> str:
    """Return this machine's time zone, in which Blackboard's and Brightspace's dates are read."""
    try:
        name = str(get_localzone())
    except LookupError:
        name = "local"
    if name == "local":  # Babel's word for a zone whose name it cannot find.
        raise CourseError("This machine's time zone has no name. Set the variable TZ, as in TZ=Europe/Paris.")
    return name


def _refuse_folders_elsewhere(course: CourseDirectory, root: Path) -> None:
    """Raise a `CourseError` if grading writes outside the course folder, since that would be lost."""
    steps = ("source_directory", "submitted_directory", "autograded_directory", "feedback_directory")
    places = {name: Path(getattr(course, name)) for name in steps} | {"db_url": Path("gradebook.db")}
    elsewhere = [name for name in ("root", "db_url") if name in course.config.CourseDirectory]
    elsewhere += [
        name for name, path in places.items() if path.is_absolute() or not path.resolve().is_relative_to(root)
    ]
    if elsewhere:
        raise CourseError(
            f"--docker needs the whole course in the current folder, but c.CourseDirectory.{elsewhere[0]} "
            "names another place, or is a link to one."
        )
