"""Find the notebook that a student means by a path, and the assignment that it is a copy of."""

from pathlib import Path

from course_utils.errors import CourseError
from course_utils.folders import PACKAGE, course_root
from course_utils.work.backups import WORK, shown
from course_utils.work.copies import own_copy, read_copy
from course_utils.work.originals import Original, assignment_folders, find_original, handed_out
from course_utils.work.stamps import Saved


def locate(notebook: Path) -> Path:
    """Return the file for a path that starts with work/ or release/, from any folder of the course.

    nbgrader's exchange hands an assignment out without either folder. A blank notebook stands for the
    copy that the student has worked in, since older notebooks name themselves by release/.
    """
    if notebook.parts[:1] not in ((WORK,), ("release",)):
        return notebook
    here, below = Path.cwd(), Path(*notebook.parts[1:])
    tops = (notebook.parts[0], WORK, "release")
    paths = [up / top / below for top in tops for up in (Path(), *here.parents)]
    if not ((root := course_root(here)) and here.is_relative_to(root / "source")):
        paths += [here / notebook.name, here / below]
    found = [path for path in paths if path.is_file()]
    worked = (path for path in found if not ((saved := Saved.read(path)) and saved.is_untouched()))
    return next(worked, found[0] if found else notebook)


def original_of(root: Path, path: Path) -> Original:
    """Return the original of a copy: by its place in work/, or else the one with most of its cells.

    Outside a course folder, the originals are those of the installed package.
    """
    folders = handed_out(root) or assignment_folders(PACKAGE / "release")
    if not folders:
        raise CourseError(f"{root} has no release/. Run this in the course folder.")
    for folder in folders:
        if path == own_copy(root, folder.name):
            if original := find_original(root, folder):
                return original
            raise CourseError(
                f"{shown(root, folder)} has been edited, so {shown(root, path)} cannot be updated from it. "
                "Run `course build`, or unzip the kit again."
            )
    mine = read_copy(root, path)
    texts, ids = set(mine.digests), {cell.id for cell in mine.cells}

    def share(original: Original) -> float:
        cells = zip(original.notebook.cells, original.notebook.digests, strict=True)
        return sum(cell.id in ids or digest in texts for cell, digest in cells) / len(original.notebook.cells)

    best = max(filter(None, (find_original(root, folder) for folder in folders)), key=share, default=None)
    if not best or share(best) < 0.5 or path.resolve().is_relative_to((root / "source").resolve()):
        raise CourseError(f"{shown(root, path)} is not a copy of an assignment, so it was left as it is.")
    return best
