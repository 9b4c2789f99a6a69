"""Say in one line why the course cannot be installed here, before anything is downloaded.

It runs as a script, on Pythons that are too old for the rest of the course, so it imports none of it.
"""

import ctypes
import platform
import sys
import sysconfig
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 14)
COLAB = "use Colab (docs/self-study.md)"
# Where the torch that we test has a wheel.
MACHINES = {"Linux": ("x86_64", "aarch64"), "Darwin": ("arm64",), "Windows": ("AMD64",)}
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), (14,)
# Windows allows 259 characters in a path, and the path of one of torch's files in .venv takes 192.
LONGEST_WINDOWS_FOLDER = 259 - 192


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
            f"{platform.python_version()}: install Python 3.13, and use it in place of this one."
        )
    if not find_spec("ensurepip"):
        return "This Python lacks venv: on Debian or Ubuntu, run `sudo apt install python3-venv`."
    if system == "Windows" and len(str(Path.cwd())) > LONGEST_WINDOWS_FOLDER and not _allows_long_paths():
        return (
            f"This folder's path has more than {LONGEST_WINDOWS_FOLDER} characters, so Windows cannot "
            "install PyTorch in it: move the folder to a shorter path, such as C:\\tokens-to-text."
        )
    if system == "Windows" and not _has_cpp_runtime():
        return (
            "PyTorch needs the Microsoft Visual C++ Redistributable: install it from "
            "https://aka.ms/vs/17/release/vc_redist.x64.exe"
        )
    return ""


def _allows_long_paths() -> bool:
    """Say whether an administrator has lifted Windows' limit on the length of a path."""
    if sys.platform == "win32":
        import winreg

        path = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
            return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
    return False


def _has_cpp_runtime() -> bool:
    """Say whether Windows has the C++ library that torch loads. Python's installer does not bring it."""
    try:
        ctypes.CDLL("msvcp140.dll")
    except OSError:
        return False
    return True


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split(".") if part.isdigit())


if __name__ == "__main__":
    reason = obstacle()
    if reason:
        sys.exit(reason)
    print("The course can be installed here.")
