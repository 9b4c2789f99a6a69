"""Start the `course` command in the container, as the user who owns the current folder.

The files that it writes then belong to the instructor, and not to root, even if the container is killed.
"""

import os
import sys
from pathlib import Path

# The grader needs these to enter /host, to start and end other users' processes, and to delete their files.
CAPABILITIES = "+dac_override,+setuid,+setgid,+chown,+fowner,+kill"
COURSE = [sys.executable, "-P", "-c", "from autograder.cli import app; app(prog_name='course')"]

if __name__ == "__main__":
    folder, command = Path.cwd().stat(), [*COURSE, *sys.argv[1:]]
    if os.geteuid() == 0 and folder.st_uid != 0:
        owner = [f"--reuid={folder.st_uid}", f"--regid={folder.st_gid}", "--clear-groups"]
        capabilities = [f"--inh-caps={CAPABILITIES}", f"--ambient-caps={CAPABILITIES}"]
        # Without the security bit, `os.access` would answer as if we had no capability.
        command = ["setpriv", *owner, *capabilities, "--securebits=+no_setuid_fixup", *command]
    os.execvp(command[0], command)
