"""Run an installed program as a user does, with its output sent to a pipe."""

import locale
import subprocess
import sys
from pathlib import Path

WINE_DIR = Path(sys.prefix).parent
INSTRUCTOR = Path(sys.executable).parent


def run(folder, *command, status=0):
    """Return what a command prints. It must be in the system's code page, as readers of a pipe expect."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        input=b"",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output = done.stdout.decode(locale.getencoding()).replace("\r\n", "\n")
    assert done.returncode == status and "Traceback" not in output, output
    return output
