"""Grading in a Docker container, for a machine that cannot contain students' code itself.

On the instructor's machine, `image` builds the image and `container` runs it. In the image, `close` is the
last step of the build, and `entry` is what a container starts.
"""

from pathlib import PurePosixPath

# The instructor's folders are mounted below this one, which students' code cannot enter. So their own modes
# do not matter, and need no change.
HOST = PurePosixPath("/host")
