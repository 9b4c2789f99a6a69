"""`python borrow.py VERSION SOURCE RUNTIME`: if this Python has the pinned packages, copy it into RUNTIME.

A copy, because students' code runs as another user, and the original may lie in a closed home folder. Files
are linked where they can be. The exit status is 1 for a Python that does not suit.
"""

import os
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path

NOT_OF_PYTHON = shutil.ignore_patterns("site-packages", "dist-packages", "test", "config-*", "*.opt-?.pyc")
PACKAGES = Path(sysconfig.get_path("purelib"))
NOT_OF_PACKAGES = ("autograder", "course_utils", "tokens_to_text*", "*.pth", "__editable__*")


def suits(version: str, source: Path) -> bool:
    here = {_name(found.name): found.version for found in metadata.distributions(path=[str(PACKAGES)])}
    pins = _versions(source / "constraints.txt")
    return (
        sysconfig.get_python_version() == version
        and all(name in here for name in _versions(source / "requirements.txt"))
        and all(here[name].removesuffix("+cpu") == pin for name, pin in pins.items() if pin and name in here)
        and not list(PACKAGES.glob("torch/lib/libtorch_cuda*"))
        and not (_is_open(PACKAGES) and (PACKAGES / "autograder" / "answers").exists())
    )


def borrow(version: str, runtime: Path) -> None:
    prefix, library = runtime / "python", Path(sysconfig.get_path("stdlib"))
    _copy(library, prefix / library.parent.name / library.name, ignore=NOT_OF_PYTHON)
    for shared in filter(Path.is_file, library.parent.glob("lib*.so*")):
        _link(str(shared), str(prefix / library.parent.name / shared.name))
    (prefix / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), prefix / "bin" / f"python{version}")
    subprocess.run([python, "-m", "venv", "--without-pip", runtime / "venv"], check=True)
    left_out = {path for pattern in NOT_OF_PACKAGES for path in PACKAGES.glob(pattern)}
    for package in set(PACKAGES.iterdir()) - left_out:
        ours = runtime / "venv" / "lib" / f"python{version}" / "site-packages" / package.name
        if _is_open(PACKAGES):
            ours.symlink_to(package)
        elif package.is_dir():
            _copy(package, ours, ignore=shutil.ignore_patterns("*.h"))
        else:
            _link(str(package), str(ours))


def _is_open(folder: Path) -> bool:
    return all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents))


def _copy(old: Path, new: Path, ignore: Callable[[str, list[str]], Iterable[str]]) -> None:
    shutil.copytree(old, new, ignore=ignore, copy_function=_link, ignore_dangling_symlinks=True)


def _link(old: str, new: str) -> None:
    try:
        os.link(os.path.realpath(old), new)
    except OSError:
        shutil.copy2(old, new)


def _versions(path: Path) -> dict[str, str]:
    """By package, the version that it is pinned to, or ""."""
    lines = re.findall(r"^([\w.-]+)(?:==([\w.]+))?", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {_name(name): version for name, version in lines}


def _name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name or "").lower()


if __name__ == "__main__":
    if not suits(sys.argv[1], Path(sys.argv[2])):
        sys.exit(1)
    borrow(sys.argv[1], Path(sys.argv[3]))
