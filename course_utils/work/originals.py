"""Find the blank assignments and the blank project that a student's copies are made from."""

import io
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path
from shutil import which

from course_utils.errors import Ungradable
from course_utils.folders import PACKAGE
from course_utils.work.rescue import files_in
from course_utils.work.stamps import PROJECT, Saved, file_digest


@dataclass(frozen=True)
class Original:
    name: str
    notebook: Saved
    files: dict[str, bytes]  # Its data, by path from the notebook's folder.

    @property
    def version(self) -> str:
        return self.notebook.version or file_digest("".join(self.notebook.digests).encode())

    def placed_in(self, folder: Path) -> dict[Path, bytes]:
        """Return the notebook and its data, by their paths in `folder`."""
        files = {**self.files, f"{self.name}.ipynb": self.notebook.content}
        return {folder / name: content for name, content in files.items()}


def find_root(start: Path) -> Path | None:
    """Return the clone, kit or course folder that is, or holds, the folder `start`."""
    start = start.absolute()
    roots = (up for up in (start, *start.parents) if up.name != "course_utils" and (up / "release").is_dir())
    return next((root for root in roots if assignment_folders(root / "release")), None)


def assignment_folders(release: Path) -> list[Path]:
    return sorted(path.parent for path in release.glob("*/*.ipynb") if path.stem == path.parent.name)


def handed_out(root: Path) -> list[Path]:
    """List the folders of the notebooks that students fill in."""
    project = [root / PROJECT] if (root / PROJECT / f"{PROJECT}.ipynb").is_file() else []
    return [*assignment_folders(root / "release"), *project]


def find_original(root: Path, folder: Path) -> Original | None:
    """Read an original from its `folder`. If somebody worked there, take a spare one."""
    return (
        read_original(folder)
        or read_original(root / "course_utils/release" / folder.name)
        or _installed(folder)
        or _committed(folder)
    )


def read_original(folder: Path) -> Original | None:
    """Read an original from a folder. Return None if it is missing, damaged or edited."""
    files = (path for path in files_in(folder) if path.is_file())
    return _original(folder.name, {path.relative_to(folder).as_posix(): path.read_bytes() for path in files})


def _installed(folder: Path) -> Original | None:
    """Return the installed package's original, if it is the very release that `folder` began as."""
    top = PACKAGE if (PACKAGE / "release").is_dir() else PACKAGE.parent
    spare, edited = read_original(top / "release" / folder.name), Saved.read(folder / f"{folder.name}.ipynb")
    return spare if spare and edited and spare.version == edited.version else None


def _committed(folder: Path) -> Original | None:
    if not (git := which("git")):
        return None
    done = subprocess.run([git, "archive", "--format=zip", "HEAD"], cwd=folder, capture_output=True)
    if done.returncode:
        return None
    with zipfile.ZipFile(io.BytesIO(done.stdout)) as archive:
        return _original(folder.name, {n: archive.read(n) for n in archive.namelist() if not n.endswith("/")})


def _original(name: str, files: dict[str, bytes]) -> Original | None:
    try:
        notebook = Saved.parse(files.get(f"{name}.ipynb", b""))
    except Ungradable:
        return None
    # The project is released with its outputs.
    is_blank = notebook.has_only_released_text() and (name == PROJECT or not notebook.has_outputs)
    if notebook.version:
        data = {
            n: files[n] for n, digest in notebook.files.items() if file_digest(files.get(n, b"?")) == digest
        }
        return Original(name, notebook, data) if is_blank and len(data) == len(notebook.files) else None
    data = {n: content for n, content in files.items() if not (n.endswith(".ipynb") or n.startswith("."))}
    return Original(name, notebook, data) if is_blank or notebook.may_be_untouched() else None
