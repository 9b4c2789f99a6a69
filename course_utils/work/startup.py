"""Have a student's copies ready before they open one, whichever program they start."""

from pathlib import Path
from typing import Any

from course_utils.atomic_write import write_atomically
from course_utils.errors import CourseError
from course_utils.work.backups import WORK, find_backup, shown
from course_utils.work.copies import is_outdated, make_copy, own_copy
from course_utils.work.originals import Original, find_original, find_root, handed_out, read_original
from course_utils.work.rescue import changed_files, copy_to_work, move_to_work
from course_utils.work.stamps import PROJECT, Saved


def start(root: Path, may_move: bool) -> list[str]:
    """Get work/ ready, and return the lines that the student should read."""
    try:
        return [*prepare(root, may_move), *waiting(root)]
    except (CourseError, OSError) as error:  # The lessons can be read and run in a read-only folder.
        return [f"Your own copies of the assignments could not be made: {error}"]


def prepare(root: Path, may_move: bool = True) -> list[str]:
    """Bring work from release/ to work/, make the missing copies, and renew the blank ones.

    Return lines that say what was moved. Without `may_move`, nothing outside work/ is changed.
    """
    lines = []
    for folder in handed_out(root):
        original, copy = find_original(root, folder), own_copy(root, folder.name)
        lines += _rescue(root, folder, original, may_move)
        if not original:
            continue
        is_missing = not (copy.exists() or copy.is_symlink())
        if is_missing or _is_blank_and_outdated(root, Saved.read(copy), original):
            lines += make_copy(root, original)
    return lines


def waiting(root: Path) -> list[str]:
    """Return a line that names the copies whose originals were corrected, if there are any."""
    names = [
        folder.name
        for folder in handed_out(root)
        if (mine := Saved.read(own_copy(root, folder.name)))
        and (original := find_original(root, folder))
        and is_outdated(root, mine, original)
    ]
    advice = "Save and close your notebooks, and run `course update` in a terminal. It keeps your answers."
    return [f"An update is waiting for {', '.join(names)}. {advice}"] if names else []


def _is_blank_and_outdated(root: Path, mine: Saved | None, original: Original) -> bool:
    """Say whether a copy is provably an earlier release that nobody has touched.

    The project never is: its original is edited by hand, so it may itself have held a student's work.
    """
    if not mine or original.name == PROJECT:
        return False
    return mine.is_untouched() and is_outdated(root, mine, original)


def _rescue(root: Path, folder: Path, original: Original | None, may_move: bool) -> list[str]:
    notebook, has_masters = folder / f"{folder.name}.ipynb", (root / "source").is_dir()
    blank = original.placed_in(folder) if original else {}
    if folder.name == PROJECT:
        # Beside the masters, the project is the instructor's to edit, so it is only copied, and only once.
        is_edited = not read_original(folder) and not (has_masters and own_copy(root, PROJECT).exists())
        changed, may_move = [notebook] * is_edited, may_move and not has_masters
    else:
        changed = changed_files(root, folder, blank)
    saved = Saved.read(notebook)
    # What git has may be older than what an instructor has built.
    can_restore = original and (
        not has_masters or (saved and saved.version == original.notebook.version != "")
    )
    if original and can_restore and may_move and not folder.is_symlink():
        lines = move_to_work(root, folder, changed)
        for path in blank.keys() & changed:
            write_atomically(path, blank[path])
        return lines
    advice = f"Go on in {WORK}/" + (", and run `course build`." if has_masters and not original else ".")
    return [
        f"copied: {shown(root, path)} is now also {copy_to_work(root, folder, path)}. {advice}"
        for path in changed
        if path.is_file() and not _was_copied(root, folder, path)
    ]


def _was_copied(root: Path, folder: Path, path: Path) -> bool:
    copy, content = root / WORK / path.relative_to(folder.parent), path.read_bytes()
    if path.name == f"{folder.name}.ipynb" and not copy.exists():
        return False
    names = (path.name, f"{folder.name}.ipynb")
    return (copy.is_file() and copy.read_bytes() == content) or any(
        find_backup(root, n, content) for n in names
    )


def in_notebook() -> None:
    """Make the missing copies from a notebook's set-up cell, and say if this notebook is not the student's.

    The notebook is open, so nothing is moved.
    """
    if not (root := find_root(here := Path.cwd())):
        return
    lines = start(root, may_move=False)
    if here in handed_out(root):
        copy = shown(root, own_copy(root, here.name))
        lines.append(
            f"This is the course's original, which an update replaces. Work in your own copy: {copy}"
        )
    for line in lines:
        print(line)


def keep_work_in(notebook: Path) -> list[str]:
    """Copy a notebook to work/ if it is an original that holds work, and return lines that say so."""
    folder = notebook.absolute().parent
    root = find_root(folder)
    return start(root, may_move=False) if root and folder in handed_out(root) else []


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    """Make the missing copies when plain `jupyter lab` starts in a course folder."""
    root = find_root(Path(server.root_dir))
    # Any other course that uses nbgrader has a release/ too.
    if root and ((root / "course.toml").is_file() or (root / "course_utils").is_dir()):
        for line in start(root, may_move=False):
            server.log.warning("%s", line)
