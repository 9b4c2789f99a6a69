"""What a container starts: the `course` command, run as the owner of the current folder.

So the files that it writes are the instructor's, and not root's, even if the container is killed.
"""

import os
import sys
from pathlib import Path

# What the grader needs of root's powers: to enter /host, and to start, end and clear up after other users.
CAPABILITIES = "+dac_override,+setuid,+setgid,+chown,+fowner,+kill"
COURSE = [sys.executable, "-P", "-c", "from autograder.cli import app; app(prog_name='course')"]

if __name__ == "__main__":
    folder, command = Path.cwd().stat(), [*COURSE, *sys.argv[1:]]
    if os.geteuid() == 0 and folder.st_uid != 0:
        owner = [f"--reuid={folder.st_uid}", f"--regid={folder.st_gid}", "--clear-groups"]
        # Without the security bit, `os.access` would answer as if we had no capability.
        powers = [
            f"--inh-caps={CAPABILITIES}",
            f"--ambient-caps={CAPABILITIES}",
            "--securebits=+no_setuid_fixup",
        ]
        command = ["setpriv", *owner, *powers, *command]
    os.execvp(command[0], command)
