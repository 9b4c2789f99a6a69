"""Find what somebody wrote in release/, and put it in work/ before release/ is written again."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from course_utils.atomic_write import write_atomically
from course_utils.work.backups import HISTORY, WORK, back_up, free_name, shown, work_folder
from course_utils.work.stamps import Saved, file_digest

CHECKPOINTS = ".ipynb_checkpoints"
CACHES = {"__pycache__", ".DS_Store", "Thumbs.db"}  # Programs make these, and make them again.


def files_in(folder: Path) -> list[Path]:
    """List the files and symbolic links at or below a path. No link is followed."""
    if folder.is_symlink() or folder.is_file():
        return [folder]
    return [file for path in sorted(folder.glob("*")) for file in files_in(path)]


def changed_files(root: Path, folder: Path, blank: Mapping[Path, bytes]) -> list[Path]:
    """List the files in one assignment's `folder` that the course did not write, or not as they are now.

    `blank` has the files of a fresh release, if there is one at hand. The notebook comes first in the list.
    """
    notebook = folder / f"{folder.name}.ipynb"
    known = Saved.parse(blank[notebook]).digests if notebook in blank else []
    data = saved.files if (saved := Saved.read(notebook)) else {}

    def is_ours(path: Path) -> bool:
        if path.is_symlink():
            return False
        name, digest = path.relative_to(folder), file_digest(path.read_bytes())
        if path in blank and digest == file_digest(blank[path]):
            return True
        if path in (notebook, _checkpoint(notebook)):
            return bool((saved := Saved.read(path)) and saved.is_untouched(known))
        source = root / "source" / folder.name / name  # nbgrader copies whatever lies beside a master.
        is_a_copy = source.is_file() and digest == file_digest(source.read_bytes())
        return (
            is_a_copy
            or digest == data.get(name.as_posix())
            or not CACHES.isdisjoint((*name.parts, path.name))
        )

    return sorted((path for path in files_in(folder) if not is_ours(path)), key=lambda p: p != notebook)


def move_to_work(root: Path, folder: Path, paths: list[Path]) -> list[str]:
    """Move files out of one assignment's `folder`, and return a line about each."""
    lines = []
    for path in paths:
        if path.is_symlink():
            place = shown(root, Path(shutil.move(path, free_name(root, path.name))))
        else:
            place = copy_to_work(root, folder, path, stays=False)
            path.unlink()
        lines.append(f"moved: {shown(root, path)} is now {place}")
    return lines


def copy_to_work(root: Path, folder: Path, path: Path, stays: bool = True) -> str:
    """Copy a file to its place in work/, or only to the backups if other work is there. Say where it is."""
    notebook, content = folder / f"{folder.name}.ipynb", path.read_bytes()
    # Jupyter's checkpoint may be all that is left of a notebook that a kit was unzipped over.
    name = (notebook if path == _checkpoint(notebook) else path).relative_to(folder.parent)
    copy = work_folder(root) / name
    if path in (notebook, _checkpoint(notebook)):
        backup, saved = back_up(root, path, notebook.name), Saved.read(path)
        if not saved:
            return f"{backup} (it is damaged)"
        if saved.may_be_untouched():
            return f"{backup} (it has no answers, but its text differs from every release that we know)"
        # A student who was given a copy of this very file, and went on here, should find the newer state.
        last = root / WORK / HISTORY / f"{folder.name}.copied"
        if not _make_room(root, copy, last.read_text() if last.exists() and path == notebook else ""):
            return f"{backup} ({WORK}/{name.as_posix()} holds other work, and stays as it is)"
        write_atomically(last, file_digest(content) if stays else "")
    elif path == folder or CHECKPOINTS in name.parts or not _is_free(copy, content):
        return back_up(root, path)
    write_atomically(copy, content)
    return shown(root, copy)


def _checkpoint(notebook: Path) -> Path:
    return notebook.parent / CHECKPOINTS / f"{notebook.stem}-checkpoint.ipynb"


def _is_free(path: Path, content: bytes) -> bool:
    if path.is_file():
        return path.read_bytes() == content
    return not (path.exists() or path.is_symlink() or any(up.is_file() for up in path.parents))


def _make_room(root: Path, copy: Path, superseded: str) -> bool:
    """Say whether the notebook in work/ may be replaced: it is missing, unedited, or has the digest given."""
    if not (saved := Saved.read(copy)):
        return _is_free(copy, b"")
    is_spare = saved.has_only_released_text() or file_digest(saved.content) == superseded
    if is_spare and not saved.is_untouched():
        back_up(root, copy)
    return is_spare
