"""The advice for each kind of system, from the files that such a system has."""

import shutil
import sys

import pytest

from course_utils.execution.sandbox import setup_help as module
from tests.grading.samples import write_files

RESTRICTED = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": b"1\n"}
UNRESTRICTED = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": b"0\n"}
NO_CLONE = {"proc/sys/kernel/unprivileged_userns_clone": b"0\n"}
NONE_ALLOWED = {"proc/sys/user/max_user_namespaces": b"0\n"}
DOCKER = {".dockerenv": b""}
BWRAP = "/usr/bin/bwrap"

# The platform, its files, its bwrap; what the advice must say, and what it must not.
SYSTEMS = {
    "Ubuntu 24.04": ("linux", RESTRICTED, None, "sudo cp /usr/share/apparmor/extra-profiles", "PATH"),
    "Ubuntu 25.04": (
        "linux",
        RESTRICTED | {"etc/apparmor.d/bwrap-userns-restrict": b""},
        None,
        "apt install bubblewrap",
        "sudo cp",
    ),
    "conda's bwrap": ("linux", RESTRICTED, "/opt/conda/bin/bwrap", "ahead of /opt/conda/bin/bwrap", "Docker"),
    "Debian 10": ("linux", NO_CLONE, BWRAP, "-w kernel.unprivileged_userns_clone=1", "max_user"),
    "hardened": ("linux", NONE_ALLOWED, BWRAP, "-w user.max_user_namespaces=15000", "clone"),
    "Docker": ("linux", DOCKER, BWRAP, "--security-opt seccomp=unconfined", "sysctl"),
    "Docker on Ubuntu": ("linux", DOCKER | RESTRICTED, BWRAP, "unprivileged_userns=0", "apparmor_parser"),
    "Rocky": (
        "linux",
        {"etc/os-release": b'ID="rocky"\nID_LIKE="rhel centos fedora"\n'},
        None,
        "sudo dnf install bubblewrap",
        "apt",
    ),
    "unknown": ("linux", {}, None, "package `bubblewrap`", "sudo"),
    "nothing wrong": ("linux", UNRESTRICTED, BWRAP, "c.RunTests.methods", "sudo"),
    "WSL 1": ("linux", {"proc/sys/kernel/osrelease": b"4.4.0-19041-Microsoft\n"}, None, "--set-v", "bwrap"),
    "macOS": ("darwin", {}, None, "--docker", "WSL"),
    "Windows": ("win32", {}, None, "WSL 2", "sudo"),
}


@pytest.mark.parametrize(("platform", "files", "bwrap", "says", "omits"), SYSTEMS.values(), ids=SYSTEMS)
def test_the_advice_fits_the_system(platform, files, bwrap, says, omits, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "ROOT", write_files(tmp_path, files))
        patch.setattr(shutil, "which", lambda name: bwrap)
        patch.setattr(sys, "platform", platform)
        advice = module.setup_help()
    assert says in advice and omits not in advice
    assert len(advice.splitlines()) <= 7
