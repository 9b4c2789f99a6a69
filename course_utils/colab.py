"""Finish an installation on a host that brings its own libraries and its own notebook server."""

import importlib
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from course_utils.errors import CourseError

DISTRIBUTION = "tokens-to-text"
# Only `autograder` imports these.
INSTRUCTORS = {"alembic", "beautifulsoup4", "nbconvert", "nbgrader", "sqlalchemy"}
INSTRUCTORS |= {"babel", "jupyter-core", "latex2mathml", "markupsafe", "mistune", "python-dateutil"}
NOT_FOR_A_HOST = {"jupyterlab", *INSTRUCTORS}


def install_missing() -> None:
    """Install the requirements that are not met, and hold all the others at the versions that are here.

    So torch is never reinstalled, and nothing that the kernel has loaded changes under it.
    """
    required = [Requirement(line) for line in metadata.requires(DISTRIBUTION) or []]
    required = [r for r in required if r.marker is None and r.name not in NOT_FOR_A_HOST]
    present = {r.name: found.version for r in required for found in metadata.distributions(name=r.name)}
    held = [
        r.name
        for r in required
        if r.name in present
        and (r.name == "torch" or r.specifier.contains(present[r.name], prereleases=True))
    ]
    if missing := [str(r) for r in required if r.name not in held]:
        with tempfile.TemporaryDirectory() as folder:
            pins = Path(folder, "held.txt")
            pins.write_text("".join(f"{name}=={present[name]}\n" for name in held))
            command = [sys.executable, "-m", "pip", "install", "-q", "-c", str(pins), *missing]
            done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise CourseError(
                f"pip could not install {', '.join(missing)}:\n{done.stderr}\nTo try again, run "
                "`from course_utils.colab import install_missing; install_missing()`."
            )
        importlib.invalidate_caches()
    print("The course is ready." + (f" Also installed: {', '.join(missing)}." if missing else ""))
