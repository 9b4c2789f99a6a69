"""The course installs on every Python that it names, and says so at once where it cannot."""

import os
import subprocess
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from course_utils.commands import preflight

ROOT = Path(__file__).parents[1]
GOOD = {"system": "Linux", "machine": "x86_64", "libc_ver": ("glibc", "2.36"), "mac_ver": ("14.5", "", "")}
WINDOWS = {"system": "Windows", "machine": "AMD64", "libc_ver": ("", "")}


def obstacle(
    monkeypatch, version=(3, 12, 0), has_venv=True, folder="C:/course", long_paths=False, cpp=True, **facts
):
    for name, value in (GOOD | facts).items():
        monkeypatch.setattr(preflight.platform, name, lambda value=value: value)
    monkeypatch.setattr(preflight, "find_spec", lambda _: has_venv)
    monkeypatch.setattr(preflight, "_allows_long_paths", lambda: long_paths)
    monkeypatch.setattr(preflight, "_has_cpp_runtime", lambda: cpp)
    with monkeypatch.context() as patch:
        patch.setattr(preflight.Path, "cwd", lambda: folder)
        patch.setattr(preflight.sys, "version_info", version)
        return preflight.obstacle()


@pytest.mark.parametrize(
    "facts",
    [
        {"version": (3, 11, 0)},
        {"version": (3, 14, 9), "machine": "aarch64"},
        {"system": "Darwin", "machine": "arm64", "libc_ver": ("", "")},
        WINDOWS | {"folder": "x" * 67},
        WINDOWS | {"folder": "x" * 68, "long_paths": True},
        {"folder": "x" * 68, "cpp": False},
    ],
)
def test_a_machine_that_will_do(monkeypatch, facts):
    assert obstacle(monkeypatch, **facts) == ""


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"system": "Darwin"}, "Intel Macs"),
        ({"system": "Darwin", "machine": "arm64", "mac_ver": ("13.6.1", "", "")}, "macOS 14"),
        ({"system": "Windows", "machine": "ARM64"}, "Windows ARM64"),
        ({"libc_ver": ("", "")}, "Alpine"),
        ({"libc_ver": ("glibc", "2.17")}, "glibc 2.28"),
        ({"version": (3, 10, 12)}, "install Python 3.13"),
        ({"version": (3, 15, 0)}, "3.11 to 3.14"),
        ({"has_venv": False}, "python3-venv"),
        (WINDOWS | {"folder": "x" * 68}, "a shorter path"),
        (WINDOWS | {"cpp": False}, "Visual C++"),
    ],
)
def test_one_line_names_the_obstacle(monkeypatch, facts, words):
    assert words in (line := obstacle(monkeypatch, **facts)) and "\n" not in line


@pytest.mark.skipif(os.name != "posix", reason="needs make")
def test_make_stops_before_it_creates_anything(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt", "course_utils/commands/preflight.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        text = (ROOT / name).read_text(encoding="utf-8").replace("(3, 11), (3, 14)", "(4, 0), (4, 0)")
        (tmp_path / name).write_text(text, encoding="utf-8")
    done = subprocess.run(["make", "lab"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "The course needs Python" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_every_pin_suits_the_oldest_python_and_the_newest():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    needs = {
        line: SpecifierSet(found.metadata.get("Requires-Python") or "")
        for line in lines
        if "==" in line
        for found in metadata.distributions(name=line.partition("==")[0])
    }
    assert len(needs) > 100
    assert {
        line for line, pythons in needs.items() if not ("3.11.0" in pythons and "3.14.9" in pythons)
    } == set()


@pytest.mark.parametrize(
    ("platform", "system", "name"),
    [("win32", "Windows", "nt"), ("darwin", "Darwin", "posix"), ("linux", "Linux", "posix")],
)
def test_what_only_another_system_needs_is_pinned_too(platform, system, name):
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pinned = {canonicalize_name(line.partition("==")[0]) for line in lines if "==" in line}
    host = {"sys_platform": platform, "platform_system": system, "os_name": name, "extra": ""}
    # torch itself chooses the GPU libraries that it brings on Linux.
    installed = [found for pin in pinned - {"torch"} for found in metadata.distributions(name=pin)]
    needs = [Requirement(line) for found in installed for line in found.requires or []]
    needed = {canonicalize_name(need.name) for need in needs if not need.marker or need.marker.evaluate(host)}
    assert needed - pinned == set()
