"""`python copy_python.py VERSION SOURCE RUNTIME`: copy this Python into RUNTIME, if it is suitable.

A copy is needed because students' code runs as another user, who may be unable to read the original.
"""

import os
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

SKIPPED_IN_STDLIB = ("site-packages", "dist-packages", "test", "config-*", "*.opt-?.pyc")
PACKAGES = Path(sysconfig.get_path("purelib"))
SKIPPED_PACKAGES = ("autograder", "course_utils", "tokens_to_text*", "*.pth", "__editable__*")


def is_suitable(version: str, source: Path) -> bool:
    """Say whether this Python has the pinned versions, torch for the CPU, and no readable known answers."""
    found = {_normalize(dist.name): dist.version for dist in metadata.distributions(path=[str(PACKAGES)])}
    pins = _read_pins(source / "constraints.txt")
    return (
        sysconfig.get_python_version() == version
        and all(name in found for name in _read_pins(source / "requirements.txt"))
        and all(found[name].removesuffix("+cpu") == v for name, v in pins.items() if v and name in found)
        and not list(PACKAGES.glob("torch/lib/libtorch_cuda*"))
        and not (_is_open_to_all_users(PACKAGES) and (PACKAGES / "autograder" / "answers").exists())
    )


def copy_python(version: str, runtime: Path) -> None:
    """Copy the interpreter to runtime/python, and its packages, except the course, to runtime/venv."""
    prefix, library = runtime / "python", Path(sysconfig.get_path("stdlib"))
    _copy_folder(library, prefix / library.parent.name / library.name, *SKIPPED_IN_STDLIB)
    for shared in filter(Path.is_file, library.parent.glob("lib*.so*")):
        _link_or_copy(shared, prefix / library.parent.name / shared.name)
    (prefix / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), prefix / "bin" / f"python{version}")
    subprocess.run([python, "-m", "venv", "--without-pip", runtime / "venv"], check=True)
    left_out = {path for pattern in SKIPPED_PACKAGES for path in PACKAGES.glob(pattern)}
    for package in set(PACKAGES.iterdir()) - left_out:
        target = runtime / "venv" / "lib" / f"python{version}" / "site-packages" / package.name
        if _is_open_to_all_users(PACKAGES):
            target.symlink_to(package)
        elif package.is_dir():
            _copy_folder(package, target, "*.h")
        else:
            _link_or_copy(package, target)


def _is_open_to_all_users(folder: Path) -> bool:
    return all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents))


def _copy_folder(old: Path, new: Path, *skipped: str) -> None:
    ignore = shutil.ignore_patterns(*skipped)
    shutil.copytree(old, new, ignore=ignore, copy_function=_link_or_copy, ignore_dangling_symlinks=True)


def _link_or_copy(old: str | Path, new: str | Path) -> None:
    try:
        os.link(os.path.realpath(old), new)
    except OSError:
        shutil.copy2(old, new)


def _read_pins(path: Path) -> dict[str, str]:
    """Read a requirements file as {package: its pinned version, or ""}."""
    lines = re.findall(r"^([\w.-]+)(?:==([\w.]+))?", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {_normalize(name): version for name, version in lines}


def _normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name or "").lower()


if __name__ == "__main__":
    if not is_suitable(sys.argv[1], Path(sys.argv[2])):
        sys.exit(1)
    copy_python(sys.argv[1], Path(sys.argv[3]))
