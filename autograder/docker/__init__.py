"""Grade in a Docker container, on a machine that cannot contain students' code. Read container.py first.

container.py        run `course` in a container, with the instructor's files mounted
image.py            build the image from the Dockerfile
set_permissions.py  the last step of that build
entrypoint.py       the program that a container starts
"""

from pathlib import PurePosixPath

# The instructor's folders are mounted below this one. Students' code cannot enter it, whatever their modes.
MOUNT_ROOT = PurePosixPath("/host")
