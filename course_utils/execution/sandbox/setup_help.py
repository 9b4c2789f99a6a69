"""Tell the instructor how to enable containment on this system."""

import os
import shutil
import sys
from pathlib import Path

ROOT = Path("/")
APPARMOR = "kernel.apparmor_restrict_unprivileged_userns"
# Settings that forbid user namespaces when they are 0, and a value that allows them.
USER_NAMESPACE_SETTINGS = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15000}
INSTALLERS = {
    "debian": "apt install",
    "ubuntu": "apt install",
    "fedora": "dnf install",
    "rhel": "dnf install",
    "suse": "zypper install",
    "arch": "pacman -S",
    "alpine": "apk add",
}
PROFILE = "bwrap-userns-restrict"
DOCKER = "install Docker and run `course grade` with --docker"


def setup_help() -> str:
    """Return a few lines of advice, for when no method contains code. It only reads, and never raises."""
    if sys.platform == "win32":
        return f"Containment needs Linux. Grade in WSL 2 (`wsl --install`), or {DOCKER}."
    if sys.platform != "linux":
        return f"Containment needs Linux. On this machine, {DOCKER}."
    if _read("proc/sys/kernel/osrelease").endswith("-Microsoft"):
        return "WSL 1 has no user namespaces. In Windows, run `wsl --set-version <distribution> 2`."
    lines = _container_advice() if _in_container() else [*_sysctl_advice(), *_apparmor_advice()]
    return "\n".join(lines or _general_advice())


def _container_advice() -> list[str]:
    lines = [
        "This is a container, and Docker's default settings forbid user namespaces. The course's own image",
        "needs none: on the host, run `course grade` with --docker. Or start this container with:",
        "  --security-opt seccomp=unconfined --security-opt apparmor=unconfined",
        "That weakens the container's own isolation, so mount nothing in it but the course.",
    ]
    settings = _settings_to_enable() + ([f"{APPARMOR}=0"] if _sysctl(APPARMOR) == "1" else [])
    if settings:
        lines += ["The host forbids them too. There, run:", f"  sudo sysctl -w {' '.join(settings)}"]
    return lines


def _sysctl_advice() -> list[str]:
    if not (settings := _settings_to_enable()):
        return []
    return [
        "User namespaces are switched off. To allow them until the next restart:",
        f"  sudo sysctl -w {' '.join(settings)}",
        "To keep them, put each setting on a line in /etc/sysctl.d/60-userns.conf.",
    ]


def _apparmor_advice() -> list[str]:
    if _sysctl(APPARMOR) != "1":
        return []
    lines = ["AppArmor restricts user namespaces, as on Ubuntu 24.04. To allow them for bwrap alone:"]
    if _exists(f"etc/apparmor.d/{PROFILE}"):  # From Ubuntu 25.04 it is there already.
        lines.append("  sudo apt install bubblewrap")
    else:
        lines.append("  sudo apt install bubblewrap apparmor-profiles")
        lines.append(f"  sudo cp /usr/share/apparmor/extra-profiles/{PROFILE} /etc/apparmor.d/")
    lines.append(f"  sudo apparmor_parser -r /etc/apparmor.d/{PROFILE}")
    if (found := shutil.which("bwrap")) not in (None, "/usr/bin/bwrap", "/bin/bwrap"):
        lines.append(f"That covers only /usr/bin/bwrap, so put /usr/bin ahead of {found} in PATH.")
    return [*lines, "Or for every program, until the next restart:", f"  sudo sysctl -w {APPARMOR}=0"]


def _general_advice() -> list[str]:
    if not shutil.which("bwrap"):
        return [
            "bwrap is not installed. Some systems let it make the namespaces that they deny to others:",
            f"  {_install_bubblewrap()}",
            f"If that does not help, {DOCKER}.",
        ]
    return [
        "No known setting forbids user namespaces here. Check that c.RunTests.methods, in",
        "nbgrader_config.py, allows `namespaces` or `bubblewrap`, and that `unshare -Urm true` works.",
        f"If it does not, ask the machine's administrator, or {DOCKER}.",
    ]


def _install_bubblewrap() -> str:
    fields = dict(line.partition("=")[::2] for line in _read("etc/os-release").splitlines())
    distributions = [name.strip("\"'") for key in ("ID", "ID_LIKE") for name in fields.get(key, "").split()]
    known = [INSTALLERS[name] for name in distributions if name in INSTALLERS]
    return f"sudo {known[0]} bubblewrap" if known else "install your system's package `bubblewrap`"


def _in_container() -> bool:
    groups = _read("proc/1/cgroup")
    markers = (".dockerenv", "run/.containerenv", "var/run/secrets/kubernetes.io")
    return any(map(_exists, markers)) or "docker" in groups or "kubepods" in groups


def _settings_to_enable() -> list[str]:
    return [f"{name}={value}" for name, value in USER_NAMESPACE_SETTINGS.items() if _sysctl(name) == "0"]


def _sysctl(name: str) -> str:
    return _read("proc/sys/" + name.replace(".", "/"))


def _exists(path: str) -> bool:
    return os.path.exists(ROOT / path)  # noqa: PTH110 (`Path.exists` raises where this user may not look)


def _read(path: str) -> str:
    try:
        return (ROOT / path).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""
