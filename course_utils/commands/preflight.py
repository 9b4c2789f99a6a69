"""Say in one line why the course cannot be installed here, before anything is downloaded.

It runs as a script, on Pythons that are too old for the rest of the course, so it imports none of it.
"""

import platform
import sys
import sysconfig
from importlib.util import find_spec

OLDEST, NEWEST = (3, 11), (3, 14)
COLAB = "use Colab (docs/self-study.md)"
# Where the torch that we test has a wheel.
MACHINES = {"Linux": ("x86_64", "aarch64"), "Darwin": ("arm64",), "Windows": ("AMD64",)}
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), (14,)


def obstacle() -> str:
    """Return why the course cannot be installed and what to do about it, or "" if it can."""
    system, machine, (libc, libc_version) = platform.system(), platform.machine(), platform.libc_ver()
    if system == "Darwin" and machine == "x86_64":
        return f"PyTorch has no build for Intel Macs: {COLAB}; on Apple silicon, install Python for arm64."
    if machine not in MACHINES.get(system, ()) or sys.maxsize < 2**32:
        bits = sys.maxsize.bit_length() + 1
        return f"PyTorch has no build for a {bits}-bit Python on {system} {machine}: {COLAB}."
    if system == "Darwin" and _numbers(platform.mac_ver()[0]) < OLDEST_MACOS:
        return f"PyTorch needs macOS {OLDEST_MACOS[0]} or later: upgrade, or {COLAB}."
    if system == "Linux" and (libc != "glibc" or _numbers(libc_version) < OLDEST_GLIBC):
        return f"PyTorch needs glibc 2.28 or later, which Alpine lacks: take another Linux, or {COLAB}."
    if not OLDEST <= sys.version_info[:2] <= NEWEST or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return (
            "The course needs Python 3.11 to 3.14, not free-threaded, and this is "
            f"{platform.python_version()}: install one, and name it as in `make lab PYTHON=python3.13`."
        )
    if not find_spec("ensurepip"):
        return "This Python lacks venv: on Debian or Ubuntu, run `sudo apt install python3-venv`."
    return ""


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split(".") if part.isdigit())


if __name__ == "__main__":
    sys.exit(obstacle() or None)
