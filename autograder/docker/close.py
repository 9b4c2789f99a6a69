"""The last step of the image's build: set the modes that contain a worker without Landlock."""

from pathlib import Path

from autograder.docker import HOST
from course_utils.execution.sandbox.mounts import private_paths
from course_utils.folders import PACKAGE

if __name__ == "__main__":
    Path(HOST).mkdir()
    for path in (PACKAGE, *PACKAGE.rglob("*")):  # They came with the modes of the instructor's copy.
        path.chmod(0o755 if path.is_dir() else 0o644)
    for secret in private_paths([Path(HOST)]):
        secret.chmod(0o700)
