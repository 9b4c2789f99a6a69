"""The zip that an instructor uploads to Gradescope."""

import json
import stat
import sysconfig
import zipfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from autograder.authoring.course_folder import read_files, template
from autograder.gradescope import notices
from autograder.gradescope.bundle import FOLDER, INDEX, Bundle
from autograder.gradescope.host import RUN_ENDS
from course_utils.atomic_write import replace_atomically
from course_utils.colab import DISTRIBUTION
from course_utils.errors import CourseError
from course_utils.execution.sandbox.mounts import PUBLIC
from course_utils.folders import PACKAGE

SCRIPTS = Path(__file__).with_name("scripts")
NOT_NEEDED = ("autograder/answers/", "autograder/course/", "course_utils/release/", "course_utils/results/")
HANDED_OUT = ("release", "notebooks", "source", "docs", "feedback")
KILLED = "The grader was killed, perhaps for want of memory, or did not start. See the autograder's output."


def check_destination(root: Path, out: Path) -> None:
    if out.suffix != ".zip":
        raise CourseError(f"--out {out} should end in .zip.")
    if out.is_symlink() or (out.exists() and not _is_autograder(out)):
        raise CourseError(f"{out} exists and is not an autograder from this command. Choose another name.")
    for name in HANDED_OUT:
        if out.resolve().is_relative_to((root / name).resolve()):
            raise CourseError(f"The zip holds solutions, so keep it out of {name}/, which students may get.")


def requirement(package: str) -> str:
    try:
        return str(Requirement(package))
    except InvalidRequirement as error:
        raise CourseError(f"--package {package!r} should be a name, or such as einops==0.8.1.") from error


def write_autograder(bundle: Bundle, packages: Sequence[str], out: Path) -> None:
    files = _scripts(bundle) | _code() | _requirements(bundle.assignment.root, packages)
    files |= {f"{FOLDER}/{name}": content for name, content in bundle.files().items()}
    files["unfinished.json"] = json.dumps(notices.unfinished(KILLED), indent=1).encode()
    with replace_atomically(out) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, whose modes these are.
            member.external_attr = (stat.S_IFREG | (0o755 if content.startswith(b"#!") else 0o644)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _scripts(bundle: Bundle) -> dict[str, bytes]:
    """Read as text, since a checkout on Windows may have given them line ends that bash cannot run."""
    python, seconds = sysconfig.get_python_version(), str(bundle.host.seconds(RUN_ENDS))
    texts = {path.name: path.read_text(encoding="utf-8") for path in SCRIPTS.iterdir() if path.is_file()}
    return {
        name: text.replace("@PYTHON@", python).replace("@SECONDS@", seconds).encode()
        for name, text in texts.items()
    }


def graders_code() -> dict[str, bytes]:
    """Return the two packages' files by their paths, without the known answers and the course's notebooks."""
    files = read_files(PACKAGE.parent, "autograder") | read_files(PACKAGE.parent, "course_utils")
    return {name: content for name, content in files.items() if not name.startswith(NOT_NEEDED)}


def _code() -> dict[str, bytes]:
    """Return the grader's code, and in public/ the part that students' code may read."""
    files = graders_code()
    for part in PUBLIC:
        shown = read_files(PACKAGE.parent, f"course_utils/{part}")
        files |= {f"public/{name}": content for name, content in shown.items()}
    return files


def _requirements(root: Path, packages: Sequence[str]) -> dict[str, bytes]:
    """All of the course's, since an answer may import any of them, and whatever the instructor adds."""
    needed = [str(r) for r in map(Requirement, metadata.requires(DISTRIBUTION) or []) if not r.marker]
    pins = read_files(root, "constraints.txt") or read_files(template(), "constraints.txt")
    return {**pins, "requirements.txt": "".join(f"{line}\n" for line in (*needed, *packages)).encode()}


def _is_autograder(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return {"run_autograder", f"{FOLDER}/{INDEX}"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return False
